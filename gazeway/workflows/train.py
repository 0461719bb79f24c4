"""Train an estimator on a dataset, and save it."""

from pathlib import Path

from sklearn.base import clone

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.progress import say
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import EstimatorLike, make_estimator, named_files
from gazeway.estimators.monitors.rules import Rule
from gazeway.workflows.left_out import left_out_in_words


def train(
    estimator: EstimatorLike,
    data: Dataset | Location,
    out: str | Path | None = None,
    *,
    method: str | None = None,
    label: str | None = None,
    target: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
    **settings: object,
) -> Estimator:
    """Train an estimator on every driver of a dataset, and save it.

    Parameters
    ----------
    estimator : str, estimator, classifier or class
        `awareness`, `distraction` or `attentiveness`. Or your own `Estimator` or scikit-learn classifier, as an object
        or as `module:object`. A copy is trained.
    data : Dataset, path or URL
        A dataset or a recording, with the label column.
    out : str or Path, optional
        The JSON file to save it in.
    method : str, optional
        A published method in place of the default one.
    label : str, optional
        The label column, in place of the estimator's usual one.
    target : str, optional
        For a scikit-learn classifier, the estimator whose features and labels it learns from; else `distraction`.
    overwrite : bool
        Whether to replace `out` if it exists.
    seed : int
        For every random choice in training.
    **settings
        The estimator's other settings.

    Returns
    -------
    Estimator
        The trained copy.

    Examples
    --------
    >>> import gazeway
    >>> data = gazeway.generate("silent-failure", 4, workers=1)
    >>> gazeway.train("attentiveness", data).n_people_
    4
    """
    chosen = clone(make_estimator(estimator, target, method=method, label=label, seed=seed, **settings))
    if isinstance(chosen, Rule):
        raise UserError(f"The rule {chosen.method} learns nothing. Pass its name to evaluate or compare as it is.")
    if not chosen.learns:
        raise UserError(f"{chosen.name} has no fit_method, so it learns nothing. Define one, or use it as it is.")
    data = load(data)
    output = None if out is None else Output.files([out], overwrite, [*data.sources, *named_files(estimator)])
    say(f"Training {chosen.name} ({chosen.method}) on {len(data.drivers)} drivers")
    chosen.fit(data)
    if chosen.left_out_:
        say(left_out_in_words(chosen.left_out_))
    if out is not None and output:
        output.write({Path(out).name: chosen.to_json()})
    return chosen
