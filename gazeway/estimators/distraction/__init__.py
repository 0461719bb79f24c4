"""Is the driver distracted? The method of Liang, Reyes and Lee (2007), and a default for unseen drivers."""

from gazeway.estimators.distraction.estimator import Distraction

__all__ = ["Distraction"]
