"""The interpreter of a scenario's instructions."""

import math

from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.random import Stream, between, exponential, normal, open_stream, uniform
from gazeway.core.records import Array, Row
from gazeway.engine.observables import observe, room
from gazeway.engine.scenario_actions import apply
from gazeway.engine.state import Episode, Setup, Status, TrialState
from gazeway.scenarios.instructions import DELAY_BITS, Binary, Instruction, Opcode, Unary
from gazeway.sim.cars import EGO, Car
from gazeway.sim.collision_course import collides_within
from gazeway.sim.road import from_kerb

SHUFFLING = 100  # the purpose of the stream that orders a driver's trials
MAX_SHUFFLED = 10_000
ROUNDING = 1e-9  # so that a sum of steps reaches the time that it stands for
LARGEST_WHOLE = 1e15  # beyond it, rounding to an integer is not safe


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
    while trial_state.status != Status.FAULTY:
        instruction = instructions[at]
        code = instruction.code
        operand = instruction.operand
        at += 1
        if code == Opcode.LOAD or code == Opcode.CONSTANT:
            top += 1
            values[top] = values[operand] if code == Opcode.LOAD else instruction.number
        elif code == Opcode.JUMP_UNLESS:
            at = at if abs(values[top]) > 0 else operand  # NaN counts as false
            top -= 1
        elif code == Opcode.JUMP:
            at = operand
        elif code == Opcode.BINARY:
            top -= 1
            values[top] = _binary(operand, values[top], values[top + 1], episode.stream)
        elif code == Opcode.UNARY:
            values[top] = _unary(instruction, values[top], trial_state, episode.stream, cars, setup)
        elif code == Opcode.OBSERVE:
            top += 1
            values[top] = observe(operand, episode, cars, instruction.slot, setup.road, instruction.number)
        elif code == Opcode.STORE:
            values[operand] = values[top]
            top -= 1
        elif code == Opcode.CHOOSE:
            top -= instruction.arguments - 1
            values[top] = values[top + int(uniform(episode.stream) * instruction.arguments)]
        elif code == Opcode.CHECK:
            if not instruction.number <= values[top] <= instruction.limit:
                trial_state.status = Status.FAULTY
                episode.fault.message = operand
                episode.fault.value = values[top]
        elif code == Opcode.APPLY:
            top -= instruction.arguments
            apply(operand, values[top + 1 :], trial_state, episode, cars, instruction.slot, setup)
        elif code == Opcode.DELAY:
            values[top] = _delayed(values[operand:], episode.clock.steps % instruction.arguments, values[top])
        elif code == Opcode.STOP:
            return
        else:
            raise NotImplementedError("An Opcode has no branch in engine/interpreter.py.")


@kernel
def _delayed(words: Array, place: int, value: float) -> float:
    """Exchange the truth of `value` for the bit at `place` in a ring of bits."""
    word = int(words[place // DELAY_BITS])
    bit = 1 << (place % DELAY_BITS)
    words[place // DELAY_BITS] = word | bit if abs(value) > 0 else word & ~bit
    return 1.0 * (word & bit != 0)


@kernel
def _binary(operation: int, left: float, right: float, stream: Stream) -> float:
    if operation == Binary.LESS:
        return 1.0 * (left < right)
    if operation == Binary.LESS_OR_EQUAL:
        return 1.0 * (left <= right + ROUNDING)
    if operation == Binary.EQUAL:
        return 1.0 * (left == right)
    if operation == Binary.ADD:
        return left + right
    if operation == Binary.SUBTRACT:
        return left - right
    if operation == Binary.MULTIPLY:
        return left * right
    if operation == Binary.DIVIDE:
        return left / right
    if operation == Binary.MODULO:
        return left % right
    if operation == Binary.MIN:
        return min(left, right)
    if operation == Binary.MAX:
        return max(left, right)
    if operation == Binary.UNIFORM:
        return between(stream, left, right)
    if operation == Binary.NORMAL:
        return left + right * normal(stream)
    if operation == Binary.LOGNORMAL:
        return left * math.exp(right * normal(stream))
    raise NotImplementedError("A Binary has no branch in engine/interpreter.py.")


@rare_kernel
def _unary(
    instruction: Instruction, value: float, trial_state: TrialState, stream: Stream, cars: Row[Car], setup: Setup
) -> float:
    operation = instruction.operand
    if not abs(value) < LARGEST_WHOLE:
        return math.nan
    if operation == Unary.ROOM:
        return room(cars, instruction.slot, from_kerb(setup.road, round(value)))
    if operation == Unary.COLLIDES_WITHIN:
        return 1.0 * collides_within(cars[EGO], cars[instruction.slot], value)
    if operation == Unary.FLOOR:
        return float(math.floor(value))
    if operation == Unary.ABS:
        return abs(value)
    if operation == Unary.SQRT:
        return math.sqrt(value) if value >= 0 else math.nan
    if operation == Unary.EXPONENTIAL:
        return exponential(stream, value)
    if operation == Unary.SHUFFLED:
        return _shuffled(trial_state, stream, min(max(round(value), 1), MAX_SHUFFLED))
    raise NotImplementedError("A Unary has no branch in engine/interpreter.py.")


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
