"""The moments of a trial that matter: for a still, and for a clip."""

import numpy as np

from gazeway.core.time import STEP
from gazeway.data.areas import ROAD, UNKNOWN
from gazeway.viewer.playback.frames import Frame, Playback
from gazeway.viewer.playback.spans import Span, whole_of
from gazeway.viewer.playback.threats import find_threat

CONFLICT_TTC = 6.0  # s to collision under which a trial has a conflict
CLIP_BEFORE = 8.0  # s before the critical moment
CLIP_AFTER = 3.0  # s after it
_INTO_HAZARD = 1.0  # s after a hazard's start, by which it shows
_ASSUMED_HAZARD = 2.0  # s before the critical moment, in a trial that marks no hazard
_BEFORE_CRITICAL = 1.0  # s, for a still with no cause to show
_WITHIN_GLANCE = 0.01  # s before a glance's end
_SACCADE_STEPS = 2  # area and belief change only when a saccade lands, so the steps before show the eyes in flight
_NOT_AWAY = (*ROAD, UNKNOWN)


def critical_moment(playback: Playback) -> float:
    """The first that the trial has of: a collision, a conflict, a departure, a hazard, a look away."""
    if playback.crash_time <= playback.end:
        return playback.crash_time
    if (ttc := playback.channels.get("ttc")) and np.nanmin(ttc.values) < CONFLICT_TTC:
        return float(ttc.time[np.nanargmin(ttc.values)])
    for departure in ("departed_road", "departed_lane"):
        if times := [time for time, kind in playback.events if kind == departure]:
            return min(max(times[0], playback.start), playback.end)
    if hazards := [time for time, kind in playback.events if kind in ("hazard", "event_start")]:
        return min(max(hazards[-1] + _INTO_HAZARD, playback.start), playback.end)
    if (area := playback.channels.get("area")) and (away := np.flatnonzero(~np.isin(area.values[:-1], _NOT_AWAY))).size:
        ends = area.time[away + 1]
        durations = ends - playback.channels["road_seen_at"].values[away]
        return float(ends[np.argmax(durations)]) - _WITHIN_GLANCE
    return (playback.start + playback.end) / 2


def still_moment(playback: Playback) -> float:
    """The hazard's last moment with the threat still unseen, or else with the eyes off the road."""
    critical = critical_moment(playback)
    hazards = [time for time, kind in playback.events if kind == "hazard" and time < critical]
    earliest = max(max(hazards, default=critical - _ASSUMED_HAZARD), critical - CLIP_BEFORE, playback.start)
    latest_first = [playback.frame(time) for time in np.arange(critical, earliest, -STEP).tolist()]
    if unseen := [frame.time for frame in latest_first if _threat_is_unseen(playback, frame)]:
        return unseen[_SACCADE_STEPS if len(unseen) > _SACCADE_STEPS else 0]
    for frame, later in zip(latest_first[_SACCADE_STEPS:], latest_first, strict=False):
        if frame.area == later.area and frame.area not in _NOT_AWAY:
            return frame.time
    return max(critical - _BEFORE_CRITICAL, playback.start)


def _threat_is_unseen(playback: Playback, frame: Frame) -> bool:
    threat = find_threat(frame, playback.road.lane_width)
    return playback.has_beliefs and threat is not None and not threat.road_user.known


def clip_of(playbacks: list[Playback]) -> Span:
    """The seconds around the first playback's critical moment."""
    critical = critical_moment(playbacks[0])
    return max(critical - CLIP_BEFORE, playbacks[0].start), min(critical + CLIP_AFTER, whole_of(playbacks)[1])
