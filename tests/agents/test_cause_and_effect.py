import numpy as np
import pytest

DEER = {"hazard": True, "lead_in": 5}


def held_on(area):
    return {"gaze.glances": [[0, area]], "interruptible": False}


class Alerting:
    def __init__(self, when, action=1):
        self.when, self.action = when, action

    def reset(self, mask):
        pass

    def act(self, samples, objects):
        return self.when(samples[:, -1]) * self.action


def test_a_driver_held_on_the_phone_hits_the_deer_and_one_watching_seldom_does(simulate):
    assert simulate("silent-failure", 200, **DEER, **held_on("task")).trials["collided"].mean() > 0.97
    assert simulate("silent-failure", 200, vehicles=0, **DEER, **held_on("front")).trials["collided"].mean() < 0.08


def test_a_follower_never_looked_at_is_absent_from_belief_and_gets_cut_off(simulate):
    takeover = {"hazard": True, "lead_in": 20, "pattern": 5, "vehicles": 0, "side_task": "none", "watchful_hurry": 1}
    blind = simulate("takeover", 100, ["traffic"], **takeover, **held_on("front"))
    behind = blind.traffic.query("kind == 'car' and x < -7")
    first_alongside = blind.traffic.query("kind == 'car' and x > -2").groupby("driver")["time"].min()
    before_passing = behind[behind["time"] < behind["driver"].map(first_alongside).fillna(np.inf)]
    assert len(before_passing) > 10_000
    assert before_passing["believed_x"].isna().all()

    checking = simulate("takeover", 100, **takeover, population="careful")
    assert blind.trials["collided"].mean() > 0.05 > checking.trials["collided"].mean()


def test_a_belief_is_extrapolated_with_growing_doubt_and_then_forgotten(simulate):
    scenario = {
        "duration": 30,
        "ego": {"automation": "automated", "speed": 25},
        "gaze": {"glances": [[0, "left_mirror"], [3, "front"]], "interruptible": False},
        "actors": {"follower": {"gap": -40, "lane": 1}},
        "triggers": {
            "slows": {"when": "time >= 4", "actions": [{"do": "set_speed", "actor": "follower", "speed": 20}]}
        },
    }
    follower = simulate(scenario, tables=["traffic"]).traffic.set_index("time")
    assert follower.loc[8.0, "believed_speed"] == pytest.approx(25, abs=0.2)
    assert follower.loc[8.0, "believed_x"] - follower.loc[8.0, "x"] > 8
    assert follower.loc[4.0:8.0, "uncertainty"].is_monotonic_increasing
    assert np.isnan(follower.loc[25.0, "believed_x"])


def test_an_alert_changes_nothing_before_it_sounds_and_lowers_the_crash_rate_after(simulate):
    settings = {"hazard": True, "onset": 30, "population": "heavy-phone"}
    tables = ["samples", "traffic"]
    quiet = simulate("silent-failure", 100, tables, **settings)
    alerted = simulate("silent-failure", 100, tables, monitor=Alerting(lambda last: last["time"] >= 29.95), **settings)
    for table in tables:
        before, after = (getattr(data, table).query("time <= 30").reset_index(drop=True) for data in (quiet, alerted))
        assert before.equals(after)
    assert alerted.trials["collided"].mean() < quiet.trials["collided"].mean() / 4


def test_past_alerts_without_cause_dull_the_response(simulate):
    def crashes(**settings):
        monitor = Alerting(lambda last: (last["time"] >= 9.95) & (last["time"] < 11))
        return (
            simulate("silent-failure", 300, monitor=monitor, hazard=True, onset=10, phone_stay=12, **settings)
            .trials["collided"]
            .mean()
        )

    not_listening = crashes(past_alerts_per_hour=720, learners=0)
    assert not_listening > crashes() + 0.2
    assert not_listening > crashes(past_alerts_per_hour=720, learners=1) + 0.1
    assert crashes(past_alerts_per_hour=720, habituation=0) == crashes(habituation=0)


def test_a_lane_change_warning_holds_the_change_back(simulate):
    def changes(monitor):
        return (simulate("highway", 30, ["events"], monitor=monitor).events["kind"] == "lane_change").sum()

    assert changes(None) > 5
    assert changes(Alerting(lambda last: last["time"] > 0, 3)) == 0


def test_a_minimal_risk_stop_stays_in_lane_within_4_m_s2(simulate):
    monitor = Alerting(lambda last: last["time"] > 1, 4)
    samples = simulate("highway", 10, ["samples"], monitor=monitor, vehicles=0, duration=12, **held_on("task")).samples
    assert samples.groupby("driver")["speed"].last().max() == 0
    assert samples["acceleration"].min() >= -4.001
    assert samples["lane_offset"].abs().max() < 0.5


def test_nothing_is_corrected_while_looking_away(simulate):
    gaze = {"gaze.glances": [[0, "front"], [5, "task"], [8, "front"]], "interruptible": False}
    samples = simulate("highway", 20, ["samples"], duration=12, vehicles=0, **gaze).samples
    spans = [
        samples[samples["time"].between(*span)].groupby("driver")["steering"].std() for span in ((7.5, 8), (8, 11))
    ]
    assert spans[0].max() < 0.01 < spans[1].median()


def test_drivers_keep_their_lane_and_do_not_crash_in_free_traffic(simulate):
    assert not simulate("highway", 100, duration=600).trials["collided"].any()
    samples = simulate("highway", 30, ["samples"], overtakes=False).samples
    assert 0.15 < samples.groupby("driver")["lane_offset"].std().mean() < 0.3


def test_drivers_keep_their_traits_across_trials(simulate):
    samples = simulate("highway", 25, ["samples"], trials=2, duration=60, tracker="ideal").samples
    samples = samples[samples["gaze_yaw"].abs() > 0.5]
    head_share = (
        (samples["head_yaw"] / samples["gaze_yaw"]).groupby([samples["driver"], samples["trial"]]).median().unstack()
    )
    assert head_share.corr().iloc[0, 1] > 0.9
