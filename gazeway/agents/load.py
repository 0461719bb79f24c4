"""Cognitive load. Its effects stand in the mechanisms that it acts on, where they read `driver.strain`."""

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import TYPING, Driver, SideTask, TakeoverStage
from gazeway.core.kernel import kernel
from gazeway.core.time import STEP


@kernel
def is_suspended(driver: Driver, time: float) -> bool:
    return driver.suspended_from <= time < driver.suspended_until


@kernel
def suspend_task(driver: Driver, start: float, duration: float, time: float) -> None:
    driver.suspended_from = min(driver.suspended_from, start) if time < driver.suspended_until else start
    driver.suspended_until = max(driver.suspended_until, start + duration)


@kernel
def set_side_task(driver: Driver, task: int) -> None:
    """`task` is a place in `SCENARIO_TASKS`."""
    driver.side_task = SideTask.PHONE.value if task == TYPING else task
    driver.task.unbroken = task == TYPING
    driver.task.pausing = False


@kernel
def active_task(driver: Driver, time: float) -> int:
    return SideTask.NONE.value if driver.task.pausing or is_suspended(driver, time) else driver.side_task


@kernel
def task_load(task: int, params: Parameters) -> float:
    return 1.0 if task == SideTask.COGNITIVE else params.phone_load if task == SideTask.PHONE else 0.0


@kernel
def update_load(driver: Driver, params: Parameters, time: float) -> None:
    """dL/dt = (the task's load - L) / τ, with a longer τ for fading than for building."""
    shortfall = task_load(active_task(driver, time), params) - driver.load
    if abs(shortfall) > 1e-6:
        driver.load += shortfall * STEP / (params.load_rise if shortfall > 0 else params.load_fade)
    driver.strain = driver.load * driver.traits.susceptibility


@kernel
def cue_strength(driver: Driver, params: Parameters) -> float:
    """The share of a cue's effect that load leaves."""
    return 1 / (1 + params.load_cue * driver.strain)


@kernel
def holds_phone(driver: Driver, time: float) -> bool:
    is_putting_it_down = driver.takeover.stage != TakeoverStage.DRIVING and driver.takeover.phone_left > 0
    return active_task(driver, time) == SideTask.PHONE or is_putting_it_down
