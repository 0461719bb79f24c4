"""The instructions that a scenario compiles to. The engine runs them on a small stack, so a scenario is only data."""

from enum import IntEnum, auto
from typing import NamedTuple

from gazeway.core.enums import names_of
from gazeway.core.records import Array, Int32, Record

MAX_NESTING = 20  # of an expression
MAX_CHOICES = 20


class Opcode(IntEnum):
    STOP = auto()
    CONSTANT = auto()  # push `number`
    LOAD = auto()  # push the value at `operand`
    STORE = auto()  # pop into the value at `operand`
    JUMP = auto()  # to `operand`
    JUMP_UNLESS = auto()  # the popped value is true
    CHECK = auto()  # fail with message `operand` unless the top lies from `number` to `limit`
    OBSERVE = auto()  # push the `Observable` in `operand`, of `slot`
    APPLY = auto()  # pop `arguments` values and give them to the `Effect` in `operand`, on `slot`
    CHOOSE = auto()  # keep one of the top `arguments` values
    UNARY = auto()  # replace the top by the `Unary` in `operand` of it
    BINARY = auto()  # replace the top two by the `Binary` in `operand` of them


class Unary(IntEnum):
    FLOOR = auto()
    ABS = auto()
    SHUFFLED = auto()
    EXPONENTIAL = auto()
    ROOM = auto()  # around `slot`, in this lane
    LENGTHEN = auto()  # by `number`, away from 0


class Binary(IntEnum):
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    MODULO = auto()
    LESS = auto()
    LESS_OR_EQUAL = auto()
    EQUAL = auto()
    MIN = auto()
    MAX = auto()
    UNIFORM = auto()
    NORMAL = auto()


class Observable(IntEnum):
    """An expression writes these in lower case, as in `lead.speed`."""

    SPEED = auto()
    LANE = auto()
    X = auto()
    GAP = auto()
    TTC = auto()
    VISIBLE = auto()
    PRESENT = auto()
    CHANGING_LANE = auto()
    BRAKED = auto()
    AUTOMATED = auto()


EGO_ONLY = (Observable.BRAKED, Observable.AUTOMATED)


class Effect(IntEnum):
    """What a script can do. Each takes the one value that its name implies, or those in its comment."""

    PLACE = auto()  # kind, x, lane, speed
    REMOVE = auto()  # none
    CHANGE_LANE = auto()  # lane, duration
    SET_CONTROL = auto()
    SET_DESIRED_SPEED = auto()
    SET_MAX_ACCELERATION = auto()
    SET_HEADWAY = auto()
    SET_MAX_BRAKING = auto()
    SET_DETECTABLE = auto()
    SET_BRAKE_LIGHTS = auto()
    SET_FLOW_SPEED = auto()
    SET_CRUISE_SPEED = auto()
    SET_AUTOMATION = auto()
    SET_SIDE_TASK = auto()
    SET_DURATION = auto()
    BEGIN_HAZARD = auto()  # duration
    REQUEST_TAKEOVER = auto()  # none
    LOG_EVENT = auto()  # its code
    END = auto()  # none


class BuiltIn(IntEnum):
    """The first of a script's values, which the engine keeps up to date."""

    TIME = 0
    DRIVER = 1
    TRIAL = 2


BUILT_IN = names_of(BuiltIn)


class Instruction(Record):
    code: Int32  # an `Opcode`
    operand: Int32
    slot: Int32
    arguments: Int32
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
