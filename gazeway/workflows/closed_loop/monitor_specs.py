"""A monitor as the user named it, from which each batch gets a fresh one."""

import copy
import inspect
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.progress import say
from gazeway.data.people import first_unseen_driver, person_name
from gazeway.estimators.catalogue import make_monitor, named_files
from gazeway.estimators.monitors.monitor import NoMonitor
from gazeway.workflows.closed_loop.baselines import AlwaysMonitor, TruthMonitor

_BOUNDS = {"always": AlwaysMonitor, "truth": TruthMonitor}
_WITH_THRESHOLD = re.compile(r"(.+)@([\d.]+)")


@dataclass(frozen=True, eq=False)
class MonitorSpec:
    name: str
    source: Any  # a monitor to copy, or a name or class that makes a new one each time
    copied: bool = True
    threshold: float | None = None
    files: Sequence[Path] = ()  # that it was read from

    def build(self) -> Any:
        try:
            monitor: Any = copy.deepcopy(self.source) if self.copied else make_monitor(self.source)
        except TypeError as error:
            raise UserError(f"Cannot copy {self.name}: {error}. Give a class or function that makes it.") from error
        return monitor if self.threshold is None else monitor.at_threshold(self.threshold)

    @property
    def is_silent(self) -> bool:
        return isinstance(self.source, NoMonitor)

    @property
    def has_threshold(self) -> bool:
        return hasattr(self.build(), "at_threshold")

    def at_threshold(self, threshold: float) -> "MonitorSpec":
        return replace(self, threshold=threshold)


def monitor_spec(spec: Any, name: str | None = None) -> MonitorSpec:
    """All that `make_monitor` takes, `always` or `truth`. A name may end in a threshold, as in `attend@0.4`."""
    name = name or _name(spec)
    if isinstance(spec, str) and not Path(spec).exists() and (match := _WITH_THRESHOLD.fullmatch(spec)):
        plain = monitor_spec(match[1], name)
        if not plain.has_threshold:
            raise UserError(f"{match[1]} has no threshold to set. Leave out @{match[2]}, or give it `at_threshold`.")
        if not re.fullmatch(r"0?\.\d*[1-9]\d*", match[2]):
            raise UserError(f"The threshold in {spec} is not a risk. Choose one above 0 and below 1.")
        return plain.at_threshold(float(match[2]))
    spec = _BOUNDS.get(spec, spec) if isinstance(spec, str) else spec
    monitor = make_monitor(spec)
    # A copy keeps a saved model as it was read. A user's own class may hold what cannot be copied, so it is called.
    if type(monitor).__module__.startswith("gazeway.") or monitor is make_monitor(spec):
        return MonitorSpec(name, monitor, files=named_files(spec))
    return MonitorSpec(name, spec, copied=False, files=named_files(spec))


def monitor_specs(specs: Any) -> list[MonitorSpec]:
    """From one monitor, a list of them, or a mapping from names to them."""
    if isinstance(specs, Mapping):
        found = [monitor_spec(spec, str(name)) for name, spec in specs.items()]
    else:
        found = [monitor_spec(spec) for spec in (specs if isinstance(specs, list | tuple) else [specs])]
    names = [each.name for each in found]
    if not names:
        raise UserError("There is no monitor to compare. Name one, such as default or attend.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two monitors are called {twice[0]}. Leave one out or, in Python, name them in a dict.")
    return found


def trained_on(chosen: Sequence[MonitorSpec]) -> set[str]:
    """The identities of all whom any of these monitors was trained on."""
    estimators = (getattr(each.build(), "estimator", None) for each in chosen)
    return {person_name(name) for each in estimators for name in getattr(each, "trained_on_", ())}


def first_unseen_by(chosen: Sequence[MonitorSpec], seed: int) -> int:
    first = first_unseen_driver(trained_on(chosen), seed)
    if first:
        say(f"A monitor was trained on drivers of seed {seed}, so the trials begin with driver {first}.")
    return first


def _name(spec: Any) -> str:
    if spec is None or isinstance(spec, str | os.PathLike):
        return str(spec or "none")
    estimator = getattr(spec, "estimator", spec)
    if isinstance(name := getattr(estimator, "name", None), str):
        return estimator.method if name == "rule" else name
    return spec.__name__ if inspect.isclass(spec) or inspect.isfunction(spec) else type(spec).__name__
