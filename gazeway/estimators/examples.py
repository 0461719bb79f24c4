"""Labels, and the examples that estimators learn from and are scored on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazeway.core.errors import UserError, unknown
from gazeway.core.records import Array
from gazeway.core.time import SAMPLE_RATE
from gazeway.data.arrays import TrialArrays
from gazeway.data.dataset import Dataset
from gazeway.data.schemas import COLUMNS, KEYS
from gazeway.data.tables import Key, trial_spans
from gazeway.estimators.features import (
    GAZE_CHANNELS,
    GAZE_LOST,
    LONGEST_SAMPLE,
    LOST_LIMIT,
    ROUNDING,
    Features,
    measures_left_out,
    without_channels,
)

LABEL_TABLES = ("truth", "trials", "samples", "glances")  # in the order in which a label column is looked for
RATE_SAMPLES = 100  # from which a trial's sample rate is judged
_WORDS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0, "": np.nan}


class FeatureMatrix(np.ndarray[Any, Any]):
    """A matrix whose rows remember their person.

    `GridSearchCV` and `cross_val_score` hand an estimator rows without their groups, and its inner folds need them.
    """

    person: Array | None = None

    def __getitem__(self, key: Any) -> Any:
        picked = np.asarray(self)[key]
        rows = key[0] if isinstance(key, tuple) else key
        if self.person is None or np.shape(picked)[1:] != self.shape[1:] or rows is Ellipsis:
            return picked
        return _with_people(picked, self.person[rows])

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_people, (np.asarray(self), self.person)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def _with_people(features: Array, person: Array | None) -> FeatureMatrix:
    matrix = features.view(FeatureMatrix)
    matrix.person = person
    return matrix


@dataclass(frozen=True)
class Examples:
    """A row for each moment at which an estimator is trained or scored. Indexing picks rows."""

    features: Array  # [row, name]
    labels: Array
    driver: Array
    trial: Array
    time: Array  # s
    names: list[str]
    rate: float  # Hz, of the samples
    person: Array  # folds hold these out: see `gazeway.data.people`
    gazeless: Array | None = None  # the features once more, computed without the eye tracker
    causes: Array | None = None  # a code for what lies behind each label, where the estimator tells causes apart

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", _with_people(self.features, self.person))

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Array | slice) -> "Examples":
        return replace(self, **{name: getattr(self, name)[rows] for name in self._row_fields})

    @staticmethod
    def join(pieces: list["Examples"]) -> "Examples":
        names = pieces[0]._row_fields
        columns: Any = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in names}
        return replace(pieces[0], **columns, rate=float(np.median([piece.rate for piece in pieces])))

    @property
    def drive(self) -> Array:
        """A number for each pair of driver and trial."""
        return pd.MultiIndex.from_arrays([self.driver, self.trial]).factorize()[0]

    @property
    def left_out(self) -> list[str]:
        """The measures that could not be computed in any row."""
        return measures_left_out(self.names, np.isnan(np.asarray(self.features)).all(axis=0))

    def without_gaze(self) -> "Examples":
        """The same moments and labels with the `gazeless` features, which `Estimator.paired_examples` computes."""
        if self.gazeless is None:
            raise UserError("These examples have no features without gaze. Make them with paired_examples.")
        return replace(self, features=self.gazeless, gazeless=None)

    def shuffled(self, seed: int = 0) -> "Examples":
        """A control: each drive gets another's labels, stretched to its length and started at a random point."""
        random = np.random.default_rng(seed)
        drives = list(pd.Series(self.time).groupby(self.drive).indices.values())
        source = np.arange(len(self))
        for rows, other in zip(drives, random.permutation(len(drives)), strict=True):
            stretched = drives[other][np.arange(len(rows)) * len(drives[other]) // len(rows)]
            source[rows] = np.roll(stretched, random.integers(len(rows)))
        return replace(self, labels=self.labels[source], causes=None if self.causes is None else self.causes[source])

    @property
    def _row_fields(self) -> list[str]:
        names = ("features", "labels", "driver", "trial", "time", "person", "gazeless", "causes")
        return [name for name in names if getattr(self, name) is not None]


class _LabelColumn(NamedTuple):
    spans: dict[Key, tuple[int, int]]  # each trial's rows
    starts: Array | None  # s; none for a label of whole trials
    values: Array
    lifetime: float  # s for which a row holds, unless the next comes first


class Labels:
    """The label columns of one part of a dataset. Only targets are made from these, never features."""

    def __init__(self, part: Dataset) -> None:
        self.part = part
        self._columns: dict[str, _LabelColumn] = {}

    def has(self, column: str) -> bool:
        """Whether any table has this column."""
        return any(column in self.part.columns(table) for table in LABEL_TABLES)

    def at(self, column: str, key: Key, times: Array, words: Mapping[str, float] | None = None) -> Array:
        """The value of `column` in force at each of `times` in a trial, as a number; NaN where there is none.

        A sample's label does not reach across a hole in the recording. `words` gives the numbers for a column of
        names, where any other counts as none.
        """
        if column not in self._columns:
            self._columns[column] = self._read(column, words)
        spans, starts, values, lifetime = self._columns[column]
        rows = slice(*spans.get(key, (0, 0)))
        own = np.append(values[rows], np.nan)
        if starts is None:
            return np.full(len(times), own[0])
        latest = np.searchsorted(starts[rows], times + ROUNDING) - 1
        ages = times - np.append(starts[rows], np.nan)[latest]
        return np.where(ages <= lifetime, own[latest], np.nan)

    def _read(self, column: str, words: Mapping[str, float] | None) -> _LabelColumn:
        tables = [table for table in LABEL_TABLES if column in self.part.columns(table)]
        if not tables:
            known = {name for table in LABEL_TABLES for name in self.part.columns(table)}
            known -= {*KEYS, *COLUMNS["samples"], *COLUMNS["glances"], "duration", "clock_start"}
            if not known:
                raise UserError(f"The data has no label column {column!r}, nor any other. Add one, of 0 and 1.")
            raise UserError(f"{unknown('label column', column, sorted(known))} Name one with --label.")
        table = tables[0]
        clock = "start" if table == "glances" else "time"
        frame = self.part.read(table, [clock, column])
        starts = None if table == "trials" else frame[clock].to_numpy(float)
        values = _as_numbers(frame[column]) if words is None else frame[column].map(words).to_numpy(float)
        lifetime = LONGEST_SAMPLE if table == "samples" else np.inf
        return _LabelColumn(trial_spans(self.part.arrow(table, ())), starts, values, lifetime)


def checked_labels(y: ArrayLike | None, rows: int) -> Array:
    """scikit-learn's `y` as numbers, if it has a label for each of `rows`."""
    labels = np.asarray(y)
    if labels.shape[:1] != (rows,):
        raise UserError(f"X has {rows} rows, and y the shape {labels.shape}. Give a label for each row.")
    if labels.dtype.kind in "US" or np.isnan(labels := labels.astype(float)).any():
        raise UserError("y holds text or missing values. Write each label as 0 for no and 1 for yes.")
    return labels[:, 0] if labels.shape[1:] == (1,) else labels


def examples_of(
    trial: TrialArrays, person: str, features: Features, times: Array, labels: Array, paired: bool
) -> Examples:
    """One trial's examples, with the features as they stood at each of `times`; if `paired`, without gaze too."""
    ends, rows = features.of_trial(trial, times)
    gazeless = None
    if paired:
        _, gazeless = features.of_trial(replace(trial, samples=without_channels(trial.samples, GAZE_CHANNELS)), times)
        gazeless[:, GAZE_LOST] = LOST_LIMIT  # it would otherwise tell the time since the trial began
    driver = np.full(len(times), trial.driver)
    number = np.full(len(times), trial.trial)
    rate = 1 / (np.median(np.diff(trial.samples["time"][:RATE_SAMPLES])) or 1 / SAMPLE_RATE)
    people = np.full(len(times), person)
    return Examples(rows, labels, driver, number, ends, features.names, round(rate, 1), people, gazeless)[
        ~np.isnan(ends)
    ]


def _as_numbers(column: pd.Series) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    codes, texts = pd.factorize(column)
    try:
        numbers = [float(_WORDS.get(str(text).strip().lower(), text)) for text in texts]
    except ValueError as error:
        raise UserError(
            f"The label column {column.name!r} holds {[str(text) for text in texts[:5]]}. "
            "Write its values as 0 and 1, true and false, or yes and no."
        ) from error
    return np.append(numbers, np.nan)[codes]
