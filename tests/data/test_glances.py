import numpy as np
import pandas as pd
import pytest

from gazeway import UserError
from gazeway.data.areas import FRONT, TASK, UNKNOWN
from gazeway.data.glances import Glance, GlanceDefinition, find_glances, glance_area, update_glance

GAP = "gap"  # time for which the table has no row


def intervals(*looks, trial=1):
    areas, lengths = zip(*looks, strict=True)
    end = np.cumsum(lengths)
    table = pd.DataFrame({"driver": "a", "trial": trial, "start": end - lengths, "end": end, "area": areas})
    return table[table["area"] != GAP]


def lengths(table, **settings):
    found = find_glances(table, GlanceDefinition(**settings))
    areas = [None if pd.isna(area) else area for area in found["area"]]
    return list(zip(areas, (found["end"] - found["start"]).round(6), strict=True))


def fixations(area, count):
    return [(area, 0.25), (GAP, 0.06)] * count


@pytest.mark.parametrize(
    ("transition", "expected"),
    [("next", [1.8, 2.17, 1.86]), ("previous", [1.86, 2.17, 1.8]), ("neither", [1.8, 2.11, 1.8])],
)
def test_fixations_join_into_glances_with_the_transition_where_it_is_asked_for(transition, expected):
    table = intervals(*fixations("front", 6), *fixations("task", 7), *fixations("front", 6))
    assert lengths(table, transition=transition) == list(zip(["front", "task", "front"], expected, strict=True))


@pytest.mark.parametrize("loss", [None, GAP])
def test_a_brief_loss_is_bridged_and_a_long_one_is_lost_data(loss):
    table = intervals(("task", 1), (loss, 0.5), ("task", 1), (loss, 0.6), ("task", 1), (loss, 0.7), ("front", 1))
    assert lengths(table) == [("task", 2.5), (None, 0.6), ("task", 1), (None, 0.7), ("front", 1)]
    assert lengths(table, bridge=0.7) == [("task", 4.1), ("front", 1.7)]


def test_nothing_is_bridged_at_a_trials_ends_or_from_one_trial_to_the_next():
    table = pd.concat([intervals((None, 0.2), ("task", 1), (None, 0.2)), intervals(("task", 1), trial=2)])
    assert lengths(table) == [(None, 0.2), ("task", 1), (None, 0.2), ("task", 1)]


def test_a_look_under_the_least_length_is_noise_or_part_of_a_transition():
    table = intervals(("front", 1), ("task", 0.05), ("front", 1), ("instruments", 0.05), ("task", 1), ("front", 0.1))
    assert lengths(table) == [("front", 2.05), ("task", 1.05), ("front", 0.1)]
    assert len(lengths(table, min_duration=0)) == 6
    assert lengths(intervals((None, 1), ("front", 0.05), (None, 1))) == [(None, 2.05)]


def test_flicker_does_not_hide_a_look_away():
    across_an_edge = [("task", 0.05), ("other", 0.05)] * 20
    assert lengths(intervals(("front", 1), *across_an_edge, ("front", 1)))[:2] == [("front", 1), ("other", 2)]
    mostly_away = [("task", 0.08), ("front", 0.02)] * 20
    assert lengths(intervals(("front", 1), *mostly_away, ("front", 1)))[1] == ("task", 1.98)


def test_own_areas_are_told_apart():
    table = intervals(("task", 1), ("task", 1), (None, 1)).assign(own_area=["phone", "radio", None])
    assert find_glances(table)["own_area"].tolist()[:2] == ["phone", "radio"]


@pytest.mark.parametrize("seed", range(5))
def test_samples_and_their_runs_give_the_same_glances_which_cover_the_trial(seed):
    random = np.random.default_rng(seed)
    areas = random.choice(np.array(["front", "task", "other", None]), 300)
    counts = random.geometric(random.choice([0.05, 0.5], 300))
    runs = find_glances(intervals(*zip(areas, counts / 60, strict=True)))
    samples = find_glances(intervals(*((area, 1 / 60) for area in np.repeat(areas, counts))))
    pd.testing.assert_frame_equal(runs, samples)
    assert np.r_[0, runs["end"]] == pytest.approx(np.r_[runs["start"], counts.sum() / 60])
    assert (runs["end"] - runs["start"])[runs["area"].notna()].min() > 0.1 - 1e-6
    pd.testing.assert_frame_equal(find_glances(runs), runs)


def test_the_kernel_follows_a_glance_as_it_happens():
    glance = Glance.zeros(1)[0]
    seen = []
    for area in [FRONT, FRONT, UNKNOWN, TASK, TASK, UNKNOWN, UNKNOWN, UNKNOWN]:
        update_glance(glance, area, 1.0, 2.0, 2.0)
        seen.append(glance_area(glance))
        if glance.began and area == TASK:
            assert (glance.length, glance.transition) == (3, 1)
    assert seen == [UNKNOWN, FRONT, FRONT, FRONT, TASK, TASK, TASK, UNKNOWN]


def test_an_empty_table_has_no_glances():
    assert find_glances(intervals(("front", 1)).iloc[:0]).empty


@pytest.mark.parametrize("settings", [{"bridge": -1}, {"min_duration": float("nan")}, {"transition": "both"}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        GlanceDefinition(**settings)
