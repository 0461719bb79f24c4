import numpy as np
import pytest

from gazeway.sim.chassis import wheel_for
from gazeway.sim.idm import free_road, interaction_term

ASLEEP = {"glances": [[0, "eyes_closed"]], "interruptible": False}


def scene(actors, speed=25, duration=10, **sections):
    ego = {"lane": 1, "speed": speed, "automation": "automated"}
    return {"duration": duration, "road": {"curvature": 0}, "ego": ego, "gaze": ASLEEP, "actors": actors} | sections


def test_idm_balances_at_its_known_gap():
    gap = (2 + 20 * 1.5) / np.sqrt(1 - (20 / 30) ** 4)
    assert free_road(20, 30) == pytest.approx(interaction_term(20, gap, 20, 1.5, 1.0))


def test_a_steady_wheel_gives_the_bicycle_models_lateral_acceleration(simulate):
    samples = simulate(scene({}, duration=60, road={"curvature": 0.002}), tables=["samples"]).samples
    bend = samples[samples["time"].between(23, 25)]  # the tightest point lies 600 m on
    assert bend["lateral_acceleration"].mean() == pytest.approx(25**2 * 0.002, rel=0.05)
    assert bend["steering"].mean() == pytest.approx(wheel_for(0.002, 25, 15), rel=0.08)
    assert samples["lane_offset"].abs().max() < 0.25


@pytest.mark.parametrize("speed", [5, 33, 70])
def test_a_collision_cannot_tunnel(simulate, speed):
    deer = {"deer": {"kind": "deer", "gap": "uniform(10, 30)", "detectable": False}}
    trials = simulate(scene(deer, speed), 200, automation="passive").trials
    assert trials["collided"].all()
    assert trials["impact_speed"].to_numpy() == pytest.approx(speed, abs=0.1)


def test_passing_in_the_next_lane_is_no_collision(simulate):
    assert (
        not simulate(scene({"truck": {"kind": "truck", "gap": 20, "lane": 0, "speed": 0}}), 20).trials["collided"].any()
    )


def test_the_automation_stops_for_what_it_detects_and_not_for_what_it_misses(simulate):
    def crashes(detectable):
        return simulate(scene({"car": {"gap": 150, "speed": 0, "detectable": detectable}}, duration=30)).trials[
            "collided"
        ][0]

    assert crashes(False)
    assert not crashes(True)


def test_a_vehicle_hides_what_is_behind_it(simulate):
    actors = {"near": {"gap": 40}, "far": {"gap": 80}, "beside": {"gap": 80, "lane": 2}, "behind": {"x": -5, "lane": 0}}
    objects = simulate(scene(actors, duration=1), tables=["objects"]).objects
    assert sorted(objects["area"].unique()) == sorted(["front", "front_left", "right_blind_spot"])
    assert objects.query("lane == 0")["gap"].max() < 41


def test_traffic_changes_lanes_and_never_collides(simulate):
    assert simulate("highway", 40, vehicles=30, duration=600).trials["traffic_collisions"].sum() == 0
    traffic = simulate("highway", 3, ["traffic"], vehicles=30).traffic
    assert (traffic["indicator"] != 0).any()
    assert traffic.groupby(["driver", "time"]).size().mean() > 23


def test_a_collision_in_traffic_is_counted(simulate):
    actors = {"fast": {"x": 20, "lane": 0, "speed": 30}, "slow": {"x": 60, "lane": 0, "speed": 15}}
    assert simulate(scene(actors)).trials["traffic_collisions"][0] >= 1


def test_trackers_differ_in_error_and_loss_but_watch_the_same_driver(simulate):
    runs = {
        kind: simulate("highway", 200, ["samples"], tracker=kind, duration=10).samples
        for kind in ("ideal", "lab", "vehicle")
    }
    lost = {kind: samples["area"].isna().mean() for kind, samples in runs.items()}
    assert lost["ideal"] == 0 < lost["lab"] < 0.02 < lost["vehicle"]
    assert runs["ideal"]["steering"].equals(runs["vehicle"]["steering"])
    error = runs["lab"]["gaze_yaw"].shift(-2) - runs["ideal"]["gaze_yaw"]  # two samples of latency
    assert error.abs().quantile(0.99) < 5
    assert 0.1 < error.diff().abs().median() < 0.2


def test_tracker_faults(simulate):
    frozen = simulate("highway", 1, ["samples"], freeze_at=5, duration=10).samples.query("time > 5")
    blind = simulate("highway", 1, ["samples"], blind_at=5, duration=10).samples.query("time > 5.2")
    slow = simulate("highway", 1, ["samples"], frame_rate=10, duration=10).samples
    assert frozen["gaze_yaw"].nunique() <= 1
    assert blind["gaze_yaw"].isna().all()
    assert 80 < slow["gaze_yaw"].nunique() <= 101
