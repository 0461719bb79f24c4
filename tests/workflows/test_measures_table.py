import json

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import Dataset, GlanceDefinition, UserError, measures


def glances(*looks, driver="ana", trial=1):
    areas, lengths = zip(*looks, strict=True)
    end = np.cumsum(lengths)
    return pd.DataFrame({"driver": driver, "trial": trial, "start": end - lengths, "end": end, "area": areas})


# 20 s, of which 5 are lost. Off the road: 3 s over two areas, 1 s that the loss ends, and exactly 2 s.
DRIVE = glances(
    *[("front", 3), ("task", 2.5), ("instruments", 0.5), ("front", 2), ("task", 1), (None, 5)],
    *[("front", 1), (None, 0.25), ("front", 0.75), ("task", 2), ("front_left", 2)],
)


def study(task_seconds, **columns):
    """A trial of 10 s with one look at the task, for each person and condition."""
    cells = [
        (person, trial, seconds)
        for person, own in enumerate(task_seconds)
        for trial, seconds in enumerate(own)
        if seconds
    ]
    looks = [glances(("front", 10 - seconds), ("task", seconds), driver=p, trial=t) for p, t, seconds in cells]
    trials = pd.DataFrame([cell[:2] for cell in cells], columns=["driver", "trial"])
    trials = trials.assign(**{name: np.take(levels, trials["trial"]) for name, levels in columns.items()})
    return Dataset({"glances": pd.concat(looks), "trials": trials})


def test_a_drive_worked_by_hand():
    table = measures(Dataset({"glances": DRIVE})).set_index("area")
    assert list(table.index) == ["on_road", "off_road", "front", "front_left", "instruments", "task"]
    assert list(table.road) == [True, False, True, True, False, False]
    expected = {
        "glance_count": [4, 3, 3, 1, 1, 3],
        "glance_rate": [16, 12, 12, 4, 4, 12],
        "glance_total": [9, 6, 7, 2, 0.5, 5.5],
        "glance_mean": [2.25, 2, 7 / 3, 2, 0.5, 5.5 / 3],
        "glance_longest": [3, 3, 3, 2, 0.5, 2.5],
        "time_share": np.array([9, 6, 7, 2, 0.5, 5.5]) / 15,
        "long_glances": [1, 1, 1, 0, 0, 1],
        "long_glance_share": [1 / 4, 1 / 3, 1 / 3, 0, 0, 1 / 3],
        "transitions": [3, 2, 3, 0, 1, 2],
        "to_task": [np.nan, np.nan, 3, 0, 0, 0],
        "lost_share": [0.25] * 6,
        "raw_lost_share": [5.25 / 20] * 6,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, atol=1e-6, err_msg=name)


@pytest.mark.parametrize(("transition", "seconds"), [("next", 2.17), ("previous", 2.17), ("neither", 2.11)])
def test_fixations_with_gaps_make_long_glances(transition, seconds):
    areas = (["front"] * 6 + ["task"] * 7) * 3 + ["front"] * 6
    start = 0.31 * np.arange(len(areas))
    data = gazeway.load(pd.DataFrame({"driver": 1, "start": start, "end": start + 0.25, "area": areas}))
    row = measures(data, glance=GlanceDefinition(transition)).query("area == 'off_road'").iloc[0]
    assert (row.glance_count, row.glance_mean, row.long_glances, row.lost_share) == (3, seconds, 3, 0)


def test_own_areas_keep_their_names_and_their_side():
    looks = glances(("front", 2), ("instruments", 1), ("task", 1), ("task", 3), ("other", 1))
    areas = {"ahead": ("front", True), "HUD": ("instruments", True), "phone": ("task", False), "radio": ("task", False)}
    manifest = {"areas": {name: {"area": ours, "road": road} for name, (ours, road) in areas.items()}}
    table = measures(Dataset({"glances": looks.assign(own_area=[*areas, None])}, manifest))
    totals = {"on_road": 3, "off_road": 5, "ahead": 2, "HUD": 1, "phone": 1, "radio": 3, "other": 1}
    assert dict(zip(table.area, table.glance_total, strict=True)) == totals


def test_an_area_not_looked_at_has_zeros_and_a_lost_trial_has_no_counts():
    trials = [glances(("task", 2)), glances(("front", 2), trial=2), glances((None, 2), trial=3)]
    rows = measures(Dataset({"glances": pd.concat(trials)})).query("area == 'task'")
    np.testing.assert_equal(
        rows[["glance_count", "glance_mean", "lost_share"]].to_numpy().T.tolist(),
        [[1, 0, np.nan], [2, np.nan, np.nan], [0, 0, 1]],
    )


def test_windows_locked_to_events_cut_glances_and_stop_at_the_trials_ends():
    events = pd.DataFrame({"driver": "ana", "trial": 1, "time": [19.0, 4.0, 7.0], "kind": ["beep", "beep", "other"]})
    data = Dataset({"glances": DRIVE, "events": events})
    rows = measures(data, event="beep", before=2, after=4.5).query("area == 'off_road'")
    columns = ["event_time", "start", "end", "glance_count", "glance_total"]
    assert rows[columns].to_numpy().tolist() == [[4, 2, 8.5, 2, 3.5], [19, 17, 20, 1, 1]]
    course = measures(data, event="beep", before=2, after=4, window=2).query("area == 'off_road' and event_time == 4")
    assert dict(zip(course.since_event, course.time_share, strict=True)) == {-2: 0.5, 0: 1, 2: 0}


