"""The driver's equations against answers worked out by hand, or by integrating the motion that they describe."""

import math

import numpy as np
import pytest

from gazeway.agents.belief import FORGOTTEN, extrapolate, learn_position, learn_speed
from gazeway.agents.braking import braking_response, gap_keeping
from gazeway.agents.conflict import delaying_deceleration, required_deceleration
from gazeway.agents.gap_acceptance import acceptable_gap
from gazeway.agents.parameters import Parameters
from gazeway.agents.perception import expansion, looming
from gazeway.agents.state import Belief
from gazeway.agents.steering import two_point_yaw_rate
from gazeway.agents.takeover import inverse_time_to_line
from gazeway.sim.cars import Car


def record(kind, **values):
    made = kind.zeros(1).view(np.recarray)[0]
    for name, value in values.items():
        made[name] = value
    return made


def test_optical_expansion_is_the_rate_of_the_visual_angle():
    def angle(gap):
        return 2 * math.atan(1.8 / 2 / gap)

    assert expansion(20, 5, 1.8) == pytest.approx((angle(20 - 5e-6) - angle(20)) / 1e-6, rel=1e-4)
    assert looming(20, 5) == 0.25


def test_required_deceleration_of_textbook_cases():
    assert required_deceleration(50, 20, 0, 0, 2) == pytest.approx(4)  # v² / 2g
    assert required_deceleration(25, 30, 20, 0, 2) == pytest.approx(2)  # Δv² / 2g
    assert required_deceleration(25, 20, 20, 8, 60) == pytest.approx(4)  # both stop within 25 + 25 m
    assert required_deceleration(25, 20, 30, 0, 2) == 0


@pytest.mark.parametrize("seed", range(20))
def test_the_required_deceleration_uses_up_exactly_the_gap(seed):
    random = np.random.default_rng(seed)
    gap, speed, lead_braking, lasting = random.uniform([2, 10, 0, 0.5], [80, 36, 9, 6])
    lead_speed = random.uniform(0, speed)
    braking = required_deceleration(gap, speed, lead_speed, lead_braking, lasting)
    time, step = np.linspace(0, speed / braking, 200_000, retstep=True)
    lead = np.maximum(lead_speed - lead_braking * np.minimum(time, lasting), 0)
    assert np.cumsum((speed - braking * time - lead) * step).max() == pytest.approx(gap, rel=0.01)


def test_delaying_deceleration():
    assert delaying_deceleration(30, 20, 2) == 5  # 20 · 2 - 5 · 2² / 2 = 30
    assert delaying_deceleration(50, 20, 2) == 0
    assert delaying_deceleration(10, 20, 2) == 20  # it takes a stop


def test_braking_tends_towards_the_comfortable_deceleration():
    assert [braking_response(required, 2, 2.5) for required in (1, 2, 4, 6)] == [0.5, 2, 8, 15]
    assert [gap_keeping(gap, 30, 1.5, 1) for gap in (60, 30, 5)] == [1.125, 0, -1]


def test_two_point_steering():
    params = record(Parameters, near_point=10, near_gain=0.1, far_gain=4)
    assert two_point_yaw_rate(1, 0, 25, 2, params) == pytest.approx(0.1 * 1 / 10 + 4 / 2 * 1 / 50)
    assert two_point_yaw_rate(0, 0.01, 25, 2, params) == pytest.approx(-0.01 * (0.1 + 2))


def test_time_to_the_line():
    assert inverse_time_to_line(0.4, 0.25, 0.9) == pytest.approx(1 / 2)
    assert inverse_time_to_line(0.4, -0.25, 0.9) == 0


def test_an_acceptable_gap():
    params = record(Parameters, standing_gap=3, accepted_headway=0.5, imposed_braking=3, acceleration=1)
    assert acceptable_gap(4, 20, 3, 1, params) == 3 + 10 + 12 + 2
    assert acceptable_gap(4, 20, 3, 0.5, params) == 1.5 + 10 + 6 + 2
    assert acceptable_gap(-4, 20, 3, 1, params) == 3 + 10


def test_an_unseen_object_is_extrapolated_until_it_is_forgotten():
    params = record(Parameters, acceleration_memory=1, speed_drift=0.5, forgetting=20)
    belief = record(Belief, speed=20, acceleration=-2, identity=7)
    for _ in range(80):
        extrapolate(belief, params)
    assert belief.speed == pytest.approx(20 - 2 * 1, abs=0.01)  # v + a τ
    assert belief.s == pytest.approx(18 * 8 + 2 * 1**2, abs=0.3)
    assert belief.position_sd == pytest.approx(0.5 * 8**2 / 2, rel=0.02)
    assert belief.identity == 7
    for _ in range(10):
        extrapolate(belief, params)
    assert belief.identity == FORGOTTEN


def test_a_look_moves_the_belief_towards_the_truth():
    belief = record(Belief, s=100, speed=20, position_sd=4, speed_sd=2)
    car = record(Car, s=80, speed=10, acceleration=-4)
    learn_position(belief, car, 0.25)
    learn_speed(belief, car, 0.25, record(Parameters, acceleration_learning=2))
    assert (belief.s, belief.position_sd) == (95, 3)
    assert (belief.speed, belief.speed_sd, belief.acceleration) == (17.5, 1.5, -2)


def test_the_reference_driver_stops_in_the_distance_that_r157_gives(simulate):
    """From 20 m/s: 0.4 s to perceive, 0.75 s at 0.4 m/s², then 12.65 m/s³ up to 0.774 g."""
    scenario = {"duration": 8, "road": {"lanes": 1}, "ego": {"speed": 20}}
    actors = {"car": {"lane": 0, "gap": 80, "speed": 0}}
    truth = simulate(scenario | {"actors": actors}, 1, ["truth"], mechanisms="r157").truth
    time = np.arange(0, 8, 1e-3)
    deceleration = np.minimum(0.4 * (time > 0.4) + 12.65 * np.maximum(time - 1.15, 0), 0.774 * 9.81)
    speed = np.maximum(20 - np.cumsum(deceleration) * 1e-3, 0)
    assert truth["distance"].max() == pytest.approx(speed.sum() * 1e-3, abs=2.5)
