"""Gazeway: a highway simulator with a simulated human driver."""

from gazeway.core.errors import UserError
from gazeway.core.lazy import lazy_names
from gazeway.core.version import VERSION
from gazeway.envs import register_environments

_HOMES = {
    "Dataset": "data.dataset",
    "load": "data.loading",
    "import_recordings": "experiments.importing",
    "export": "experiments.exporting",
    "conflicts": "experiments.what_ifs",
    "demo": "experiments.demonstration",
    "generate": "experiments.generation",
    "fit_gaze": "experiments.gaze_fitting",
    "train": "experiments.training",
    "evaluate": "experiments.evaluation",
    "compare": "experiments.comparison",
    "stress": "experiments.stressing",
    "replay": "experiments.replaying",
    "drive": "experiments.driving",
    "reproduce": "experiments.reproduction",
    "validate": "experiments.validation",
}

__version__ = VERSION
__all__ = ["UserError"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)

register_environments()
