"""The refusals that `estimate` and `evaluate` share, for data that an estimator cannot read."""

from collections.abc import Sequence

from gazeway.core.errors import UserError
from gazeway.data.dataset import Dataset
from gazeway.estimators.base import Estimator
from gazeway.estimators.features import GAZE_LOST, columns_by_measure
from gazeway.estimators.monitors.rules import Rule
from gazeway.workflows.left_out import left_out_in_words


def check_rule_has_gaze(estimator: Estimator, data: Dataset) -> None:
    """Without its channel, a rule that times looks away would take the whole drive for one."""
    if not isinstance(estimator, Rule) or estimator.method == "road-centre":
        return
    columns = data.columns("samples")
    if "area" in columns or len(data.arrow("glances", ())) > 0:
        return
    if estimator.method != "addw":
        raise UserError(f"{estimator.method} reads gaze areas, and the data has none. Import gaze angles with --seat.")
    if "gaze_pitch" not in columns:
        raise UserError("addw reads gaze_pitch or gaze areas, and the data has neither.")


def check_something_is_measured(estimator: Estimator, names: Sequence[str], left_out: Sequence[str]) -> None:
    """`names` are the estimator's features, and `left_out` the measures that the data could not give."""
    if not set(left_out) >= columns_by_measure(names[:GAZE_LOST]).keys():
        return
    if isinstance(estimator, Rule):
        raise UserError(
            f"{estimator.method} can compute nothing from this data. Check its gaze columns and trial lengths."
        )
    raise UserError(
        f"{estimator.name} can compute nothing from this data. Check its columns and trial lengths. "
        + left_out_in_words(left_out)
    )
