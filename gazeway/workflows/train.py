"""Train an estimator on a dataset, and save it."""

from pathlib import Path
from typing import Any

from sklearn.base import clone

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.progress import say
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import make_estimator, named_files
from gazeway.estimators.monitors.rules import Rule
from gazeway.estimators.storage import estimator_json


def train(
    estimator: Any,
    data: Dataset | Location,
    out: str | Path | None = None,
    *,
    method: str | None = None,
    label: str | None = None,
    target: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
    **settings: Any,
) -> Estimator:
    """Fit `estimator` to every driver in `data`, and save it at `out`.

    `estimator` is awareness, distraction or attentiveness, or a scikit-learn classifier of your own (an object or
    `module:object`) that learns from the features of `target`. `settings` go to the estimator.
    """
    chosen = clone(make_estimator(estimator, target, method=method, label=label, seed=seed, **settings))
    if isinstance(chosen, Rule):
        raise UserError(f"The rule {chosen.method} learns nothing. Pass its name to evaluate or compare as it is.")
    data = load(data)
    output = None if out is None else Output.files([out], overwrite, [*data.sources, *named_files(estimator)])
    say(f"Training {chosen.name} ({chosen.method}) on {len(data.drivers)} drivers")
    chosen.fit(data)
    if chosen.left_out_:
        say(f"Left out, since the data cannot give them: {', '.join(chosen.left_out_)}")
    if out is not None and output:
        output.write({Path(out).name: estimator_json(chosen)})
    return chosen
