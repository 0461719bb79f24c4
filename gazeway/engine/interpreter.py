"""The interpreter of a scenario's instructions."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.random import Stream, between, exponential, normal, open_stream, uniform
from gazeway.core.records import Array, Row
from gazeway.engine.scenario_actions import apply, observe, place, room
from gazeway.engine.state import Episode, Setup, Status, TrialState
from gazeway.scenarios import instructions as op
from gazeway.scenarios.instructions import Instruction
from gazeway.sim.cars import Car, begin_lane_change, is_present
from gazeway.sim.road import from_kerb

SHUFFLING = 100  # the purpose of the stream that orders a driver's trials


@kernel
def run_script(
    instructions: Row[Instruction],
    at: int,
    values: Array,
    trial_state: TrialState,
    episode: Episode,
    cars: Row[Car],
    setup: Setup,
) -> None:
    """Run from instruction `at` to the next STOP. `values[top]` is the top of the stack."""
    top = setup.stack
    while instructions[at].code != op.STOP and trial_state.status != Status.FAULTY:
        it = instructions[at]
        at += 1
        if it.code == op.LOAD or it.code == op.CONSTANT:
            top += 1
            values[top] = values[it.operand] if it.code == op.LOAD else it.number
        elif it.code == op.JUMP_UNLESS:
            at = at if abs(values[top]) > 0 else it.operand  # NaN counts as false
            top -= 1
        elif it.code == op.JUMP:
            at = it.operand
        elif it.code >= op.ADD:
            top -= 1
            values[top] = _binary(it.code, values[top], values[top + 1], episode.stream)
        elif it.code >= op.ROOM:
            values[top] = _unary(it, values[top], trial_state, episode.stream, cars, setup)
        elif it.code == op.OBSERVE:
            top += 1
            values[top] = observe(it.operand, episode, cars, it.slot, setup.road)
        elif it.code == op.STORE:
            values[it.operand] = values[top]
            top -= 1
        elif it.code == op.CHOOSE:
            top -= it.operand - 1
            values[top] = values[top + int(uniform(episode.stream) * it.operand)]
        elif it.code == op.CHECK:
            if not it.number <= values[top] <= it.limit:
                trial_state.status = Status.FAULTY
                episode.fault.message = it.operand
                episode.fault.value = values[top]
        elif it.code == op.APPLY:
            apply(it.operand, values[top], trial_state, episode, cars, it.slot, setup)
            top -= 1
        elif it.code == op.PLACE:
            lane = from_kerb(setup.road, round(values[top - 1]))
            place(trial_state, episode, cars, it.slot, setup.road, it.operand, values[top - 2], lane, values[top])
            top -= 3
        else:
            if is_present(cars[it.slot]):
                begin_lane_change(cars[it.slot], setup.road, from_kerb(setup.road, round(values[top - 1])), values[top])
            top -= 2


@kernel
def _binary(code: int, left: float, right: float, stream: Stream) -> float:
    if code == op.LESS:
        return 1.0 * (left < right)
    if code == op.LESS_OR_EQUAL:
        return 1.0 * (left <= right + 1e-9)  # so that a sum of steps reaches the time that it stands for
    if code == op.EQUAL:
        return 1.0 * (left == right)
    if code == op.ADD:
        return left + right
    if code == op.SUBTRACT:
        return left - right
    if code == op.MULTIPLY:
        return left * right
    if code == op.DIVIDE:
        return left / right
    if code == op.MODULO:
        return left % right
    if code == op.MIN:
        return min(left, right)
    if code == op.MAX:
        return max(left, right)
    return between(stream, left, right) if code == op.UNIFORM else left + right * normal(stream)


@kernel
def _unary(
    it: Instruction, value: float, trial_state: TrialState, stream: Stream, cars: Row[Car], setup: Setup
) -> float:
    if not abs(value) < 1e15:
        return math.nan
    if it.code == op.ROOM:
        return room(cars, it.slot, from_kerb(setup.road, round(value)))
    if it.code == op.FLOOR:
        return float(math.floor(value))
    if it.code == op.ABS:
        return abs(value)
    if it.code == op.BEYOND:
        return value + math.copysign(it.number, value)
    if it.code == op.EXPONENTIAL:
        return exponential(stream, value)
    return _shuffled(trial_state, stream, min(max(round(value), 1), 10_000))


@kernel
def _shuffled(trial_state: TrialState, stream: Stream, count: int) -> float:
    """The rank of this trial's lot among those of its block of `count` trials, which the driver's key alone decides."""
    resume_at = stream.counter
    own = 0.0
    rank = 0
    for counting in (False, True):
        open_stream(stream, trial_state.seed, trial_state.driver, trial_state.trial // count, SHUFFLING)
        for position in range(count):
            lot = uniform(stream)
            own = lot if position == trial_state.trial % count else own
            rank += counting and lot < own
    stream.counter = resume_at
    return float(rank)
