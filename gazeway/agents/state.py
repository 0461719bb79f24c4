"""All that a simulated driver is and knows at one moment. Times are seconds on the trial's clock."""

from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.random import Stream
from gazeway.core.records import Record


class SideTask(IntEnum):
    NONE = 0
    PHONE = 1
    COGNITIVE = 2


SIDE_TASKS = names_of(SideTask)
# A scenario may also name `typing`, which is the phone task without pauses.
SCENARIO_TASKS = (*SIDE_TASKS, "typing")
TYPING = SCENARIO_TASKS.index("typing")


class TakeoverStage(IntEnum):
    DRIVING = 0
    SUPERVISING = 1
    NOTICING = 2
    LOOKING = 3
    REACHING = 4
    ASSESSING = 5


STAGES = names_of(TakeoverStage)


class LaneChangePhase(IntEnum):
    KEEPING = 0
    CHECKING = 1
    WAITING = 2
    MOVING = 3


class Foot(IntEnum):
    ON_THROTTLE = 0
    LIFTING = 1
    CROSSING = 2
    ON_BRAKE = 3


class Traits(Record):
    """What a driver keeps from trial to trial; see `Parameters`."""

    engagement: float  # the driver's quantile among a gaze model's behaviours
    scan_width: float
    scan_height: float
    fixation_time: float
    blink_interval: float
    head_share: float
    check_habit: float
    looming_threshold: float
    max_braking: float
    headway: float
    haste: float
    lane_wander: float
    steering_noise: float
    accepted_ttc: float
    swerve_share: float
    slowness: float
    susceptibility: float
    trust: float
    comfortable_braking: float
    anticipation: float
    tolerance: float
    swerve_threshold: float
    absorption: float  # a factor on the glance that the phone task asks for
    occlusion_time: float
    road_time: float
    steering_gain: float
    clumsiness: float
    speed_wander: float
    learns: bool  # to look up sooner, where others stop listening to alerts


class Gaze(Record):
    """Where the driver means to look."""

    stream: Stream
    thinning_stream: Stream
    context: int  # the start of the source that runs
    person: int  # the recorded driver whose glances a replay uses
    interrupted: bool
    cursor: int  # the model's state, or the replayed glance
    due: float  # when the source next speaks
    drawn: int  # the area that it last named
    habit: int  # that area, unless load has thinned it out
    lost: bool  # the recording does not know where its driver looked
    road_from: float  # an alert or a hazard holds the eyes on the road
    road_until: float
    check_area: int  # a deliberate look, as into a mirror before a lane change; it comes before all else
    check_from: float
    check_until: float


class PhoneTask(Record):
    """The phone task of a driver who steers."""

    stream: Stream
    unbroken: bool  # it has no pauses
    sharing: bool  # an episode is under way
    pausing: bool  # between two episodes
    looking: bool  # at the phone
    due: float  # when the eyes next move to it or from it
    ends_at: float  # the episode ends with the glance that outlasts this


class Eyes(Record):
    """Angles are in degrees, left and up positive."""

    stream: Stream
    area: int  # where they are; it changes when a saccade lands
    goal: int  # where they are going
    yaw: float
    pitch: float
    head_yaw: float
    head_pitch: float
    pursuit: float  # degrees of yaw per second
    fixation_until: float
    unseeing: bool  # the driver looks, and takes nothing in
    from_yaw: float
    from_pitch: float
    to_yaw: float
    to_pitch: float
    progress: float  # of the saccade, 0 to 1; 1 between saccades
    saccade_rate: float  # 1/s
    peakedness: float  # the saccade's peak speed over its mean speed
    blink_from: float
    blink_until: float


class Perception(Record):
    stream: Stream
    watched: int  # the identity of the nearest visible object in the driver's path
    expansion: float  # its optical expansion so far, in thresholds
    noticed: bool  # its motion is seen
    looming: float  # 1/s, its inverse tau once noticed
    left_seen_at: float  # when the eyes were last on the mirror of that side
    right_seen_at: float


