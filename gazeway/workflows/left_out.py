"""Why an estimator could not compute some of its measures, in words."""

from collections.abc import Sequence

# By a measure's name, what it needs besides its channel.
_FAST_GAZE = "Fixations and blinks need 17 Hz."
_FAST_STEERING = "Steering error and reversals need 4 Hz."
_LANE_KEEPING = "Steering and lane keeping are measured only while the driver steers within a lane, above 5 m/s."
_SPEED_KEEPING = "Speed is measured only while the driver keeps it nearly steady, above 5 m/s and without automation."
_CONDITIONS = {
    "fixation_rate": _FAST_GAZE,
    "blink_rate": _FAST_GAZE,
    "reversal_rate": _FAST_STEERING,
    "steering_rate": _LANE_KEEPING,
    "lane_spread": _LANE_KEEPING,
    "speed_drift": _SPEED_KEEPING,
}


def left_out_in_words(measures: Sequence[str]) -> str:
    """The names, and the conditions that some of them have."""
    conditions = dict.fromkeys(_CONDITIONS[name] for name in measures if name in _CONDITIONS)
    reason = "for want of a channel, or of moments at which they apply"
    return " ".join([f"Left out, {reason}: {', '.join(measures)}.", *conditions])
