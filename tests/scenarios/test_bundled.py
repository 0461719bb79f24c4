import numpy as np
import pytest


def times(data, kind):
    return data.events[data.events["kind"] == kind].groupby(["driver", "trial"])["time"].agg(list)


@pytest.mark.parametrize("name", ["takeover", "lead-braking", "silent-failure"])
def test_the_hazard_comes_at_a_random_time_after_the_lead_in_or_not_at_all(simulate, name):
    trials = simulate(name, 200).trials
    assert 0.6 < trials["hazard"].mean() < 0.9
    assert (trials["hazard_time"].notna() == (trials["hazard"] == 1)).all()
    assert trials["hazard_time"].min() >= 60
    assert trials["hazard_time"].std() > 6
    assert trials["traffic_collisions"].sum() <= trials["collided"].sum()


@pytest.mark.parametrize("name", ["lead-braking", "silent-failure"])
def test_leads_also_swerve_harmlessly(simulate, name):
    data = simulate(name, 100, ["events"], hazard=False)
    assert len(times(data, "lead_swerves")) > 60
    assert not data.trials["collided"].any()


def test_each_driver_meets_the_six_patterns_in_their_own_order(simulate):
    data = simulate("takeover", 6, ["objects"], study=True, lead_in=5)
    orders = data.trials.groupby("driver")["pattern"].agg(tuple)
    assert all(sorted(order) == [1, 2, 3, 4, 5, 6] for order in orders)
    assert orders.nunique() > 3
    first_seen = data.objects.query("kind == 'obstacle'").groupby(["driver", "trial"])["gap"].max().to_numpy()
    assert first_seen / 27.8 == pytest.approx(data.trials["time_to_collision"], abs=0.15)


def test_the_lead_braking_study(simulate):
    data = simulate("lead-braking", 2, ["events"], study=True)
    assert data.trials.groupby("driver")["ticker"].sum().tolist() == [4, 4]
    assert (data.trials["duration"] == 900).all()
    assert (times(data, "lead_brakes").map(len) == 6).all()
    assert data.trials["cyclists"].between(38, 52).all()
    stages = np.array(times(data, "ticker_stops").tolist()) - np.array(times(data, "ticker_starts").tolist())
    for square in np.round(stages / 60).reshape(2, 4, 4):
        assert (np.sort(square, axis=0).T == [1, 2, 3, 4]).all()
        assert (np.sort(square, axis=1) == [1, 2, 3, 4]).all()


def test_the_silent_failure_study(simulate):
    data = simulate("silent-failure", 2, ["events", "truth", "objects"], study=True)
    assert [times(data, kind).map(len).tolist() for kind in ("jam", "congestion", "reveal")] == [[6, 6], [6, 6], [1, 1]]
    speed = data.truth.query("driver == 0").set_index("time")["distance"].diff() * 10
    assert speed[[250.0, 500.0]].tolist() == pytest.approx([9.8, 24.6], abs=0.5)
    assert "deer" not in set(data.objects["kind"])


def test_the_deer_is_revealed_just_under_five_seconds_away(simulate):
    trials = simulate(
        "silent-failure", 50, hazard=True, lead_in=5, interruptible=False, **{"gaze.glances": [[0, "eyes_closed"]]}
    ).trials
    assert 4.6 < (trials["duration"] - trials["hazard_time"]).median() < 5


@pytest.mark.parametrize("speed", [15, 24.6, 34])
@pytest.mark.parametrize("seconds", [2, 3, 4, 7])
def test_the_deer_is_revealed_at_the_time_asked_for(simulate, seconds, speed):
    settings = {"time_to_deer": seconds, "cruising_speed": speed, "hazard": True, "lead_in": 5}
    data = simulate("silent-failure", 20, ["traffic", "samples"], **settings)
    reveals = data.trials[["driver", "hazard_time", "time_to_deer", "traffic_collisions"]].dropna()
    deer = data.traffic.query("kind == 'deer'").merge(reveals).query("abs(time - hazard_time) < 0.01")
    own = deer.merge(data.samples, on=["driver", "time"], suffixes=("", "_own"))
    actual = (own["x"] - 2.7) / own["speed_own"]
    assert len(own) == 20 and not reveals["traffic_collisions"].any()
    assert actual.median() == pytest.approx(seconds, abs=0.15)
    assert (actual - own["time_to_deer"]).abs().max() < 0.3


def test_a_time_to_the_deer_that_cannot_be_staged_is_refused(simulate):
    with pytest.raises(ValueError, match=r"time_to_deer = 1 .* from 2 to 10"):
        simulate("silent-failure", time_to_deer=1)
