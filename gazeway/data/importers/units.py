"""The units in which a column may be written, and the values that it can have in ours."""

import math
import re

from gazeway.data.sensors import CHANNELS

TIMES = ("time", "start", "end", "duration", "event_start", "brake_onset")

_SECONDS = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3, "us": 1e-6, "ns": 1e-9}

# For each of our units: what a value in another is multiplied by.
_FACTORS: dict[str, dict[str, float]] = {
    "s": _SECONDS | {"min": 60, "days": 86_400, "frames": 1, "hhmmss": 1},  # the last two take more steps
    "degrees": {"deg": 1, "degrees": 1, "°": 1, "rad": 180 / math.pi, "radians": 180 / math.pi},
    "m": {"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048},
    "m/s": {"m/s": 1, "mps": 1, "km/h": 1 / 3.6, "kmh": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704, "ft/s": 0.3048},
    "m/s²": {"m/s2": 1, "m/s^2": 1, "m/s²": 1, "g": 9.80665, "ft/s2": 0.3048},
    "share": {"fraction": 1, "percent": 0.01, "%": 0.01, "pct": 0.01},
    "picture": {"px": 1, "pixels": 1, "fraction": 1},  # kept as written, and converted with the screen's geometry
}
_OUR_UNITS = {
    **{name: channel.unit for name, channel in CHANNELS.items() if channel.unit},
    **dict.fromkeys(TIMES, "s"),
    **dict.fromkeys(("eye_yaw", "eye_pitch"), "degrees"),
    **dict.fromkeys(("gaze_x", "gaze_y"), "picture"),
    "gap": "m",
    "gap_rate": "m/s",
}
UNITS = {name: _FACTORS[unit] for name, unit in _OUR_UNITS.items()}
ALL_UNITS = {unit for units in _FACTORS.values() for unit in units}

# A value beyond these is no measurement of a driver or a car, so the unit is another or the value is a code.
LIMITS = {
    **dict.fromkeys(("gaze_yaw", "eye_yaw", "head_yaw"), (-180, 180)),
    **dict.fromkeys(("gaze_pitch", "eye_pitch", "head_pitch"), (-100, 100)),
    **dict.fromkeys(("throttle", "brake", "gaze_confidence"), (-0.05, 1.01)),
    **dict.fromkeys(("acceleration", "lateral_acceleration"), (-200, 200)),
    "steering": (-1440, 1440),
    "lane_offset": (-30, 30),
    "speed": (-30, 120),
}


def factor(ours: str, unit: str) -> float | None:
    """What a value in `unit` is multiplied by; None if that is no unit of the column.

    A number before the unit scales it, as in `100ns` or `450deg`, and a minus reverses the sign.
    """
    parts = re.fullmatch(r"(-?)(\d+\.?\d*)? ?(.*)", unit, re.DOTALL)
    if not parts or parts[3] not in UNITS[ours] or float(parts[2] or 1) == 0:
        return None
    return float(parts[1] + (parts[2] or "1")) * UNITS[ours][parts[3]]


def our_unit(ours: str) -> str:
    return next(iter(UNITS[ours]))


def choices(ours: str) -> str:
    """A column's units, each in one spelling."""
    if _OUR_UNITS[ours] == "picture":
        return "px, fraction"
    first_spellings = {value: unit for unit, value in reversed(UNITS[ours].items())}
    units = ", ".join(unit for unit in UNITS[ours] if unit in first_spellings.values())
    return units + " or frames (with --frame-rate)" * (ours in TIMES)
