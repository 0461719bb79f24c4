"""What the workflows take as data and gaze, and the settings that several of them share."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import pandas as pd

from gazeway.analysis.sequences.gaze_model import CategoricalHMM, GazeModel
from gazeway.core.folder import Location
from gazeway.data.dataset import Dataset


class HasGazeModel(Protocol):
    """What `fit_gaze` returns."""

    @property
    def model(self) -> GazeModel: ...


DataLike: TypeAlias = Dataset | pd.DataFrame | Location | Iterable[Location]  # all that `gazeway.load` takes
GazeLike: TypeAlias = GazeModel | HasGazeModel | CategoricalHMM | DataLike | None  # data is replayed


def with_tracker(settings: Mapping[str, Any] | None, tracker: str | None) -> dict[str, Any]:
    """The tracker's preset comes first, so that a setting such as `tracker.jitter` changes it."""
    return ({"tracker": tracker} if tracker else {}) | dict(settings or {})
