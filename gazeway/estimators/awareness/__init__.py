"""Situational awareness in a takeover, after Hayashi et al. (2021)."""

from gazeway.estimators.awareness.estimator import Awareness

__all__ = ["Awareness"]
