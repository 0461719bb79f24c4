"""What a glance is, after ISO 15007: gaze that stays within one area, with the transition that leads to it.

`update_glance` holds the definition. It takes one sample in the live loop, or one recorded interval for `find_glances`.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError, check_choice
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array, Record
from gazeway.data.areas import FRONT, OTHER, UNKNOWN
from gazeway.data.schemas import KEYS

if TYPE_CHECKING:
    from gazeway.data.dataset import Dataset

Transition: TypeAlias = Literal["next", "previous", "neither"]

ROUNDING = 1e-6  # s by which two times may differ and still be the same
BRIDGE = 0.5  # s
MIN_DURATION = 0.1  # s
_DECIMALS = 9  # of a second


@dataclass(frozen=True)
class GlanceDefinition:
    """How recorded gaze is divided into glances.

    Parameters
    ----------
    transition : {"next", "previous", "neither"}
        The glance that the move from one area to another belongs to. ISO 15007 gives it to the next.
        With "neither", a glance's length is its dwell time.
    bridge : float
        The longest time without an area, in s, that is taken for a blink, a saccade or a dropout. Within one area the
        glance carries on through it, and between two it is the transition. A longer one is lost data.
    min_duration : float
        The least time, in s, that gaze must stay elsewhere to begin a new glance. The default is the shortest
        fixation. A shorter look is noise in the glance that it interrupts, or part of the transition to the next.
    """

    transition: Transition = "next"
    bridge: float = BRIDGE
    min_duration: float = MIN_DURATION

    def __post_init__(self) -> None:
        check_choice("transition", self.transition, get_args(Transition))
        for name, seconds in (("bridge", self.bridge), ("min_duration", self.min_duration)):
            if not isinstance(seconds, Real) or not 0 <= seconds < math.inf:
                raise UserError(f"{name} must be a number of seconds, 0 or more; not {seconds!r}.")

    def __str__(self) -> str:
        owner = "neither glance" if self.transition == "neither" else f"the {self.transition} glance"
        return (
            f"A glance lasts at least {self.min_duration:g} s and carries on through gaps of up to {self.bridge:g} s. "
            f"The transition between two areas belongs to {owner}."
        )


ISO_15007 = GlanceDefinition()


class Glance(Record):
    """The glance under way. It starts as zeros."""

    known: bool  # false at the start, and once gaze is lost
    area: int
    length: float  # s since it began
    transition: float  # s of that before gaze arrived in the area
    follows: bool  # whether it follows another glance, and not lost gaze
    began: bool  # in the last update
    lost: float  # s since gaze was last in any area
    elsewhere: float  # s in other areas, less the time since spent back in this one
    since_leaving: float  # s since `elsewhere` was last 0 with gaze in this area
    candidate: int  # the last of those other areas
    since_arriving: float  # s since gaze came to it


@kernel
def update_glance(glance: Glance, area: int, duration: float, bridge: float, min_duration: float) -> None:
    """Take `duration` seconds of gaze in `area`, which may be UNKNOWN. The limits are those of `GlanceDefinition`.

    Time elsewhere counts towards a new glance and time back counts against it, so where gaze flickers across the edge
    of an area, the side that has most of it wins.
    """
    glance.began = False
    if not glance.known and glance.elsewhere == 0:
        glance.since_leaving = 0.0  # no transition leads out of lost gaze
    glance.length += duration
    glance.since_leaving += duration
    glance.since_arriving += duration

    if area == UNKNOWN:
        glance.lost += duration
        if glance.lost > bridge:
            end_glance(glance)
        return

    glance.lost = 0.0
    if glance.known and area == glance.area:
        glance.elsewhere -= duration
        if glance.elsewhere < ROUNDING:
            glance.elsewhere = 0.0
            glance.since_leaving = 0.0
        return

    if glance.elsewhere == 0 or area != glance.candidate:
        glance.candidate = area
        glance.since_arriving = duration
    glance.elsewhere += duration
    if glance.elsewhere >= min_duration:
        _begin_glance(glance)


@kernel
def _begin_glance(glance: Glance) -> None:
    glance.began = True
    glance.follows = glance.known
    glance.known = True
    glance.area = glance.candidate
    glance.length = glance.since_leaving
    glance.transition = glance.since_leaving - glance.since_arriving if glance.follows else 0.0
    glance.elsewhere = 0.0
    glance.since_leaving = 0.0


@kernel
def end_glance(glance: Glance) -> None:
    """Gaze is lost, or the recording has a hole."""
    glance.known = False
    glance.elsewhere = 0.0


@kernel
def glance_area(glance: Glance) -> int:
    """The area of the glance under way, or UNKNOWN."""
    return glance.area if glance.known else UNKNOWN


class LookAway(Record):
    """The timer of a live rule: glances with just two areas, the road and away from it. It starts as zeros."""

    glance: Glance
    away: float  # s since the last glance at the road, less any looks at it that were too short to be one
    back: float  # s since gaze arrived on the road; 0 while away


@kernel
def update_look_away(look: LookAway, is_away: bool, is_lost: bool, duration: float, min_duration: float) -> float:
    """Take `duration` seconds of gaze, and return by how much the time away grew.

    A loss too long to bridge counts as away, from its start, so that covering the camera does not silence a rule.
    """
    glance = look.glance
    was_on_road = glance_area(glance) == FRONT
    area = UNKNOWN if is_lost else (OTHER.value if is_away else FRONT.value)
    update_glance(glance, area, duration, BRIDGE + ROUNDING, min_duration - ROUNDING)
    if glance_area(glance) == FRONT:
        look.away = 0.0
        look.back = glance.length - glance.transition - glance.since_leaving
        return 0.0
    if was_on_road:
        added = glance.length if glance.known else glance.since_leaving
    else:
        added = 0.0 if area == FRONT else duration
    look.away += added
    look.back = 0.0
    return added


def find_glances(intervals: pd.DataFrame, definition: GlanceDefinition = ISO_15007) -> pd.DataFrame:
    """Divide recorded gaze into glances.

    Parameters
    ----------
    intervals : DataFrame
        A `glances` table as recorded: fixations, runs of samples or coded glances, with `driver`, `trial`, `start`,
        `end` and `area`. Where it has `own_area`, that tells the areas apart too.
    definition : GlanceDefinition

    Returns
    -------
    DataFrame
        The same columns, with a row for each glance and, with a missing area, for each stretch of lost data.
        A trial's rows are in order and leave no gap, other than transitions that belong to neither glance.

    Examples
    --------
    >>> import pandas as pd
    >>> fixations = pd.DataFrame({"start": [0, 1.1, 2.1], "end": [1, 2, 3], "area": ["front", "front", "task"]})
    >>> gazeway.find_glances(fixations.assign(driver="ana", trial=1))[["start", "end", "area"]]
       start  end   area
    0    0.0  2.0  front
    1    2.0  3.0   task
    """
    labels = [name for name in ("area", "own_area") if name in intervals]
    trial = intervals.groupby(list(KEYS), sort=False, observed=True).ngroup().to_numpy()
    order = np.lexsort((intervals["start"].to_numpy(float), trial))
    intervals = intervals[[*KEYS, "start", "end", *labels]].iloc[order]
    area = intervals.groupby(labels, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    found = _divide(
        np.flatnonzero(np.diff(trial[order], prepend=-1, append=-1)),
        np.array(intervals["start"], float),
        np.array(intervals["end"], float),
        np.where(intervals["area"].isna(), UNKNOWN, area),
        definition.bridge + ROUNDING,
        definition.min_duration - ROUNDING,
        Glance.zeros(trial.max(initial=-1) + 1),
        _Found.zeros(2 * len(intervals)),
    )
    start = found["start"].copy()
    end = found["end"].copy()
    if definition.transition != "next":
        start += found["transition"]
    if definition.transition == "previous":
        end[:-1] += found["transition"][1:]
    glances = intervals.iloc[found["source"]].reset_index(drop=True)
    glances["start"] = start.round(_DECIMALS)
    glances["end"] = end.round(_DECIMALS)
    for name in labels:
        glances[name] = glances[name].where(found["known"])
    return glances


def glances_before_event(data: "Dataset", definition: GlanceDefinition = ISO_15007) -> pd.DataFrame:
    """The glances up to each trial's `event_start`, where it has one: what follows is a reaction to that conflict."""
    glances = find_glances(data.read("glances"), definition)
    trials = data.read("trials", ["event_start"])
    if "event_start" not in trials:
        return glances
    limit = glances[list(KEYS)].merge(trials, how="left", on=list(KEYS))["event_start"].to_numpy(float)
    glances["end"] = np.fmin(glances["end"], limit)
    return glances[glances["end"] > glances["start"]].reset_index(drop=True)


