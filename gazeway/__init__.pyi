# The public names. Type checkers read this file, and `__init__.py` imports each name on first use.
from .agents.mechanisms import Mechanism as Mechanism
from .core.errors import UserError as UserError
from .data.dataset import Dataset as Dataset
from .data.glances import GlanceDefinition as GlanceDefinition
from .data.glances import find_glances as find_glances
from .data.loading import load as load
from .studies.reproduction import reproduce as reproduce
from .validation.recorded_conflicts.replay import conflicts as conflicts
from .validation.validate import validate as validate
from .workflows.assess.assessment import assess as assess
from .workflows.compare.comparison import compare as compare
from .workflows.convert import convert as convert
from .workflows.demo.demonstration import demo as demo
from .workflows.drive import drive as drive
from .workflows.estimate import estimate as estimate
from .workflows.evaluate.evaluation import evaluate as evaluate
from .workflows.export import export as export
from .workflows.fit_gaze.fitting import fit_gaze as fit_gaze
from .workflows.generate.generation import generate as generate
from .workflows.import_recordings import import_recordings as import_recordings
from .workflows.measures.measuring import measures as measures
from .workflows.power.planning import power as power
from .workflows.replay.replaying import replay as replay
from .workflows.stress.stress_test import stress as stress
from .workflows.sweep.sweeping import sweep as sweep
from .workflows.train import train as train

__version__: str
