"""Scan paths: the gaze area at each step of a fixed rate."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError, unknown
from gazeway.core.kernel import entry
from gazeway.core.memory import check_memory
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.glances import ISO_15007, GlanceDefinition, glances_before_event
from gazeway.data.schemas import KEYS

MISSING = -1
MAX_RATE = 1000  # Hz
_TIE = 1e-6  # steps by which two times may differ and still be equal
REACTION_STARTS = ("event_start", "hazard_time")  # columns of `trials`; gaze after them is no longer habit


@dataclass(frozen=True, eq=False)
class ScanPaths:
    """Sequences of any lengths, stored end to end. Path i is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: Array  # places in `alphabet`, or MISSING
    offsets: Array
    alphabet: tuple[Hashable, ...]
    declared: bool = True  # false if the alphabet is merely the labels that happened to occur

    @classmethod
    def from_labels(
        cls, sequences: "Iterable[Iterable[Hashable]] | ScanPaths", alphabet: Sequence[Hashable] | None = None
    ) -> "ScanPaths":
        """Paths from lists of labels.

        Parameters
        ----------
        sequences
            A list of labels for each path, with None or NaN for a missing sample.
        alphabet
            By default the labels that occur, sorted.

        Returns
        -------
        ScanPaths
            The same, if `sequences` already is one.
        """
        if isinstance(sequences, ScanPaths):
            return sequences
        rows = sequences.to_numpy() if isinstance(sequences, pd.DataFrame) else sequences
        paths = [row.tolist() if isinstance(row, np.ndarray) else list(row) for row in rows]
        codes, found = pd.factorize(np.fromiter((label for path in paths for label in path), object))
        names = sorted(found, key=lambda label: (isinstance(label, str), label)) if alphabet is None else list(alphabet)
        for label in found:
            if label not in names:
                raise unknown("label", label, [str(name) for name in names])
        places = np.array([*map(names.index, found), MISSING], np.int16)
        return cls(places[codes], _offsets([len(path) for path in paths]), tuple(names), alphabet is not None)

    @classmethod
    def join(cls, parts: Sequence["ScanPaths"]) -> "ScanPaths":
        """One collection from several with the same alphabet."""
        if any(part.alphabet != parts[0].alphabet for part in parts):
            raise UserError("The paths have different alphabets. Give each the same one.")
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(
            np.concatenate([part.codes for part in parts]), _offsets(lengths), parts[0].alphabet, parts[0].declared
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def labels(self) -> list[list[Hashable]]:
        names = np.array([*self.alphabet, None], object)[self.codes]
        return [names[start:end].tolist() for start, end in pairwise(self.offsets)]

    def padded(self, fill: int, width: int | None = None) -> Array:
        """[paths, steps], with `fill` past each path's end."""
        lengths = self.lengths
        table = np.full((len(self), lengths.max(initial=0) if width is None else width), fill, np.int16)
        table[np.arange(table.shape[1]) < lengths[:, None]] = self.codes
        return table

    def counts(self) -> Array:
        """[paths, alphabet]: the steps spent on each symbol."""
        totals = np.zeros((len(self), len(self.alphabet) + 1), np.int64)
        _count_symbols(self.codes, self.offsets, totals)
        return totals[:, :MISSING]

    def take(self, chosen: Array) -> "ScanPaths":
        """The paths picked by an array of indices or a mask."""
        return self.cut(self.offsets[:-1][chosen], self.lengths[chosen])

    def cut(self, starts: Array, lengths: Array, stride: int = 1) -> "ScanPaths":
        """New paths of `lengths` steps that begin at `starts` in `codes`."""
        offsets = _offsets(lengths)
        return replace(self, codes=_gather(self.codes, np.ascontiguousarray(starts), offsets, stride), offsets=offsets)

    def thinned(self, stride: int) -> "ScanPaths":
        """Every `stride`-th step."""
        return self.cut(self.offsets[:-1], (self.lengths + stride - 1) // stride, stride)

    def windows(self, steps: int, shortest: int | None = None) -> tuple["ScanPaths", Array]:
        """Consecutive windows, and the path that each comes from. A path's rest is kept if it has `shortest` steps."""
        count = (self.lengths + steps - (shortest or steps)) // steps
        source = np.repeat(np.arange(len(self)), count)
        starts = self.offsets[source] + steps * (np.arange(len(source)) - _offsets(count)[source])
        return self.cut(starts, np.minimum(steps, self.offsets[source + 1] - starts)), source

    def recoded(self, names: Sequence[Hashable], alphabet: Sequence[Hashable]) -> "ScanPaths":
        """In another alphabet: symbol i becomes `names[i]`, or missing if that is not in `alphabet`."""
        places = [alphabet.index(name) if name in alphabet else MISSING for name in names]
        return ScanPaths(np.array([*places, MISSING], np.int16)[self.codes], self.offsets, tuple(alphabet))


def scan_paths(
    glances: pd.DataFrame, rate: float = 4.0, areas: Sequence[str] = GAZE_AREAS
) -> tuple[ScanPaths, pd.DataFrame]:
    """One scan path for each trial of a glances table.

    A step takes the area that holds most of its time, and is missing where lost gaze and gaps hold more. The table is
    taken as it is: pass fixations or noisy samples through `gazeway.find_glances` first.

    Parameters
    ----------
    glances
        With `driver`, `trial`, `start`, `end` and `area`.
    rate
        Steps a second.
    areas
        The alphabet.

    Returns
    -------
    paths : ScanPaths
    keys : DataFrame
        The `driver`, `trial` and `start` time of each path.
    """
    if not 0 < rate <= MAX_RATE:
        raise UserError(f"The rate must be above 0 Hz and at most {MAX_RATE:,} Hz, not {rate:g}.")
    trial = glances.groupby(list(KEYS), sort=False, observed=True).ngroup().to_numpy()
    order = np.lexsort((glances["start"].to_numpy(), trial))
    start = glances["start"].to_numpy(float)[order]
    end = glances["end"].to_numpy(float)[order]
    found, names = pd.factorize(glances["area"])
    for name in set(names) - set(areas):
        raise unknown("gaze area", name, areas)
    area = np.array([*map(list(areas).index, names), MISSING], np.int16)[found[order]]

    trial = trial[order]
    first = np.flatnonzero(np.diff(trial, prepend=-1))
    origin = start[first][trial]
    begin = (start - origin) * rate
    finish = (end - origin) * rate
    offsets = _offsets(np.floor(np.maximum.reduceat(finish, first) + 0.5))
    check_memory(f"{offsets[-1]:,} steps at a rate of {rate:g} Hz", 8 * offsets[-1], "Give a lower rate.")
    codes = _majority(begin, finish, area, np.append(first, len(area)), offsets, len(areas))
    keys = glances.iloc[order[first]][[*KEYS, "start"]].reset_index(drop=True)
    return ScanPaths(codes, offsets, tuple(areas)), keys


def habitual_glances(data: Dataset, definition: GlanceDefinition = ISO_15007) -> Iterator[pd.DataFrame]:
    """The glances of each part, up to each trial's `event_start` or `hazard_time`: what follows is a reaction."""
    for part in data.parts(["glances"]):
        trials = part.trials.assign(event_start=part.trials.reindex(columns=list(REACTION_STARTS)).min(axis=1))
        glances = glances_before_event(Dataset({"trials": trials, "glances": part.arrow("glances")}), definition)
        if len(glances):
            yield glances


def habitual_paths(
    data: Dataset, rate: float, definition: GlanceDefinition = ISO_15007
) -> tuple[ScanPaths, pd.DataFrame]:
    """The scan paths of `habitual_glances`, and their keys as from `scan_paths`."""
    found = [scan_paths(glances, rate) for glances in habitual_glances(data, definition)]
    if not found:
        raise UserError("The data holds no glances. Import it with --column area=NAME, or --seat for gaze angles.")
    return ScanPaths.join([paths for paths, _ in found]), pd.concat([keys for _, keys in found], ignore_index=True)


def _offsets(lengths: Sequence[int] | Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


@entry
def _majority(begin: Array, finish: Array, area: Array, first: Array, offsets: Array, symbols: int) -> Array:
    """`begin` and `finish` are in steps; glances `first[path]` to `first[path + 1]` belong to a path."""
    codes = np.empty(offsets[-1], np.int16)
    held = np.zeros(symbols + 1)
    for path in range(len(offsets) - 1):
        oldest = first[path]
        last = first[path + 1]
        for step in range(offsets[path + 1] - offsets[path]):
            while oldest < last and finish[oldest] <= step:
                oldest += 1
            held[:] = 0.0
            best = MISSING
            known = 0.0
            glance = oldest
            while glance < last and begin[glance] < step + 1:
                if area[glance] != MISSING:
                    overlap = max(min(finish[glance], step + 1) - max(begin[glance], step), 0.0)
                    held[area[glance]] += overlap
                    known += overlap
                    if held[area[glance]] > held[best] + _TIE:  # a tie goes to the earlier glance
                        best = area[glance]
                glance += 1
            codes[offsets[path] + step] = best if held[best] + _TIE >= 1 - known else MISSING
    return codes


@entry
def _gather(codes: Array, starts: Array, offsets: Array, stride: int) -> Array:
    gathered = np.empty(offsets[-1], np.int16)
    for path in range(len(starts)):
        for step in range(offsets[path + 1] - offsets[path]):
            gathered[offsets[path] + step] = codes[starts[path] + step * stride]
    return gathered


@entry
def _count_symbols(codes: Array, offsets: Array, totals: Array) -> None:
    for path in range(len(offsets) - 1):
        for step in range(offsets[path], offsets[path + 1]):
            totals[path, codes[step]] += 1
