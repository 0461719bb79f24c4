"""The long table of measures: a row for each window and area."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import DECIMALS, ON_ROAD, WHOLES, AreaSet, iso_measures
from gazeway.analysis.metrics.measured_parts import GAZE_MEASURES, MeasuredPart
from gazeway.core.records import Array
from gazeway.data.schemas import KEYS

NOT_CONDITIONS = (*KEYS, "duration", "clock_start")


@dataclass(frozen=True)
class TableLayout:
    """What the table holds. It is settled first, so that every part has the same columns."""

    areas: AreaSet
    sample_measures: list[str]

    @property
    def window_measures(self) -> list[str]:
        """The measures that are the same in all rows of a window."""
        return [*(GAZE_MEASURES if self.areas.names else ()), *self.sample_measures]

    def rows(self, part: MeasuredPart) -> pd.DataFrame:
        """The rows of one part. A column of `trials` with the name of a measure gets `trial_` before it."""
        per_window = len(WHOLES) + len(self.areas.names) if self.areas.names else 1
        window = np.repeat(np.arange(len(part.windows)), per_window)
        labels, by_area = self._by_area(part) if self.areas.names else ({}, {})
        times = {name: part.windows[name].to_numpy()[window] for name in part.windows.columns.drop("row")}
        by_window = {name: part.by_window[name][window] for name in self.window_measures}
        numbers = {name: values.round(DECIMALS) for name, values in (times | by_area | by_window).items()}
        measured = pd.DataFrame(labels | numbers)

        conditions = part.trials.columns.difference(NOT_CONDITIONS, sort=False)
        names = {key: key for key in KEYS}
        for condition in conditions:
            name = condition
            while name in measured or (name != condition and name in conditions):
                name = f"trial_{name}"
            names[condition] = name
        trials = part.trials[list(names)].rename(columns=names).iloc[part.windows["row"].to_numpy()[window]]
        return pd.concat([trials.reset_index(drop=True), measured], axis=1)

    def _by_area(self, part: MeasuredPart) -> tuple[dict[str, Array], dict[str, Array]]:
        """The columns that name each row's area, and those that measure it. A window's wholes come first."""
        glances = part.glances
        names = self.areas.names
        labels = {
            "area": np.array([*WHOLES, *names], object),
            "level": np.array(["whole"] * len(WHOLES) + ["area"] * len(names), object),
            "road": np.array([*(np.arange(len(WHOLES)) == ON_ROAD), *self.areas.is_road.values()]),
        }
        wholes = iso_measures(glances.wholes, glances.known_time)
        areas = iso_measures(glances.areas, glances.known_time)
        found = {name: np.hstack([wholes[name], areas[name]]).ravel() for name in areas}
        transitions = np.where(glances.known_time[:, None, None] > 0, glances.areas.transitions, np.nan)
        blank = np.full((len(part.windows), len(WHOLES)), np.nan)
        for code, name in enumerate(names):
            found[f"to_{name}"] = np.hstack([blank, transitions[:, :, code]]).ravel()
        return {name: np.tile(values, len(part.windows)) for name, values in labels.items()}, found
