"""A phone task while steering: it comes in episodes, in which the eyes go back and forth between it and the road."""

import math

from gazeway.agents.load import is_suspended
from gazeway.agents.situation import Situation
from gazeway.agents.state import Driver, LaneChangePhase, SideTask
from gazeway.agents.steering import expected_offset
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import varied
from gazeway.data.areas import FRONT, TASK
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO

LEAST_SPEED = 1.0  # m/s, so that a standing car has a time gap


@kernel
def glance_time(wanted: float, tolerated: float) -> float:
    """1 / t² = 1 / wanted² + 1 / tolerated²: the shorter of what the task asks and what driving allows prevails."""
    return wanted * tolerated / math.sqrt(wanted**2 + tolerated**2)


@kernel
def driving_demand(situation: Situation) -> float:
    """1 on a free road, and more as the believed time gap to the lead shrinks."""
    params = situation.params
    headway = max(situation.driver.conflict.gap, 0.0) / max(situation.cars[EGO].speed, LEAST_SPEED)
    demand = 1 + params.close_following * max(1 - headway / params.relaxed_headway, 0.0)
    return demand / (params.cruise_relief if situation.automation.mode == AutomationMode.CRUISE else 1.0)


@kernel
def share_time(situation: Situation) -> None:
    """Begin and end episodes, and the glances within them. Under automation a gaze model does this instead."""
    driver = situation.driver
    task = driver.task
    time = situation.clock.time
    if driver.side_task != SideTask.PHONE or situation.automation.mode == AutomationMode.AUTOMATED:
        task.sharing = task.pausing = task.looking = False
        return
    is_called_away = is_suspended(driver, time) or driver.gaze.road_from <= time < driver.gaze.road_until
    if task.looking:
        if time >= task.due or is_called_away:
            _look_up(situation)
    elif time >= task.due and not is_called_away and _is_settled(situation):
        _look_down(situation)


@kernel
def _is_settled(situation: Situation) -> bool:
    """Nobody looks away while changing lane, or while the car is slipping from its place in the lane."""
    is_keeping = situation.driver.lane_change.phase in (LaneChangePhase.KEEPING, LaneChangePhase.WAITING)
    return is_keeping and abs(expected_offset(situation)) < situation.params.settled_offset


@rare_kernel
def _look_down(situation: Situation) -> None:
    driver = situation.driver
    params = situation.params
    task = driver.task
    time = situation.clock.time
    if not task.sharing:
        task.ends_at = time + varied(task.stream, params.task_time, params.task_time_variation)
    task.sharing = task.looking = True
    task.pausing = False
    wanted = params.phone_stay * driver.traits.absorption
    tolerated = driver.traits.occlusion_time / driving_demand(situation)
    task.due = time + varied(task.stream, glance_time(wanted, tolerated), params.glance_variation)


@rare_kernel
def _look_up(situation: Situation) -> None:
    driver = situation.driver
    params = situation.params
    task = driver.task
    time = situation.clock.time
    task.looking = False
    task.due = time + varied(task.stream, driver.traits.road_time * driving_demand(situation), params.glance_variation)
    if time >= task.ends_at and not task.unbroken:
        task.sharing = False
        task.pausing = True
        task.due += varied(task.stream, params.task_pause, params.task_time_variation)


@kernel
def habitual_area(driver: Driver) -> int:
    """Where the eyes go unless something interrupts. An episode leaves no time for the usual look around."""
    if driver.task.sharing:
        return TASK.value if driver.task.looking else FRONT.value
    return driver.gaze.habit
