"""Where to look: habit comes from an HMM or a recording, and alerts, hazards and lane changes interrupt it."""

import math

from gazeway.agents.gaze_sources import GazeContext, Link, Option, choose
from gazeway.agents.load import active_task, is_suspended
from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Gaze, SideTask
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.random import uniform
from gazeway.core.records import Row
from gazeway.data.areas import EYES_CLOSED, FRONT, OTHER, TASK, UNKNOWN


@kernel
def is_distraction(area: int) -> bool:
    """An area that has nothing to do with driving."""
    return area in (TASK, OTHER, EYES_CLOSED)


@kernel
def gaze_context(driver: Driver, automated: bool, time: float) -> int:
    if not automated:
        return GazeContext.BY_HAND
    return GazeContext.WITH_PHONE if active_task(driver, time) == SideTask.PHONE else GazeContext.UNDER_AUTOMATION


@rare_kernel
def enter_source(driver: Driver, options: Row[Option], start: int, time: float) -> None:
    """Begin a model or a replay, in the behaviour that is this driver's own."""
    gaze = driver.gaze
    gaze.context = start
    gaze.cursor = choose(options, choose(options, start, driver.traits.engagement), uniform(gaze.stream))
    gaze.due = time


@kernel
def follow_habit(
    driver: Driver, params: Parameters, links: Row[Link], options: Row[Option], replayed: bool, time: float
) -> None:
    """Step the source up to `time`. It runs on beneath any interruption."""
    gaze = driver.gaze
    while gaze.due < time + 1e-9:
        link = links[gaze.cursor]
        area = choose(options, link.areas, uniform(gaze.stream))
        gaze.cursor = choose(options, link.following, uniform(gaze.stream))
        gaze.due += link.duration
        gaze.lost = area == UNKNOWN
        if area != gaze.drawn and not gaze.lost:
            gaze.drawn = gaze.habit = area
            is_check = area != FRONT and not is_distraction(area) and not replayed
            if is_check and uniform(gaze.thinning_stream) > math.exp(-params.load_thinning * driver.strain):
                gaze.habit = FRONT


@kernel
def look_at_road(gaze: Gaze, start: float, duration: float, time: float) -> None:
    gaze.road_from = min(gaze.road_from, start) if time < gaze.road_until else start
    gaze.road_until = max(gaze.road_until, start + duration)


@kernel
def check(gaze: Gaze, area: int, start: float, duration: float) -> None:
    gaze.check_area = area
    gaze.check_from = start
    gaze.check_until = start + duration


@kernel
def interruption(driver: Driver, time: float) -> int:
    """The area that takes over from habit now, or UNKNOWN."""
    gaze = driver.gaze
    if gaze.check_from <= time < gaze.check_until:
        return gaze.check_area
    if gaze.road_from <= time < gaze.road_until or (is_distraction(gaze.habit) and is_suspended(driver, time)):
        return FRONT.value
    return UNKNOWN
