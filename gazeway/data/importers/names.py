"""The names of columns, units and gaze areas that are known without a mapping."""

import math
import re
import unicodedata
from functools import lru_cache

from gazeway.data.areas import GAZE_AREAS
from gazeway.data.schemas import COLUMNS, KEYS

TIMES = ("time", "start", "end", "duration", "event_start")
FRAMES = {"frame": "time", "start_frame": "start", "end_frame": "end"}
CHANNELS = tuple(name for name in COLUMNS["samples"] if name not in ("time", "area"))
LABELS = ("distracted", "awareness", "load", "side_task")
OUR_COLUMNS = (*KEYS, *TIMES, *FRAMES, "area", *CHANNELS, *LABELS)
UNKNOWN_AREA = "unknown"
IGNORED_AREA = "ignore"
MISSING = ("", "na", "n/a", "nan", "null", "none", "nil", "-", "\N{EN DASH}", "\N{EM DASH}", ".", "?", "#n/a", "<na>")

_COLUMN_ALIASES = {
    "driver": "driver id, participant, participant id, participant name, subject, subject id, subj, pid, ppid",
    "trial": "trial id, trial number, epoch, epoch id, event id, trip, trip id, drive, run, recording name, "
    "recording id, observation id",
    "time": "t, timestamp, dat time, sim time, elapsed time, recording timestamp, gaze timestamp, seconds",
    "start": "start time, begin, begin time, onset, glance start, from",
    "end": "end time, stop, stop time, offset, glance end, to",
    "duration": "glance duration, dur",
    "frame": "frame number, frame index",
    "start_frame": "first frame, begin frame, frame start",
    "end_frame": "last frame, stop frame, frame end",
    "area": "aoi, aoi name, roi, area of interest, gaze area, gaze zone, zone, region, location, glance location, "
    "gaze location, glance, glance target, gaze target, filtered gaze obj name",
    "gaze_confidence": "confidence, gaze quality",
    "steering": "steering angle, steering wheel angle",
    "lane_offset": "lane position",
    "speed": "velocity, vehicle speed",
    "distracted": "is distracted, distraction",
}
_AREA_ALIASES = {
    "front": "forward, road, forward road, forward roadway, road ahead, ahead, windscreen, windshield, "
    "road centre, road center",
    "front_left": "left forward, forward left, left front, left windshield, left windscreen",
    "front_right": "right forward, forward right, right front, right windshield, right windscreen",
    "rear_mirror": "rearview mirror, rearview, center mirror, centre mirror, interior mirror",
    "left_mirror": "left side mirror, left wing mirror, mirror left",
    "right_mirror": "right side mirror, right wing mirror, mirror right",
    "left_window": "left side window, window left",
    "right_window": "right side window, window right",
    "instruments": "instrument cluster, instrument panel, cluster, speedometer, dashboard, dash plane",
    "task": "phone, cell phone, mobile phone, smartphone, center stack, centre stack, center console, "
    "centre console, interior object, infotainment, radio, tablet",
    "other": "passenger",
    "eyes_closed": "closed eyes",
    UNKNOWN_AREA: "no video, missing, eyes not found",
}

_TIME = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3, "us": 1e-6, "ns": 1e-9}
_ANGLE = {"deg": 1, "degrees": 1, "°": 1, "rad": 180 / math.pi, "radians": 180 / math.pi}
_SPEED = {"m/s": 1, "mps": 1, "km/h": 1 / 3.6, "kmh": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704, "ft/s": 0.3048}
_ACCELERATION = {"m/s2": 1, "m/s^2": 1, "m/s²": 1, "g": 9.80665, "ft/s2": 0.3048}
_SHARE = {"fraction": 1, "percent": 0.01, "%": 0.01, "pct": 0.01}

# For each column that has a unit: what a value in each unit is multiplied by. Frames also need a frame rate.
UNITS: dict[str, dict[str, float]] = {
    **dict.fromkeys(TIMES, _TIME | {"min": 60, "frames": 1}),
    **dict.fromkeys(("gaze_yaw", "gaze_pitch", "head_yaw", "head_pitch", "steering"), _ANGLE),
    **dict.fromkeys(("acceleration", "lateral_acceleration"), _ACCELERATION),
    **dict.fromkeys(("throttle", "brake", "gaze_confidence"), _SHARE),
    "speed": _SPEED,
    "lane_offset": {"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048},
}
ALL_UNITS = {unit for units in UNITS.values() for unit in units}


def plain(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def split_unit(heading: str) -> tuple[str, str | None]:
    """The plain name and the unit of a heading such as `Start (s)`, `time [ms]` or `speed_kmh`."""
    heading = heading.strip().casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    if bracketed := re.fullmatch(r"(.+)[(\[]([^(\[]*)[)\]]", heading):
        return plain(bracketed[1]), bracketed[2].strip()
    suffixed = re.fullmatch(r"(.+)[_ .]([^_ .]+)", heading)
    if suffixed and suffixed[2] in ALL_UNITS:
        return plain(suffixed[1]), suffixed[2]
    return plain(heading), None


@lru_cache(maxsize=4096)
def known_column(heading: str) -> str | None:
    return _COLUMNS.get(plain(heading)) or _COLUMNS.get(split_unit(heading)[0])


def known_area(name: str) -> str | None:
    """Our name for an area. Smart Eye puts the name of a coordinate system before it."""
    return _AREAS.get(plain(name).removeprefix("localcs"))


def _by_alias(ours: tuple[str, ...], aliases: dict[str, str]) -> dict[str, str]:
    return {plain(alias): name for name in ours for alias in f"{name},{aliases.get(name, name)}".split(",")}


_COLUMNS = _by_alias(OUR_COLUMNS, _COLUMN_ALIASES)
_AREAS = _by_alias((*GAZE_AREAS, UNKNOWN_AREA), _AREA_ALIASES)
