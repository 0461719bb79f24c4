import numpy as np
import pytest

from gazeway.data.alerts import EMERGENCY_BRAKING, MINIMAL_RISK_STOP, URGENT, Alert
from gazeway.estimators import BaseMonitor

ROAD = {"duration": 14, "ego": {"speed": 27}, "gaze": {"glances": [(0, "front")]}}


class Between(BaseMonitor):
    def __init__(self, action, start, stop):
        self.action, self.start, self.stop = action, start, stop

    def act(self, samples, objects):
        time = samples["time"][:, -1]
        return np.where((self.start <= time) & (time < self.stop), self.action, 0)


class HoldsEveryLaneChange(BaseMonitor):
    def act(self, samples, objects):
        return (samples["indicator"][:, -1] != 0) * 3


@pytest.mark.parametrize("action", Alert)
def test_every_action_has_an_effect_or_none_and_is_counted(simulate, action):
    trial = simulate(ROAD, monitor=Between(action, 1, 1.5)).trials.iloc[0]
    assert trial["alerts"] == (action > 0)
    assert trial["interventions"] == trial["needless_interventions"] == (action > URGENT)
    assert not trial["stranded"]


@pytest.mark.parametrize(("action", "deceleration"), [(MINIMAL_RISK_STOP, 4), (EMERGENCY_BRAKING, 9)])
def test_a_car_that_is_braked_to_a_stand_is_stranded_and_not_safe(simulate, action, deceleration):
    trial = simulate(ROAD, monitor=Between(action, 0, 99)).trials.iloc[0]
    assert trial["peak_deceleration"] == pytest.approx(deceleration, abs=0.01)
    assert trial["distance_driven"] == pytest.approx(27**2 / (2 * deceleration) + 27 * 0.2, abs=3)
    assert (trial["stranded"], trial["safe"], trial["needless_interventions"]) == (True, False, 3)


def test_braking_for_a_hazard_has_cause_and_waiting_behind_it_is_not_stranded(simulate):
    queue = {"actors": {"tail": {"gap": 75, "speed": 0}}, "road": {"lanes": 1}}
    queue["triggers"] = {"seen": {"when": True, "actions": [{"do": "hazard", "duration": 14}]}}
    trial = simulate(ROAD | queue, monitor=Between(EMERGENCY_BRAKING, 0.5, 3.5)).trials.iloc[0]
    assert (trial["hazard_alerts"], trial["interventions"], trial["needless_interventions"]) == (1, 1, 0)
    assert not trial["collided"] and not trial["stranded"]


def test_holding_back_every_lane_change_strands_the_car(simulate):
    trials = simulate("takeover", 20, monitor=HoldsEveryLaneChange(), onset=5, hazard=True).trials
    assert trials["stranded"].mean() > 0.8
    assert trials["safe"].mean() < 0.2
