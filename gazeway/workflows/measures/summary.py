"""What is kept of a study while its table is written: totals for each area, and each person's means."""

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import WHOLES, GlanceSummary, PooledGlances
from gazeway.analysis.metrics.measured_parts import MeasuredPart
from gazeway.core.results import Result
from gazeway.data.people import people_of_trials
from gazeway.workflows.measures.conditions import SINCE_EVENT, Contrast, PersonMeans, compared_measures, contrasts
from gazeway.workflows.measures.table import TableLayout

FIGURES = ("areas", "conditions")
CUT_AT_EDGES = "A glance that crosses the edge of a window is cut there, and counts in each window that it reaches."


class AreaSummary(GlanceSummary):
    """The glances to one area, or on or off the road as a whole, pooled over all windows."""

    area: str  # its name, or `on_road` or `off_road`
    level: str  # "whole" or "area"


class MeasuresSummary(Result):
    """What `gazeway measures --json` prints."""

    rows: int  # of the table
    people: int  # who were measured
    trials: int  # that were measured
    trials_left_out: int  # without the event, shorter than the window, or with nothing recorded
    windows: int  # spans of time that were measured; a whole trial is one
    glance: dict[str, str | float]  # the definition
    lost_share: float  # of the time measured; NaN without gaze areas
    areas: list[AreaSummary]  # the glances to each area, over all trials
    left_out: list[str]  # eye and driving measures that the data do not allow
    notes: list[str]  # on gaze that is relative to the head
    conditions: list[str]  # the columns whose levels were compared
    comparisons: list[Contrast]  # for each condition, level and measure
    table: str  # the path of the CSV file
    report: str  # the path of the report
    figures: list[str]  # the paths of the SVG files


class StudyTotals:
    """Takes each measured part in turn. Its size grows with the people, and not with their trials."""

    def __init__(self, layout: TableLayout, conditions: list[str], reference: str | None) -> None:
        self.layout = layout
        self.means = {condition: PersonMeans(reference) for condition in conditions}
        self.trials = 0
        self.windows = 0
        self.given: set[str] = set()  # the measures that any window has
        self.notes: list[str] = []
        self._people: set[str] = set()
        self._time = 0.0
        self._wholes = PooledGlances(len(WHOLES))
        self._areas = PooledGlances(len(layout.areas.names))

    def add(self, part: MeasuredPart, rows: pd.DataFrame) -> None:
        windows = part.windows
        people = people_of_trials(part.trials).to_numpy()[windows["row"]]
        self.trials += windows["row"].nunique()
        self.windows += len(windows)
        self.given |= {name for name, values in part.by_window.items() if np.isfinite(values).any()}
        self.notes = part.notes
        self._people.update(people)
        self._time += (windows["end"] - windows["start"]).sum()
        self._wholes.add(part.glances.wholes, part.glances.known_time)
        self._areas.add(part.glances.areas, part.glances.known_time)
        compared = compared_measures(rows, len(windows), self.layout.window_measures)
        for condition, means in self.means.items():
            is_of_window = condition == SINCE_EVENT and condition in windows
            levels = windows[condition] if is_of_window else part.trials[condition].iloc[windows["row"]]
            means.add(compared, people, levels.to_numpy(object))

    @property
    def people(self) -> int:
        return len(self._people)

    @property
    def lost_share(self) -> float:
        has_gaze = self.layout.areas.names and self._time
        return round(max(1 - self._areas.known_time / self._time, 0.0), 9) if has_gaze else np.nan

    def areas(self) -> list[AreaSummary]:
        if not self.layout.areas.names:
            return []
        levels = (("whole", WHOLES, self._wholes), ("area", self.layout.areas.names, self._areas))
        return [
            AreaSummary(area=name, level=level, **pooled.summary(code))
            for level, names, pooled in levels
            for code, name in enumerate(names)
        ]

    def contrasts(self) -> list[Contrast]:
        return [contrast for condition, means in self.means.items() for contrast in contrasts(condition, means)]
