"""Run a trained estimator over recordings that need have no labels."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.core.output import Output
from gazeway.core.progress import say
from gazeway.data.csv_files import write_csv
from gazeway.data.loading import load
from gazeway.estimators.factory import PRETRAINED, EstimatorLike, make_estimator, named_files
from gazeway.workflows.arguments import DataLike
from gazeway.workflows.unusable_data import check_rule_has_gaze, check_something_is_measured

TRIALS_NAMED = 5


def estimate(
    estimator: EstimatorLike, data: DataLike, out: str | Path | None = None, *, overwrite: bool = False
) -> pd.DataFrame:
    """Estimate the driver's state throughout each trial, from its past alone.

    Parameters
    ----------
    estimator
        "distraction" for the bundled model, which needs no training. Or a saved model's path, a trained estimator, a
        rule's name or `module:Class=PATH`.
    data
        A dataset or recordings, or their path. It needs no labels.
    out
        A .csv file for the table.
    overwrite
        Whether `out` may be replaced.

    Returns
    -------
    DataFrame
        `driver`, `trial`, `time`, `probability`, `risk` and `gaze_lost` (s), with a row for each 0.1 s that has
        samples. A hole of over 1.5 s is filled with up to 600 rows of lost gaze. `risk` is what a monitor would act on,
        and is 1 after 3 s without gaze. `attrs["left_out"]` names the measures that the data could not give, and
        `attrs["unmeasured"]` the driver and trial wherever it gave none, so that the probability says nothing.

    Examples
    --------
    >>> import gazeway
    >>> data = gazeway.generate("lead-braking", 1, workers=1)
    >>> gazeway.estimate("distraction", data).columns.tolist()
    ['driver', 'trial', 'time', 'probability', 'risk', 'gaze_lost']
    """
    if isinstance(estimator, str) and (pretrained := f"{estimator}-pretrained") in PRETRAINED:
        estimator = pretrained
    chosen = make_estimator(estimator)
    chosen.check_fitted()
    data = load(data)
    if out is not None and Path(out).suffix.lower() != ".csv":
        raise UserError(f"The estimates are written as CSV, and {out} is named otherwise. End the name in .csv.")
    output = None if out is None else Output.files([out], overwrite, [*data.sources, *named_files(estimator)])
    check_rule_has_gaze(chosen, data)
    count = len(data.drivers)
    say(f"Estimating {chosen.name} ({chosen.method}) for {count} driver{'s' * (count != 1)}")
    table = chosen.estimate(data)
    check_something_is_measured(chosen, chosen.features().names, table.attrs["left_out"])
    if unmeasured := table.attrs["unmeasured"]:
        named = "; ".join(f"driver {driver}, trial {trial}" for driver, trial in unmeasured[:TRIALS_NAMED])
        more = f"; and {len(unmeasured) - TRIALS_NAMED} more" * (len(unmeasured) > TRIALS_NAMED)
        say(f"Nothing could be measured in these trials, so their probability says nothing: {named}{more}.")
    if out is not None and output:
        with output.drafting() as draft:
            write_csv(draft, Path(out).name, [pa.Table.from_pandas(table, preserve_index=False)])
    return table
