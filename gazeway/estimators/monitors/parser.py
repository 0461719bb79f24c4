"""From what a user names to a monitor. Every command and wrapper reads the names here."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from gazeway.core.errors import UserError
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import resolve
from gazeway.estimators.monitors.collision_warnings import AdaptiveCollisionWarning, BlindSpotWarning, CollisionWarning
from gazeway.estimators.monitors.constant import HELD_ACTIONS, AlwaysMonitor, NoMonitor
from gazeway.estimators.monitors.default import VARIANTS, DefaultMonitor
from gazeway.estimators.monitors.monitor import Monitor
from gazeway.estimators.monitors.openpilot import Openpilot
from gazeway.estimators.monitors.protocol import BaseMonitor, MonitorLike, as_monitor
from gazeway.estimators.monitors.rules import RULES
from gazeway.estimators.monitors.timers import BlindTimer, EyesOffTimer


def _truth_is_out_of_reach() -> BaseMonitor:
    raise UserError(
        "The baseline truth reads the simulation's hidden state, and a monitor here gets only the sensors. "
        "Name it in compare, stress, conflicts or replay."
    )


BUNDLED: Mapping[str, Callable[[], BaseMonitor]] = {
    "none": NoMonitor,
    **{name: partial(DefaultMonitor, name) for name in VARIANTS},
    **{kind.name: kind for kind in (Openpilot, AdaptiveCollisionWarning, CollisionWarning, BlindSpotWarning)},
    **{kind.name: kind for kind in (BlindTimer, EyesOffTimer)},
    **{name: partial(AlwaysMonitor, action) for name, action in HELD_ACTIONS.items()},
    "truth": _truth_is_out_of_reach,  # estimators cannot see the simulator, so the closed loop supplies this one
}


def make_monitor(spec: MonitorLike) -> BaseMonitor:
    """Make a monitor from its name, or from an object.

    Parameters
    ----------
    spec : str, path, estimator, monitor, class or function
        A name is `none`, `default`, a rule, a baseline, a saved model's path, `module:object`, or `module:Class=PATH`
        for a saved estimator of your own. It may end in a threshold, as in `attend@0.7`. An object is a trained
        estimator, anything with `reset` and `act`, or a class or function that makes one of those.

    Returns
    -------
    BaseMonitor
        Call `reset` before its first `act`.

    Examples
    --------
    >>> make_monitor("attend@0.7").policy.threshold
    0.7
    """
    source, threshold = split_threshold(spec)
    monitor = _without_threshold(source)
    return monitor if threshold is None else monitor.at_threshold(threshold)


def split_threshold(spec: MonitorLike) -> tuple[MonitorLike, float | None]:
    """`attend@0.7` as `attend` and 0.7. The threshold is None if there is none, or if a file has the whole name."""
    if not isinstance(spec, str) or "@" not in spec or Path(spec).exists():
        return spec, None
    source, _, ending = spec.rpartition("@")
    try:
        threshold = float(ending)
    except ValueError:
        return spec, None
    if not 0 < threshold < 1:
        raise UserError(f"The threshold in {spec} is not a risk. Choose one above 0 and below 1.")
    return source, threshold


def _without_threshold(source: MonitorLike) -> BaseMonitor:
    if source is None:
        return NoMonitor()
    if isinstance(source, str) and source in BUNDLED:
        return BUNDLED[source]()
    found = resolve(source, "monitor", [*BUNDLED, *RULES])
    return Monitor(found) if isinstance(found, Estimator) else as_monitor(found)
