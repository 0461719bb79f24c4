"""Estimators of awareness, distraction and attentiveness, published rules, alert policies, and scoring."""

from gazeway.core.lazy import lazy_names

_HOMES = {
    "AlertPolicy": "monitors.policy",
    "Attentiveness": "attentiveness",
    "Awareness": "awareness",
    "Distraction": "distraction",
    "Estimator": "base",
    "Features": "features",
    "Monitor": "monitors.monitor",
    "load_estimator": "storage",
    "make_estimator": "catalogue",
    "make_monitor": "catalogue",
}

__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
