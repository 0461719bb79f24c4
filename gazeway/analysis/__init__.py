"""Scan paths, optimal matching, clustering, HMMs, and eye-movement and steering measures."""

from gazeway.core.lazy import lazy_names

_HOMES = {
    "Behaviour": "gaze_model",
    "GazeModel": "gaze_model",
    "chained_behaviour": "gaze_model",
    "eye_movements": "eye_movement",
}

__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
