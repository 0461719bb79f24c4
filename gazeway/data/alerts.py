"""What a monitor can do."""

from enum import IntEnum

from gazeway.core.enums import names_of


class Alert(IntEnum):
    """A monitor's action. The codes are those of the environments and of `samples.alert`."""

    NOTHING = 0
    REMINDER = 1
    URGENT = 2
    LANE_CHANGE_WARNING = 3
    MINIMAL_RISK_STOP = 4
    EMERGENCY_BRAKING = 5


NO_ALERT = Alert.NOTHING
REMINDER = Alert.REMINDER
URGENT = Alert.URGENT
LANE_CHANGE_WARNING = Alert.LANE_CHANGE_WARNING
MINIMAL_RISK_STOP = Alert.MINIMAL_RISK_STOP
EMERGENCY_BRAKING = Alert.EMERGENCY_BRAKING
ALERTS = names_of(Alert)
