"""The bundled monitor: the dangers that a car senses, what the driver has seen of each, and what an alert is worth."""

from gazeway.estimators.monitors.default.monitor import VARIANTS, DefaultMonitor

__all__ = ["VARIANTS", "DefaultMonitor"]
