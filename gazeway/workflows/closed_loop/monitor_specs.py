"""A monitor as the user named it, from which each batch gets a fresh one."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from gazeway.core.errors import UserError
from gazeway.core.progress import say
from gazeway.data.people import first_unseen_driver, person_name
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import named_files
from gazeway.estimators.monitors.constant import NoMonitor
from gazeway.estimators.monitors.parser import BUNDLED, make_monitor, split_threshold
from gazeway.estimators.monitors.protocol import AdaptedMonitor, BaseMonitor, MonitorLike, monitor_name
from gazeway.workflows.closed_loop.baselines import TruthMonitor

MonitorsLike: TypeAlias = "MonitorLike | Sequence[MonitorLike] | Mapping[str, MonitorLike]"


@dataclass(frozen=True, eq=False)
class MonitorSpec:
    name: str
    source: MonitorLike  # a monitor to copy, or a name or class that makes a new one each time
    copied: bool = True
    threshold: float | None = None
    files: Sequence[Path] = ()  # that it was read from

    def build(self) -> BaseMonitor:
        """A monitor that shares no state with any other."""
        try:
            source = copy.deepcopy(self.source) if self.copied else self.source
        except TypeError as error:
            raise UserError(f"Cannot copy {self.name}: {error}. Give a class or function that makes it.") from error
        monitor = make_monitor(source)
        return monitor if self.threshold is None else monitor.at_threshold(self.threshold)

    @property
    def is_silent(self) -> bool:
        return isinstance(self.source, NoMonitor)

    @property
    def has_threshold(self) -> bool:
        return self.build().has_threshold

    def at_threshold(self, threshold: float) -> "MonitorSpec":
        return replace(self, threshold=threshold)


def monitor_spec(spec: MonitorLike, name: str | None = None) -> MonitorSpec:
    """From all that `make_monitor` takes, or from the baseline `truth`."""
    source, threshold = split_threshold(spec)
    monitor = TruthMonitor() if source == "truth" else make_monitor(source)
    if threshold is not None:
        monitor.at_threshold(threshold)  # one that has no threshold is refused before any trial runs
    # A copy keeps a saved model as it was read. A user's own class may hold what cannot be copied, so it is called.
    original = _unadapted(monitor)
    copied = type(original).__module__.startswith("gazeway.") or original is _unadapted(make_monitor(source))
    files = [] if isinstance(source, str) and source in BUNDLED else named_files(source)
    return MonitorSpec(name or _name(spec, monitor), monitor if copied else source, copied, threshold, files)


def monitor_specs(specs: MonitorsLike) -> list[MonitorSpec]:
    """From one monitor, a list of them, or a mapping from names to them."""
    if isinstance(specs, Mapping):
        found = [monitor_spec(spec, str(name)) for name, spec in specs.items()]
    elif isinstance(specs, Sequence) and not isinstance(specs, str):
        found = [monitor_spec(spec) for spec in specs]
    else:
        found = [monitor_spec(specs)]
    names = [each.name for each in found]
    if not names:
        raise UserError("There is no monitor to compare. Name one, such as default or attend.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two monitors are called {twice[0]}. Leave one out or, in Python, name them in a dict.")
    return found


def trained_on(chosen: Sequence[MonitorSpec]) -> set[str]:
    """The identities of all whom any of these monitors was trained on."""
    estimators = (each.build().estimator for each in chosen)
    return {person_name(name) for each in estimators for name in getattr(each, "trained_on_", ())}


def first_unseen_by(chosen: Sequence[MonitorSpec], seed: int) -> int:
    """The first simulated driver of `seed` after all those that any of these monitors was trained on."""
    first = first_unseen_driver(trained_on(chosen), seed)
    if first:
        say(f"A monitor was trained on drivers of seed {seed}, so the trials begin with driver {first}.")
    return first


def _unadapted(monitor: BaseMonitor) -> object:
    return monitor.monitor if isinstance(monitor, AdaptedMonitor) else monitor


def _name(spec: MonitorLike, monitor: BaseMonitor) -> str:
    if isinstance(spec, str | os.PathLike):
        return str(spec)
    return monitor_name(monitor if spec is None or isinstance(spec, Estimator) else spec)
