"""How long until a driver who looks away looks at the road again."""

from gazeway.estimators.attentiveness.estimator import Attentiveness

__all__ = ["Attentiveness"]