class _Found(Record):
    """A glance, or a stretch of lost data."""

    source: int  # an interval of the same trial and, for a glance, of the same area
    known: bool
    start: float  # s
    end: float  # s
    transition: float  # s


@entry
def _divide(
    edges: Array, start: Array, end: Array, area: Array, bridge: float, min_duration: float, states: Array, found: Array
) -> Array:
    """Run `update_glance` over each trial, whose intervals are those from `edges[trial]` to `edges[trial + 1]`."""
    count = 0
    for trial in range(len(edges) - 1):
        glance = states[trial]
        first = edges[trial]
        now = start[first]
        covered = now  # the end of the rows so far
        for index in range(first, edges[trial + 1]):
            if start[index] > now + ROUNDING:
                update_glance(glance, UNKNOWN, start[index] - now, bridge, min_duration)
                now = start[index]
            if end[index] <= now:
                continue
            update_glance(glance, area[index], end[index] - now, bridge, min_duration)
            now = end[index]
            if glance.began:
                began = now - glance.length
                if began > covered + ROUNDING:
                    count = _add_row(found, count, first, False, covered, began, 0.0)
                    covered = began
                count = _add_row(found, count, index, True, covered, now, glance.transition)
            if glance.known and glance.since_leaving == 0:
                found[count - 1].end = now
                covered = now
        if glance.known and glance.elsewhere > 0:  # the trial ended in a look too short to count
            covered = now - glance.lost
            found[count - 1].end = covered
        if now > covered + ROUNDING:
            count = _add_row(found, count, first, False, covered, now, 0.0)
    return found[:count]


@kernel
def _add_row(found: Array, count: int, source: int, known: bool, start: float, end: float, transition: float) -> int:
    row = found[count]
    row.source = source
    row.known = known
    row.start = start
    row.end = end
    row.transition = transition
    return count + 1
