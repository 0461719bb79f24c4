import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway.agents.eyes import saccade_duration, saccade_peak_speed
from gazeway.analysis.sequences.gaze_model import GazeModel, chained_behaviour

UNTOUCHED = {"tracker": "ideal", "interruptible": False, "automation": "automated"}


def recording(*rows, **columns):
    glances = pd.DataFrame(rows, columns=["driver", "trial", "start", "end", "area"])
    trials = glances[["driver", "trial"]].drop_duplicates().assign(**columns)
    return gazeway.Dataset({"glances": glances, "trials": trials})


def test_a_saccade_follows_the_main_sequence(simulate):
    gaze = {"gaze.glances": [[0, "front"], [1, "left_window"]], "blink_interval": 1e5}
    samples = simulate("highway", 50, ["samples"], duration=1.3, **gaze, **UNTOUCHED).samples.query("time > 0.99")
    speeds = 60 * samples.groupby("driver")["gaze_yaw"].diff()
    assert speeds.groupby(samples["driver"]).max().median() == pytest.approx(saccade_peak_speed(80), rel=0.06)
    assert (speeds > 60).groupby(samples["driver"]).sum().median() / 60 == pytest.approx(saccade_duration(80), abs=0.02)


def test_a_replay_plays_a_drivers_recordings_in_turn_up_to_the_event(simulate):
    rows = [
        ("a", 1, 0, 2, "front"),
        ("a", 1, 2, 3, "task"),
        ("a", 1, 3, 9, "left_window"),
        ("a", 2, 0, 3, "rear_mirror"),
    ]
    glances = simulate(
        "highway", 1, ["glances"], gaze=recording(*rows, event_start=3.0), duration=18, **UNTOUCHED
    ).glances
    glances = glances[glances["end"] - glances["start"] > 0.3]
    lengths = (glances["end"] - glances["start"]).groupby(glances["area"], observed=True).mean()
    assert lengths.to_dict() == pytest.approx({"front": 2, "task": 1, "rear_mirror": 3}, abs=0.15)


def test_unknown_gaze_holds_the_last_area_and_is_recorded_as_lost(simulate):
    data = simulate(
        "highway",
        1,
        ["samples", "truth"],
        gaze=recording((1, 1, 0, 1, "task"), (1, 1, 1, 3, None)),
        duration=3,
        **UNTOUCHED,
    )
    assert data.samples.query("1.2 < time < 2.9")[["area", "gaze_yaw"]].isna().all(axis=None)
    assert set(data.truth.query("time > 0.3")["area"]) == {"task"}


def test_a_hazard_interrupts_a_replay_unless_asked_not_to(simulate):
    def looked_up(interruptible):
        held = recording((1, 1, 0, 50, "task"))
        trials = simulate("takeover", 20, gaze=held, hazard=True, lead_in=2, interruptible=interruptible).trials
        return trials["glance_response_time"].notna().mean()

    assert (looked_up(True), looked_up(False)) == (1, 0)


def test_a_users_model_sets_the_glances_also_through_hmmlearn(simulate):
    areas, following = ("front", "task"), {"front": {"task": 1}, "task": {"front": 1}}
    model = GazeModel(areas, 4.0, (chained_behaviour("one", 1, {"front": 3, "task": 1}, following, areas, 4.0),))
    for gaze in (model, GazeModel.from_hmmlearn(model.to_hmmlearn(), areas, 4.0)):
        glances = simulate("highway", 20, ["glances"], gaze=gaze, **UNTOUCHED).glances
        lengths = (glances["end"] - glances["start"]).groupby(glances["area"], observed=True).mean()
        assert lengths.to_dict() == pytest.approx({"front": 3, "task": 1}, rel=0.08)


@pytest.mark.parametrize("scenario", ["takeover", "lead-braking", "silent-failure", "highway"])
def test_real_glances_replay_in_every_scenario(simulate, reference_data, scenario):
    path = reference_data / "100car" / "event_glances.csv"
    data = simulate(scenario, 30, ["samples"], gaze=path, tracker="ideal")
    assert data.trials["replayed_driver"].nunique() == 30
    assert 0.65 < np.mean(data.samples["area"].isin(["front", "front_left", "front_right"])) < 0.95


def test_the_result_of_fit_gaze_drives_and_an_absurd_rate_is_refused(simulate):
    fitted = gazeway.fit_gaze(simulate("highway", 6, ["glances"]), behaviours=1)
    assert set(simulate("highway", 1, ["truth"], gaze=fitted).truth["behaviour"]) == set(fitted.model.names)
    with pytest.raises(gazeway.UserError, match="at most 1000 Hz"):
        simulate("highway", gaze=GazeModel(fitted.model.areas, 1e12, fitted.model.behaviours))
