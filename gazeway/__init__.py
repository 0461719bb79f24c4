"""Gazeway: a highway simulator with a simulated human driver."""

from gazeway.core.errors import UserError
from gazeway.core.lazy import lazy_names
from gazeway.core.version import VERSION
from gazeway.envs import register_environments

_HOMES = {
    "Dataset": "data.dataset",
    "load": "data.loading",
    "import_recordings": "workflows.import_recordings",
    "export": "workflows.export",
    "conflicts": "validation.recorded_conflicts.replay",
    "demo": "workflows.demo.demonstration",
    "sweep": "workflows.sweep.sweeping",
    "measures": "workflows.measures.measuring",
    "generate": "workflows.generate.generation",
    "fit_gaze": "workflows.fit_gaze.fitting",
    "train": "workflows.train",
    "evaluate": "workflows.evaluate.evaluation",
    "compare": "workflows.compare.comparison",
    "stress": "workflows.stress.stress_test",
    "replay": "workflows.replay.replaying",
    "drive": "workflows.drive",
    "reproduce": "studies.reproduction",
    "validate": "validation.validate",
}

__version__ = VERSION
__all__ = ["UserError"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)

register_environments()
