"""Gaze models and recordings, packed as one kind of array: a chain of links, each naming an area and what follows."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from os import PathLike
from typing import NamedTuple

import numpy as np

from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Int32, Record, Row
from gazeway.data.areas import GAZE_AREAS


class GazeContext(IntEnum):
    BY_HAND = 0
    UNDER_AUTOMATION = 1
    WITH_PHONE = 2


Recording = Sequence[tuple[int, float]]  # the area code and the seconds of each glance


class Option(Record):
    """One outcome of a draw. A draw is a run of options whose `below` rises to 1."""

    below: float
    value: int


class Link(Record):
    """A hidden state of an HMM, or a recorded glance."""

    duration: float  # s
    areas: Int32  # the draw of the area
    following: Int32  # the draw of the next link
    behaviour: Int32  # an index into `GazeSource.behaviours`


class GazeSource(NamedTuple):
    links: Array
    options: Array
    starts: Array  # the draw of the draw of the first link, for each context or, in a replay, each recorded driver
    behaviours: tuple[str, ...]  # in a replay, the recorded drivers
    replayed: bool
    files: tuple[str | PathLike[str], ...] = ()  # that it was read from
    bundled: bool = False  # only then does a side task steer the eyes


@kernel
def choose(options: Row[Option], first: int, quantile: float) -> int:
    while quantile >= options[first].below:
        first += 1
    return options[first].value


class _Packer:
    def __init__(self) -> None:
        self.options: list[tuple[float, int]] = []
        self.links: list[tuple[float, int, int, int]] = []

    def draw(self, values: Iterable[int], weights: Array | None = None) -> int:
        """Add a draw among `values`, evenly unless weighted, and return its place."""
        first = len(self.options)
        values = list(values)
        if len(values) > 1:
            shares = np.cumsum(np.ones(len(values)) if weights is None else weights)
            self.options += zip((shares[:-1] / shares[-1]).tolist(), values, strict=False)
        self.options.append((1.0, values[-1]))
        return first

    def likeliest_first(self, values: Array, weights: Array) -> int:
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return self.draw(values[order].tolist(), weights[order])

    def source(self, starts: list[int], names: Sequence[str], replayed: bool) -> GazeSource:
        links = np.array(self.links, Link.dtype)
        options = np.array(self.options, Option.dtype)
        return GazeSource(links, options, np.array(starts), tuple(names), replayed)


def pack_models(models: Sequence[GazeModel]) -> GazeSource:
    """One model for each context; contexts may share one."""
    packer = _Packer()
    names = list[str]()
    starts = {}
    for model in dict.fromkeys(models):
        flat = model.flatten()
        states = len(packer.links) + np.arange(len(flat.transition))
        codes = np.array([GAZE_AREAS.index(area) for area in model.areas])
        for transition, emission, behaviour in zip(
            flat.transition, flat.emission, flat.behaviour_of_state, strict=True
        ):
            draws = packer.likeliest_first(codes, emission), packer.likeliest_first(states, transition)
            packer.links.append((1 / model.rate, *draws, len(names) + behaviour))
        starts[model] = packer.draw([packer.likeliest_first(states, start) for start in flat.start], model.shares)
        names += model.names
    return packer.source([starts[model] for model in models], names, replayed=False)


def pack_recordings(recordings: dict[str, list[Recording]]) -> GazeSource:
    """Each driver's recordings form a ring, which a trial enters at the start of any one of them."""
    packer = _Packer()
    starts = []
    area_draws = {code: packer.draw([code]) for code in range(-1, len(GAZE_AREAS))}
    for person, own in enumerate(recordings.values()):
        first = len(packer.links)
        count = sum(map(len, own))
        entries = []
        for recording in own:
            entries.append(len(packer.links))
            for area, seconds in recording:
                following = first + (len(packer.links) + 1 - first) % count
                packer.links.append((seconds, area_draws[area], packer.draw([following]), person))
        starts.append(packer.draw([packer.draw(entries)]))
    return packer.source(starts, list(recordings), replayed=True)