def test_a_column_of_times_is_an_event_and_trials_without_one_are_counted(tmp_path):
    data = study([[1, 2], [1, 3]], onset=[np.nan, 8.0])
    summary = measures(data, tmp_path / "m.csv", event="onset", before=2)
    assert (summary.trials, summary.trials_left_out) == (2, 2)
    assert pd.read_csv(summary.table).query("area == 'task'").glance_total.tolist() == [0, 1]


def test_conditions_are_found_carried_and_compared_within_people(tmp_path):
    data = study([[1, 2], [2, 4], [3, 6], [9, None]], display=["head-up", "touch"], site=["Leeds", "Leeds"])
    summary = measures(data, tmp_path / "m.csv")
    assert summary.conditions == ["display"]
    assert {"display", "site"} <= set(pd.read_csv(summary.table))
    mean = next(each for each in summary.comparisons if each.measure == "glance_mean")
    # Differences of 1, 2 and 3 s: t = 2 sqrt(3) on 2 degrees of freedom, where the 97.5th percentile is 4.303.
    assert (mean.level, mean.reference, mean.people, mean.mean, mean.reference_mean) == ("touch", "head-up", 3, 4, 2)
    assert mean.interval == pytest.approx([2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5], abs=1e-3)
    assert mean.p == pytest.approx(1 - (12 / 14) ** 0.5)
    turned = measures(data, tmp_path / "m.csv", reference="touch", overwrite=True)
    assert next(each.difference for each in turned.comparisons if each.measure == "glance_mean") == -2


def test_parts_add_up_to_the_whole(tmp_path, monkeypatch):
    data = study([[1, 2, 2], [2, 4, 1], [3, 6, 5]], display=["a", "b", "b"])
    whole = measures(data, tmp_path / "whole.csv")
    monkeypatch.setattr("gazeway.data.dataset.PART_ROWS", 7)
    parts = measures(data.save(tmp_path / "data"), tmp_path / "parts.csv")
    assert (tmp_path / "whole.csv").read_bytes() == (tmp_path / "parts.csv").read_bytes()
    assert parts.areas == whole.areas
    assert [each.difference for each in parts.comparisons] == pytest.approx([e.difference for e in whole.comparisons])


def test_a_driving_log_without_gaze_has_a_row_for_each_trial(tmp_path):
    time = np.arange(600) / 60
    trials = [
        pd.DataFrame({"driver": driver, "trial": name, "time": time, "lane_offset": size * np.sin(np.pi * time)})
        for driver in (1, 2)
        for name, size in (("plain", 0.2), ("texting", 0.4 * driver))
    ]
    summary = measures(Dataset({"samples": pd.concat(trials)}), tmp_path / "m.csv")
    assert pd.read_csv(summary.table).lane_sd.tolist() == pytest.approx(np.array([0.2, 0.4, 0.2, 0.8]) / 2**0.5, 1e-4)
    assert (summary.conditions, summary.areas, "blink_rate" in summary.left_out) == (["trial"], [], True)


def test_the_command_keeps_text_as_text_and_never_overwrites(cli, tmp_path):
    study([[1, 2], [2, 4]], display=["=1+1", "<b>$x$</b>"], start=["a", "b"]).save(tmp_path / "data")
    command = ["measures", tmp_path / "data", "--out", tmp_path / "m.csv", "--by", "display"]
    result = json.loads(cli(*command, "--bridge", "0.3", "--json").stdout)
    assert (result["rows"], result["people"], result["glance"]["bridge"]) == (16, 2, 0.3)
    table = pd.read_csv(tmp_path / "m.csv")
    assert (table.display[0], table.trial_start[0], table.start[0]) == ("'=1+1", "a", 0)
    assert "<b>" not in (tmp_path / "m.html").read_text()
    assert "&lt;b&gt;$x$" in (tmp_path / "m-conditions.svg").read_text()
    assert "--overwrite" in cli(*command).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"event": "onse", "after": 1}, "Did you mean 'onset'"),
        ({"event": "onset"}, "--before 5"),
        ({"event": "onset", "after": 1, "window": 2}, "does not fit"),
        ({"event": "onset", "before": -50, "after": 60}, "No trial has a time"),
        ({"after": 1}, "--event"),
        ({"overlap": 0.5}, "--window"),
        ({"window": 11}, "shorter"),
        ({"window": 1e-12}, "memory"),
        ({"by": "displays"}, "Did you mean 'display'"),
        ({"reference": "c"}, "Choose from: a, b"),
        ({"method": "fast"}, "adaptive"),
    ],
)
def test_mistakes_name_their_remedy_and_write_nothing(tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        measures(study([[1, 2], [2, 4]], display=["a", "b"], onset=[1.0, 2.0]), tmp_path / "m.csv", **options)
    assert not list(tmp_path.iterdir())
