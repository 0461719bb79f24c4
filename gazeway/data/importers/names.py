"""The names of columns and gaze areas that are known without a mapping."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from gazeway.data import sensors
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.importers.units import ALL_UNITS, TIMES
from gazeway.data.schemas import KEYS

FRAMES = {"frame": "time", "start_frame": "start", "end_frame": "end"}
MOMENTS = ("event_start", "brake_onset")  # times of which a trial has one
TIME_COLUMNS = {"time", "start", "frame", "start_frame"}  # a recording has one of these
GAZE_ANGLES = ("gaze_yaw", "gaze_pitch")
EYE_ANGLES = ("eye_yaw", "eye_pitch")
HEAD_ANGLES = ("head_yaw", "head_pitch")
GAZE_POINT = ("gaze_x", "gaze_y")
RADAR = ("gap", "gap_rate")
CHANNELS = (*(name for name in sensors.CHANNELS if name not in ("time", "area")), *EYE_ANGLES, *GAZE_POINT, *RADAR)
SIGNALS = tuple(name for name in CHANNELS if name not in ("gaze_confidence", "blink"))  # worth a file of their own
GAZE = frozenset({"area", *GAZE_ANGLES, *EYE_ANGLES, *GAZE_POINT})
LABELS = ("distracted", "awareness", "load", "side_task")
OUR_COLUMNS = (*KEYS, *TIMES, *FRAMES, "area", *CHANNELS, "gaze_valid", "eye_movement", "event", *LABELS)
NOT_AREAS = ("unknown", "ignore", "blink", "saccade", "same")  # what else a name in a column of areas may stand for
MISSING = (
    "",
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "nil",
    "-",
    "\N{EN DASH}",
    "\N{EM DASH}",
    ".",
    "?",
    "#n/a",
    "<na>",
    "#nv",
    "1.#qnan",
    "-1.#ind",
)

_COLUMN_ALIASES = {
    "driver": "driver id, participant, participant id, participant name, subject, subject id, subj, pid, ppid, "
    "participant number, participant no, participant nr, participant code, subject number, subject no, subject nr, "
    "subject name, subject code, driver name, driver number, person id, user id, respondent, proband, vp, vpn",
    "trial": "trial id, trial number, trial n, trial no, trial nr, trial num, trial index, epoch, epoch id, event id, "
    "trip, trip id, drive, run, recording name, recording id, observation id",
    "time": "t, timestamp, dat time, sim time, elapsed time, recording timestamp, gaze timestamp, seconds",
    "start": "start time, begin, begin time, onset, glance start, from",
    "end": "end time, stop, stop time, offset, glance end, to",
    "duration": "glance duration, dur",
    "frame": "frame number, frame index",
    "start_frame": "first frame, begin frame, frame start",
    "end_frame": "last frame, stop frame, frame end",
    "area": "aoi, aoi name, roi, area of interest, gaze area, gaze zone, zone, region, location, glance location, "
    "gaze location, glance, glance target, gaze target",
    "gaze_confidence": "confidence, gaze quality, tracking quality, tracking confidence",
    "gaze_valid": "valid, gaze is valid, is valid, validity, gaze validity",
    "gaze_x": "gaze point x",
    "gaze_y": "gaze point y",
    "eye_movement": "eye movement type, movement type, event type",
    "gap_rate": "range rate",
    "gap": "range",
    "steering": "steering angle, steering wheel angle, swa",
    "lane_offset": "lane position",
    "speed": "velocity, vehicle speed",
    "distracted": "is distracted, distraction",
}
_AREA_ALIASES = {
    "front": "forward, road, forward road, forward roadway, road ahead, ahead, windscreen, windshield, "
    "road centre, road center, on road",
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
    "other": "passenger, off road",
    "eyes_closed": "closed eyes",
    "unknown": "no video, missing, eyes not found",
}


@lru_cache(maxsize=16_384)
def plain(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=16_384)
def split_unit(heading: str) -> tuple[str, str | None]:
    """The plain name and the unit of a heading such as `Start (s)`, `time [ms]` or `speed_kmh`."""
    heading = heading.strip().casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    if bracketed := re.fullmatch(r"(.+)[(\[]([^(\[]*)[)\]]", heading):
        return plain(bracketed[1]), bracketed[2].strip()
    if pattern := re.fullmatch(r"(.+?)[_ -]+(hh:)?(mm:)?ss\.(ms|msec|f+|s+)", heading):  # seconds with decimals
        return plain(pattern[1]), "s"
    heading = re.sub(r"(?<=[_ .])(km|m|ft)[_.](h|s2?)$", r"\1/\2", heading.rstrip("_."))  # R and MATLAB respell (km/h)
    suffixed = re.fullmatch(r"(.+?)(?:[_ ]in)?[_ .]([^_ .]+)", heading)
    if suffixed and suffixed[2] in ALL_UNITS:
        return plain(suffixed[1]), suffixed[2]
    return plain(heading), None


def known_column(heading: str) -> str | None:
    return _COLUMNS.get(plain(heading)) or _COLUMNS.get(split_unit(heading)[0])


def known_area(name: str) -> str | None:
    """Our name for an area. Smart Eye puts the name of a coordinate system before it."""
    return _AREAS.get(spelling(name).removeprefix("localcs"))


def spelling(area: str) -> str:
    """What two spellings of one area share: `plain`, and the marks that may tell `HUD+` or `A1.1` from another."""
    marks = re.findall(r"[+!?*<>]|^-|(?<=\d)[.,-]\d+", area)
    return plain(area) + "".join(marks) or area


def listed(names: Iterable[object], most: int = 12) -> str:
    """Names for a message."""
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def _by_alias(ours: tuple[str, ...], aliases: dict[str, str]) -> dict[str, str]:
    return {plain(alias): name for name in ours for alias in f"{name},{aliases.get(name, name)}".split(",")}


_COLUMNS = _by_alias(
    tuple(name for name in OUR_COLUMNS if name != "event"),  # which is as often a fact
    _COLUMN_ALIASES,
)
_AREAS = _by_alias((*GAZE_AREAS, "unknown", "blink", "saccade"), _AREA_ALIASES)
