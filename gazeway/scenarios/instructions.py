"""The instructions that a scenario compiles to. The engine runs them on a small stack, so a scenario is only data."""

from typing import NamedTuple

from gazeway.core.records import Array, Int32, Record

(
    STOP,
    CONSTANT,  # push `number`
    LOAD,  # push the value at `operand`
    STORE,
    JUMP,  # to `operand`
    JUMP_UNLESS,
    CHECK,  # fail with message `operand` unless the top lies from `number` to `limit`
    OBSERVE,  # push the observable `operand` of `slot`
    APPLY,  # pop a value and give it to the effect `operand` of `slot`
    PLACE,  # pop x, lane and speed
    CHANGE_LANE,  # pop lane and duration
    CHOOSE,  # keep one of the top `operand` values
    ROOM,  # from here on, each replaces the top value
    FLOOR,
    ABS,
    SHUFFLED,
    EXPONENTIAL,
    BEYOND,  # lengthen by `number`, away from 0
    ADD,  # from here on, each replaces the top two
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MODULO,
    LESS,
    LESS_OR_EQUAL,
    EQUAL,
    MIN,
    MAX,
    UNIFORM,
    NORMAL,
) = range(30)

OBSERVABLES = ("speed", "lane", "x", "gap", "ttc", "visible", "present", "braked", "automated", "changing_lane")
SPEED, LANE, X, GAP, TTC, VISIBLE, PRESENT, BRAKED, IS_AUTOMATED, CHANGING_LANE = range(len(OBSERVABLES))

(
    SET_CONTROL,
    SET_DESIRED_SPEED,
    SET_RATE,
    SET_HEADWAY,
    SET_MAX_BRAKING,
    SET_DETECTABLE,
    SET_BRAKE_LIGHTS,
    REMOVE,
    SET_FLOW_SPEED,
    SET_CRUISE_SPEED,
    SET_AUTOMATION,
    SET_SIDE_TASK,
    SET_DURATION,
    BEGIN_HAZARD,
    REQUEST_TAKEOVER,
    LOG_EVENT,
    END,
) = range(17)

BUILT_IN = ("time", "driver", "trial")  # the first values, which the engine keeps up to date
TIME, DRIVER, TRIAL = range(len(BUILT_IN))
MAX_NESTING = 20  # of an expression
MAX_CHOICES = 20


class Instruction(Record):
    code: Int32
    slot: Int32
    operand: int
    number: float
    limit: float


class Script(NamedTuple):
    """The instructions from 0 set a trial up; those from `each_step` run its triggers."""

    instructions: Array
    each_step: int
    depth: int  # an upper bound on the stack's
    values: tuple[str, ...]  # the names of the stored values
    messages: tuple[str, ...]
    events: tuple[str, ...]  # the name of each event code
