import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gazeway import Mechanism, UserError
from gazeway.agents.takeover import take_control
from gazeway.cli.common import SCENARIO_HELP
from gazeway.core.kernel import kernel
from gazeway.core.records import Record
from gazeway.core.time import STEP
from gazeway.scenarios import BUNDLED, HAZARDS, load_scenario
from gazeway.sim.chassis import DRAG, FULL_BRAKE

NOBODY_ACTS = {"automation": "passive", "vehicles": 0, "lead_in": 10}


def at_the_hazard(data, table, after=0.0):
    rows = data.read(table).merge(data.trials[["driver", "hazard_time"]])
    return rows[np.isclose(rows["time"], rows["hazard_time"] + after)]


def test_the_help_names_every_scenario():
    assert all(f"{name}," in SCENARIO_HELP for name in BUNDLED)


@pytest.mark.parametrize("name", HAZARDS)
def test_the_hazard_comes_at_a_random_time_and_is_recorded_as_it_happened(simulate, name):
    trials = simulate(name, 100).trials
    assert 0.6 < trials["hazard"].mean() < 0.9
    assert (trials["hazard_time"].notna() == (trials["hazard"] == 1)).all()
    assert trials["hazard_time"].min() > 55 and trials["hazard_time"].std() > 6
    assert (trials["hazard_time"] - trials["onset"]).abs().max() < 2


@pytest.mark.parametrize("name", HAZARDS)
@pytest.mark.parametrize("speed", [10, 36])
def test_a_car_that_does_nothing_meets_the_hazard_and_survives_the_look_alikes(simulate, name, speed):
    assert simulate(name, 20, hazard=True, cruising_speed=speed, **NOBODY_ACTS).trials["collided"].mean() > 0.8
    data = simulate(name, 20, ["events"], hazard=False, cruising_speed=speed, **NOBODY_ACTS | {"lead_in": 60})
    assert not data.trials[["collided", "departed_lane"]].any(axis=None)
    assert data.events["kind"].isin(load_scenario(name).triggers).sum() >= 10


class Waited(Record):
    seconds: float


@kernel
def brake_after_a_second(situation, params, waited, stream):
    driver = situation.driver
    waited.seconds += STEP * (driver.alerts.has_cause or waited.seconds > 0)
    if waited.seconds >= 1:
        take_control(driver, situation.params, situation.automation, situation.clock)
        driver.limbs.brake = (7 - DRAG) / FULL_BRAKE
        driver.limbs.throttle = 0.0


ONLY_BRAKES = Mechanism(
    "only_brakes", brake_after_a_second, state=Waited, replaces=("lane_choice", "takeover", "pedals")
)


@pytest.mark.parametrize("name", sorted(set(HAZARDS) - {"lane-drift"}))
def test_braking_at_07_g_after_a_second_is_nearly_always_enough(simulate, name):
    settings = {"automation": "automated", "side_task": "none", "hazard": True, "lead_in": 10}
    trials = simulate(name, 100, mechanisms=ONLY_BRAKES, **settings).trials
    assert (trials["collided"] & ~trials["struck_from_behind"]).mean() <= 0.05


def test_a_drift_by_hand_is_recorded_as_no_hazard(simulate):
    trials = simulate("lane-drift", 5, hazard=True, automation="manual", lead_in=0).trials
    assert not trials["hazard"].any() and trials["hazard_time"].isna().all()


@pytest.mark.parametrize("automation", ["manual", "automated"])
def test_a_cut_in_is_as_recorded(simulate, automation):
    data = simulate("cut-in", 30, ["traffic", "samples"], hazard=True, automation=automation, vehicles=0, lead_in=10)
    other = at_the_hazard(data, "traffic").query("x > 0").reset_index()
    closing = at_the_hazard(data, "samples")["speed"].to_numpy() - other["speed"]
    assert closing.to_numpy() == pytest.approx(data.trials["speed_difference"], abs=0.31)
    assert ((other["x"] - 4.6) / closing).to_numpy() == pytest.approx(data.trials["time_to_collision"], abs=0.21)


@pytest.mark.parametrize("name", ["stopped-traffic", "lane-closure", "road-debris"])
def test_the_object_comes_into_view_at_the_sight_distance(simulate, name):
    data = simulate(name, 10, ["objects"], hazard=True, detectable=True, **NOBODY_ACTS)
    first_seen = data.objects.query("lane == 0 and x > 0").groupby("driver")["gap"].first()
    assert first_seen.to_numpy() == pytest.approx(data.trials["sight_distance"], abs=3)


@pytest.mark.parametrize(
    ("name", "setting"), [("cut-out", {"lead_time_to_collision": 0.5}), ("road-debris", {"sight_distance": 500})]
)
def test_what_cannot_be_staged_is_refused(name, setting):
    with pytest.raises(UserError, match="is not possible"):
        load_scenario(name, settings=setting)


def test_the_lead_brakes_as_fitted_to_the_real_ones(simulate, reference_data):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "fit_lead_braking.py"))
    real = script["braking_leads"](pd.read_csv(reference_data / "quadris" / "lead_profiles.csv"))
    drawn = simulate("hard-braking", 3000, duration=0.2).trials
    for name in ("deceleration", "speed_lost"):
        assert drawn[name].mean() == pytest.approx(np.average(real[name], weights=real["weight"]), rel=0.04)
