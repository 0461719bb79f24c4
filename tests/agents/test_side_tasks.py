import numpy as np
import pytest

from gazeway.validation.scorecard.side_tasks import spells

ALONE = {"duration": 90, "ego": {"speed": 25, "side_task": "typing"}, "road": {"curvature": 0}}


def share_on_phone(data):
    return data.trials["task_time"].sum() / data.trials["duration"].sum()


def test_the_label_covers_each_episode_and_only_typing_has_no_pauses(simulate):
    truth = simulate(ALONE, 40, ["truth"], side_task="phone").truth
    episodes = spells(truth, truth["distracted"])
    assert 0.4 < truth["distracted"].mean() < 0.7
    assert 6 < episodes.query("state")["length"].median() < 9
    assert 0.3 < (truth.query("distracted")["area"] == "task").mean() < 0.55
    assert truth["distracted"].equals(truth["holds_phone"])

    typing = simulate(ALONE, 5, ["truth"])
    assert typing.truth["distracted"].all()
    assert set(typing.truth["side_task"]) == {"phone"}
    assert set(typing.trials["start_side_task"]) == {"typing"}


def test_under_automation_the_phone_task_has_no_pauses(simulate):
    assert simulate(ALONE, 5, ["truth"], side_task="phone", automation="automated").truth["distracted"].all()


def test_a_scripted_gaze_is_left_alone_and_labelled_by_its_glances(simulate):
    glances = {"gaze.glances": [[0, "front"], [5, "task"], [6, "front"]]}
    truth = simulate(ALONE, 1, ["truth"], duration=15, **glances).truth
    assert truth.query("distracted")["time"].agg(["min", "max"]).tolist() == pytest.approx([5.1, 9], abs=0.25)


def test_drivers_look_away_less_behind_a_close_lead(simulate):
    def behind(headway):
        lead = {"gap": 25 * headway, "control": "coupled", "headway": headway}
        return share_on_phone(simulate({**ALONE, "actors": {"lead": lead}}, 40, **{"driver.headway": 0.3}))

    assert behind(0.8) < 0.75 * behind(3)


def test_drivers_look_away_less_when_the_lane_slips(simulate):
    assert share_on_phone(simulate(ALONE, 40, camber=0.5)) < 0.85 * share_on_phone(simulate(ALONE, 40))


def test_longer_phone_stays_lengthen_glances_by_hand_too_but_far_less(simulate):
    def glance(**settings):
        truth = simulate(ALONE, 40, ["truth"], **settings).truth
        return spells(truth, truth["area"] == "task").query("state")["length"].mean()

    assert glance(population="careful") < glance() < glance(population="heavy-phone") < 1.5
    assert glance(population="heavy-phone", automation="automated") > 4


def test_a_look_that_fails_leaves_a_follower_unknown(simulate):
    scenario = {
        "duration": 2,
        "ego": {"automation": "automated"},
        "gaze": {"glances": [[0, "front"], [0.5, "left_mirror"]]},
        "actors": {"follower": {"gap": -20, "lane": 1}},
    }

    def unknown(**settings):
        return simulate(scenario, 400, ["traffic"], **settings).traffic.query("time > 1.9")["believed_x"].isna().mean()

    assert unknown(failed_looks=0) == 0
    assert unknown(failed_looks=0.3) == pytest.approx(0.3, abs=0.07)
    assert unknown(side_task="cognitive") > 2 * unknown()


@pytest.mark.parametrize("speed", [3, 10, 22, 36])
def test_typing_drivers_stay_on_the_road_with_a_sane_wheel_and_speed(simulate, speed):
    data = simulate(ALONE, 60, ["samples"], duration=60, curvature=0.0005, **{"ego.speed": speed})
    drives = data.samples.groupby("driver")
    assert not data.trials["collided"].any()
    assert data.trials["departed_road"].sum() <= 1
    assert drives["steering"].std().median() < 6
    assert np.percentile(drives["speed"].std(), 90) < 2