class Conflict(Record):
    """What the driver's beliefs imply for the path that they mean to take."""

    lead: int  # the slot of the nearest object in that path
    gap: float  # m to it; infinite if there is none
    blocked: bool  # the lead stands, or is too slow to follow
    required_deceleration: float  # m/s², to stay clear of everything
    time_to_collision: float  # s, to the lead, if both speeds held
    nudge: float  # m to the left of the lane's centre that clear what intrudes into it
    gives_room: bool  # something is close beside the path, so the driver aims for the nudge and does not wander
    alarming: bool
    followed_for: float  # s for which the driver has seen that something needs doing


class Braking(Record):
    stream: Stream
    evidence: float  # that more braking is needed
    deceleration: float  # m/s² that the driver has decided on; 0 while not braking
    desired: float  # m/s², the acceleration that the beliefs call for
    primed_until: float  # an urgent alert acts as a cue


class Limbs(Record):
    stream: Stream
    foot: Foot
    foot_due: float
    target_acceleration: float  # m/s² that the foot works towards
    throttle_goal: float  # 0 to 1
    brake_goal: float  # 0 to 1
    throttle: float  # 0 to 1
    brake: float  # 0 to 1
    throttle_error: float  # m/s², slowly changing
    speed_error: float  # the share by which the speed is misjudged
    speed_excess: float  # the share by which the speed that is kept exceeds the wanted one
    brake_error: float  # a share of the force, quickly changing
    hard: bool  # the brake is pressed hard
    wheel_goal: float  # degrees
    wheel: float  # degrees


class Steering(Record):
    stream: Stream
    lane: int  # the lane that the driver keeps or is moving to
    aim: float  # m, the lateral position steered for
    wander: float  # m from the lane's centre that feel good enough now
    neutral: float  # degrees of the wheel that seemed to hold the bend, when last seen
    preview: float  # s to the far point
    evidence: float  # accumulated need for a correction
    slip: float  # degrees by which the last correction missed, unknown to the driver
    hurry: float  # s of looking away that are still being made up for


class LaneChange(Record):
    stream: Stream
    phase: LaneChangePhase
    side: int  # 1 left, -1 right
    forced: bool  # the own lane is blocked
    evading: bool  # a swerve in an emergency, while braking
    second_look: int  # the area to check next, or UNKNOWN
    due: float  # when the next check, or the next thought of changing lane, comes
    give_up_at: float
    held_until: float  # by a monitor's warning


class Takeover(Record):
    stream: Stream
    stage: TakeoverStage
    due: float  # when noticing or assessing ends
    reach: float  # s that the whole reach takes this time
    reach_left: float  # s at the usual pace until the hands and feet are on the controls
    phone_left: float  # s at the usual pace until the phone is put down
    alarmed: bool  # by a threat, so the driver neither lingers nor minds the phone
    drift_evidence: float
    lateral_speed: float  # m/s, a step ago
    taken_at: float
    calm_since: float
    concerned_for: float  # s for which the driver had followed the conflict when the takeover began


class Alerts(Record):
    stream: Stream
    action: int  # the monitor's, in this step
    began: bool  # it sounds anew in this step
    has_cause: bool  # a hazard or a conflict is under way
    habituation: float  # 0 to 1
    heard_at: float
    heed: float  # the driver heeds the latest alert if this draw exceeds the habituation


class TrialKey(Record):
    """With a purpose, this opens a random stream."""

    seed: int
    driver: int
    trial: int


class Driver(Record):
    """Each mechanism has its own state and random stream, so a new draw in one shifts no other."""

    key: TrialKey
    traits: Traits
    gaze: Gaze
    task: PhoneTask
    eyes: Eyes
    perception: Perception
    conflict: Conflict
    braking: Braking
    limbs: Limbs
    steering: Steering
    lane_change: LaneChange
    takeover: Takeover
    alerts: Alerts
    side_task: int
    suspended_from: float  # the side task is put aside
    suspended_until: float
    load: float  # 0 to 1
    strain: float  # the load, times this driver's susceptibility
    form: float  # a slowly changing factor on the errors of steering and speed
    overtakes: bool


class Belief(Record):
    """What the driver believes about the object in one slot."""

    s: float  # m
    y: float  # m
    speed: float  # m/s
    acceleration: float  # m/s²
    lateral_speed: float  # m/s
    position_sd: float  # m
    speed_sd: float  # m/s
    identity: int  # of the object; the driver knows of it only while this matches
