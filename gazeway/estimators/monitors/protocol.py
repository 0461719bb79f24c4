"""What a monitor is. Everything that runs one relies on the members of `BaseMonitor`, and on no others."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.alerts import ALERTS

if TYPE_CHECKING:
    from gazeway.estimators.base import Estimator


class BaseMonitor:
    """A driver monitor for a batch of cars. A subclass defines `act`, and the other members as it needs them.

    A class of your own need not inherit from this one: given `reset` and `act`, `make_monitor` supplies the rest.

    Attributes
    ----------
    estimate : float[batch] or None
        Each driver's latest risk, 0 to 1. None for a monitor that estimates nothing.
    fallback : bool[batch] or bool
        True where the monitor has no usable gaze.
    estimator : Estimator or None
        The estimator that it runs. The people on whom that was trained are kept out of the monitor's trials.
    name : str
        Its name in results. If this is empty, the class gives the name.

    Examples
    --------
    >>> class SpeedWarning(BaseMonitor):
    ...     def act(self, samples, objects):
    ...         return np.where(samples["speed"][:, -1] > 36, 1, 0)
    >>> SpeedWarning().has_threshold
    False
    """

    estimate: Array | None = None
    fallback: Array | bool = False
    estimator: "Estimator | None" = None
    name: str = ""

    def reset(self, mask: Array) -> None:
        """Forget the drivers where `mask`, a bool[batch], is true. The first call gives the size of the batch."""

    def act(self, samples: Array, objects: Array) -> Array:
        """Take in one step of 0.1 s, and choose what each car does.

        Parameters
        ----------
        samples : Sample[batch, 6]
            The eye tracker and the controls. The fields are those of `gazeway.data.sensors.Sample`.
        objects : Detection[batch, slots]
            The cars' object lists.

        Returns
        -------
        int[batch]
            Codes of `gazeway.data.alerts.Alert`.
        """
        raise NotImplementedError(f"{type(self).__name__} must define act(samples, objects).")

    def at_threshold(self, threshold: float) -> "BaseMonitor":
        """A new monitor that alerts at another risk, between 0 and 1."""
        raise UserError(f"{monitor_name(self)} has no threshold to set. Leave it out, or define `at_threshold`.")

    def attach(self, simulation: Any) -> None:
        """Receive the `Simulation` before the first reset. This is for baselines: a real monitor has only sensors."""

    @property
    def has_threshold(self) -> bool:
        """Whether it defines `at_threshold`."""
        return type(self).at_threshold is not BaseMonitor.at_threshold

    @property
    def reads_simulation(self) -> bool:
        """Whether it defines `attach`."""
        return type(self).attach is not BaseMonitor.attach


@runtime_checkable
class MinimalMonitor(Protocol):
    """The two members of `BaseMonitor` that a class must have if it does not inherit from it."""

    def reset(self, mask: Array, /) -> None: ...

    def act(self, samples: Array, objects: Array, /) -> Array: ...


MonitorLike: TypeAlias = "str | os.PathLike[str] | MinimalMonitor | Estimator | Callable[[], MonitorLike] | None"


class AdaptedMonitor(BaseMonitor):
    """A user's `monitor` as a `BaseMonitor`. This is the one place that asks which members it has."""

    def __init__(self, monitor: MinimalMonitor) -> None:
        self.monitor: Any = monitor
        self.name = monitor_name(monitor)
        self.estimator = getattr(monitor, "estimator", None)

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        return self.monitor.act(samples, objects)

    def at_threshold(self, threshold: float) -> BaseMonitor:
        if not self.has_threshold:
            return super().at_threshold(threshold)
        return as_monitor(self.monitor.at_threshold(threshold))

    def attach(self, simulation: Any) -> None:
        if self.reads_simulation:
            self.monitor.attach(simulation)

    @property
    def estimate(self) -> Array | None:  # type: ignore[override]
        return getattr(self.monitor, "estimate", None)

    @property
    def fallback(self) -> Array | bool:  # type: ignore[override]
        return getattr(self.monitor, "fallback", False)

    @property
    def has_threshold(self) -> bool:
        return hasattr(self.monitor, "at_threshold")

    @property
    def reads_simulation(self) -> bool:
        return hasattr(self.monitor, "attach")


def as_monitor(monitor: object) -> BaseMonitor:
    """`monitor` itself if it is a `BaseMonitor`, and otherwise an adapter around it."""
    if isinstance(monitor, BaseMonitor):
        return monitor
    if not isinstance(monitor, MinimalMonitor):
        raise UserError(f"{monitor!r} is not a monitor: it needs reset(mask) and act(samples, objects).")
    return AdaptedMonitor(monitor)


def monitor_name(monitor: object) -> str:
    """The `name` of a monitor, or of the class or function that makes it. Without one, its name in Python."""
    name = getattr(monitor, "name", None)
    return name if name and isinstance(name, str) else getattr(monitor, "__name__", type(monitor).__name__)


def checked_alerts(actions: object, size: int) -> Array:
    """What a monitor's `act` returned, if that is a code of `Alert` for each of `size` drivers."""
    codes = np.asarray(actions)
    if codes.shape != (size,) or codes.dtype.kind not in "biu" or codes.min() < 0 or codes.max() >= len(ALERTS):
        raise UserError(f"A monitor's act must return {size} whole numbers from 0 to {len(ALERTS) - 1}, not {codes!r}.")
    return codes


def check_batch(size: int, samples: Array, objects: Array) -> None:
    """Compiled code does not check its indices, so a step must be of the batch that the monitor was reset for."""
    if not len(samples) == len(objects) == size:
        raise UserError(
            f"The monitor was reset for {size} drivers, and got samples of {len(samples)} and objects of "
            f"{len(objects)}. Reset it first."
        )
