"""The bundled monitor: the three estimators and the traffic context, weighed by small trained networks."""

from gazeway.estimators.monitors.default.monitor import VARIANTS, DefaultMonitor

__all__ = ["VARIANTS", "DefaultMonitor"]
