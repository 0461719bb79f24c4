"""The instructions that a scenario compiles to. The engine runs them on a small stack, so a scenario is only data."""

from enum import IntEnum, auto
from typing import NamedTuple

from gazeway.core.enums import names_of
from gazeway.core.records import Array, Int32, Record

MAX_NESTING = 20  # of an expression
MAX_CHOICES = 20
DELAY_BITS = 32  # steps of a delayed condition that one stored value holds


class Opcode(IntEnum):
    STOP = auto()
    CONSTANT = auto()  # push `number`
    LOAD = auto()  # push the value at `operand`
    STORE = auto()  # pop into the value at `operand`
    JUMP = auto()  # to `operand`
    JUMP_UNLESS = auto()  # the popped value is true
    CHECK = auto()  # fail with message `operand` unless the top lies from `number` to `limit`
    OBSERVE = auto()  # push the `Observable` in `operand`, of `slot`, `number` seconds ahead
    DELAY = auto()  # replace the top by its truth `arguments` steps ago, which is kept in the values from `operand`
    APPLY = auto()  # pop `arguments` values and give them to the `Effect` in `operand`, on `slot`
    CHOOSE = auto()  # keep one of the top `arguments` values
    UNARY = auto()  # replace the top by the `Unary` in `operand` of it
    BINARY = auto()  # replace the top two by the `Binary` in `operand` of them


class Unary(IntEnum):
    FLOOR = auto()
    ABS = auto()
    SQRT = auto()
    SHUFFLED = auto()
    EXPONENTIAL = auto()
    ROOM = auto()  # around `slot`, in this lane
    COLLIDES_WITHIN = auto()  # the ego with `slot`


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
    LOGNORMAL = auto()


class Observable(IntEnum):
    """An expression writes these in lower case, as in `lead.speed`."""

    SPEED = auto()
    LANE = auto()
    X = auto()
    Y = auto()
    OFFSET = auto()
    DISTANCE = auto()
    ACCELERATION = auto()
    LATERAL_SPEED = auto()
    GAP = auto()
    TTC = auto()
    VISIBLE = auto()
    PRESENT = auto()
    CHANGING_LANE = auto()
    CHANGING_SPEED = auto()
    IN_HAZARD = auto()
    BRAKED = auto()
    AUTOMATED = auto()
    SELF_STEERING = auto()
    GAZE_AREA = auto()
    EYES_ON_ROAD = auto()
    TIME_AWAY = auto()


EGO_ONLY = (
    Observable.IN_HAZARD,
    Observable.BRAKED,
    Observable.AUTOMATED,
    Observable.SELF_STEERING,
    Observable.GAZE_AREA,
    Observable.EYES_ON_ROAD,
    Observable.TIME_AWAY,
)


class Effect(IntEnum):
    """What a script can do. Each takes the one value that its name implies, or those in its comment."""

    PLACE = auto()  # see Placing
    REMOVE = auto()  # none
    MOVE_SIDEWAYS = auto()  # see Moving
    JUMP = auto()  # see Jumping
    CHANGE_SPEED = auto()  # see SpeedChange
    SET_CONTROL = auto()
    SET_DESIRED_SPEED = auto()
    SET_MAX_ACCELERATION = auto()
    SET_HEADWAY = auto()
    SET_MAX_BRAKING = auto()
    SET_REACTION_TIME = auto()
    SET_DETECTABLE = auto()
    SET_VISIBLE_WITHIN = auto()
    SET_BRAKE_LIGHTS = auto()
    SET_FLOW_SPEED = auto()
    SET_CRUISE_SPEED = auto()
    SET_AUTOMATION = auto()
    KEEP_OFFSET = auto()
    SET_SIDE_TASK = auto()
    SET_DURATION = auto()
    BEGIN_HAZARD = auto()  # duration
    REQUEST_TAKEOVER = auto()  # none
    DRIFT = auto()  # time to the line, side
    GLANCE = auto()  # area, duration
    LOG_EVENT = auto()  # its code
    END = auto()  # none


class Placing(IntEnum):
    """Where each value of `Effect.PLACE` stands."""

    KIND = 0
    LENGTH = 1
    WIDTH = 2
    DISTANCE = 3
    BETWEEN_BUMPERS = 4  # otherwise the distance is between centres
    LANE = 5
    OFFSET = 6
    SPEED = 7
    MAY_OVERLAP = 8


class Moving(IntEnum):
    """Where each value of `Effect.MOVE_SIDEWAYS` stands."""

    LANE = 0  # NaN keeps it
    OFFSET = 1
    PACE = 2
    AMOUNT = 3  # of what the pace names
    SHAPE = 4
    ALONG_PATH = 5
    INDICATES = 6


class Pace(IntEnum):
    """The key that says how fast a sideways motion is."""

    DURATION = auto()
    DISTANCE = auto()
    LATERAL_SPEED = auto()
    LATERAL_ACCELERATION = auto()


class Jumping(IntEnum):
    """Where each value of `Effect.JUMP` stands. NaN leaves that part as it is."""

    X = 0
    LANE = 1
    OFFSET = 2


class SpeedChange(IntEnum):
    """Where each value of `Effect.CHANGE_SPEED` stands."""

    SPEED = 0
    DURATION = 1
    RATE = 2  # NaN sets no limit
    SHAPE = 3


class Side(IntEnum):
    LEFT = 0
    RIGHT = 1


SIDES = names_of(Side)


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
