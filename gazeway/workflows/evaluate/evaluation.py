"""Score an estimator on drivers that it has not seen."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import say
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.people import REPLAYED, identities, people_of, person_name
from gazeway.estimators.base import Estimator, longest_drives
from gazeway.estimators.factory import EstimatorLike, is_fitted, make_estimator, named_files
from gazeway.estimators.features import measures_left_out
from gazeway.estimators.monitors.rules import Rule
from gazeway.estimators.scoring import (
    Fold,
    auc_gain,
    driver_scores,
    held_out,
    importance,
    predictions,
    scores,
    with_shuffled_labels,
)
from gazeway.workflows.arguments import DataLike
from gazeway.workflows.evaluate.results import Evaluation
from gazeway.workflows.evaluate.without_gaze import predictions_without_gaze
from gazeway.workflows.unusable_data import check_rule_has_gaze, check_something_is_measured

SAME_RATE = 0.2  # the share by which two sample rates may differ without a note
SAME_DRIVE = 1.0  # s by which a copy at a lower rate may be shorter


def evaluate(
    estimator: EstimatorLike,
    data: DataLike,
    out: Location | None = None,
    *,
    method: str | None = None,
    label: str | None = None,
    target: str | None = None,
    folds: int = 5,
    per_driver: bool = False,
    shuffle_labels: bool = False,
    new_drivers: bool = False,
    overwrite: bool = False,
    seed: int = 0,
    **settings: Any,
) -> Evaluation:
    """Score an estimator on people whom it has not seen.

    An estimator that is not trained is fitted anew in each fold. A rule is scored as it is, and so is a trained model,
    on the people whom it was not trained on.

    Parameters
    ----------
    estimator
        "awareness", "distraction", "attentiveness", "distraction-pretrained", a rule's name, a saved model's path,
        `module:object`, or an object, which may be a scikit-learn classifier.
    data
        A dataset or recordings, or their path.
    out
        A folder for report.html, or the page's own path.
    method
        A published method in place of the default one.
    label
        The label column, of 0 and 1, in place of the usual one.
    target
        For a scikit-learn classifier, the estimator whose features it learns from; by default "distraction".
    folds
        How many groups of people are held out in turn.
    per_driver
        Fit a model to each driver, and hold out whole drives.
    shuffle_labels
        Move the labels between drives: a control that should score at chance.
    new_drivers
        Drivers who are named as in a trained model's training data are other people.
    overwrite
        Whether an earlier report may be replaced.
    seed
        Decides the folds, the fitting and the resampling.
    **settings
        Go to the estimator.

    Returns
    -------
    Evaluation
        The scores with their `intervals`, the same `without_gaze`, and the held-out `predictions`.

    Examples
    --------
    >>> data = gazeway.generate("lead-braking", drivers=6)
    >>> gazeway.evaluate("distraction", data, folds=2).drivers
    6
    """
    chosen = make_estimator(estimator, target, method=method, label=label, seed=seed, **settings)
    data = load(data)
    output = None
    page = REPORT
    inputs = [*data.sources, *named_files(estimator)]
    if out is not None and Path(out).suffix == ".html":
        output = Output.files([out], overwrite, inputs)
        page = Path(out).name
    elif out is not None:
        output = Output.report(out, overwrite, inputs)
    check_rule_has_gaze(chosen, data)
    unseen = _unseen_drivers(chosen, data, new_drivers)
    if unseen:
        if per_driver:
            raise UserError("--per-driver fits a model to each driver. Name an estimator, not a rule or trained model.")
        protocol, scored = _as_it_is(chosen, data, unseen, shuffle_labels, seed)
        refitted = None
    else:
        alone = len(set(people_of(data).values())) == 1
        protocol, scored, refitted = _in_folds(chosen, data, folds, per_driver or alone, shuffle_labels, seed)
    say(protocol)
    predicted = predictions(scored)
    names = scored[0][1].names
    is_missing = np.all([np.isnan(test.features).all(axis=0) for _, test in scored], axis=0)
    left_out = measures_left_out(names, is_missing)
    check_something_is_measured(chosen, names, left_out)
    measured = scores(predicted, seed)
    gazeless_protocol, gazeless = predictions_without_gaze(scored, refitted, predicted)
    result = Evaluation(
        estimator=chosen.name,
        method=chosen.method if chosen.learner is None else type(chosen.learner).__name__,
        label=chosen.label or chosen.default_label,
        protocol=protocol + " The labels are shuffled between drives, as a control." * shuffle_labels,
        simulated="seed" in data.manifest,
        drivers=predicted["person"].nunique(),
        examples=len(predicted),
        **{name: value for name, value in measured.items() if name in Evaluation.__annotations__},
        without_gaze=scores(gazeless, seed) | {"protocol": gazeless_protocol},
        gain_from_gaze=auc_gain(predicted, gazeless, seed),
        left_out=left_out,
        importance=importance(scored, seed),
        per_driver=driver_scores(predicted).to_dict("records"),
        predictions=predicted,
    )
    result.update(measured)  # an estimator may add losses of its own
    if output:
        from gazeway.workflows.evaluate.report import evaluation_report  # Matplotlib is slow to import

        result.report = output.write({page: evaluation_report(result).html()})
    return result


def _unseen_drivers(estimator: Estimator, data: Dataset, new_drivers: bool) -> list[Any]:
    """The drivers on whom the estimator can be scored without fitting it."""
    if isinstance(estimator, Rule) or (is_fitted(estimator) and new_drivers):
        return data.drivers
    if not hasattr(estimator, "trained_on_"):  # not fitted, or fitted to a matrix of unknown people
        return []
    seen = set(map(person_name, estimator.trained_on_))
    unseen = [driver for driver, names in identities(data).items() if seen.isdisjoint(names)]
    theirs = {person_name(name): seconds for name, seconds in getattr(estimator, "longest_drives_", {}).items()}
    ours = longest_drives(data)
    if "seed" in data.manifest:  # only a person with no seed can be a copy of one of these
        theirs = {name: seconds for name, seconds in theirs.items() if name in seen}
    copies = {name for name in theirs.keys() & ours.keys() if abs(theirs[name] - ours[name]) <= SAME_DRIVE}
    return [driver for driver in unseen if person_name(driver) not in copies]


def _as_it_is(
    estimator: Estimator, data: Dataset, unseen: list[Any], shuffle: bool, seed: int
) -> tuple[str, list[Fold]]:
    skipped = len(data.drivers) - len(unseen)
    examples = estimator.scored(estimator.paired_examples(data.select(unseen) if skipped else data))
    count = len(set(examples.person))
    protocol = f"Scored as it is on {count} driver{'s' * (count != 1)} that it was not trained on."
    if skipped:
        protocol += f" Left aside: {skipped} that it was trained on."
    if not math.isclose(rate := getattr(estimator, "rate_", examples.rate), examples.rate, rel_tol=SAME_RATE):
        protocol += f" It was trained at {rate:g} Hz, and this data has {examples.rate:g} Hz."
    return protocol, [(estimator, examples.shuffled(seed) if shuffle else examples)]


def _in_folds(
    estimator: Estimator, data: Dataset, folds: int, per_driver: bool, shuffle: bool, seed: int
) -> tuple[str, list[Fold], Iterator[Fold] | None]:
    """The protocol in words, the folds, and the same folds without gaze, which are fitted only when they are read."""
    refitted = None
    if estimator.learns_features:
        if per_driver:
            raise UserError(f"{estimator.name} is fitted across drivers. Give it several, without --per-driver.")
        scored = list(held_out(estimator, data, folds, seed=seed))
        scored = with_shuffled_labels(scored, seed) if shuffle else scored
    else:
        examples = estimator.paired_examples(data)
        per_driver = per_driver or len(set(examples.person)) == 1
        if per_driver and REPLAYED in data.columns("trials"):
            raise UserError(
                "The drives of one person replay the same recorded glances, so none can be held out from the others. "
                "Replay several people, and leave out --per-driver."
            )
        examples = examples.shuffled(seed) if shuffle else examples
        scored = list(held_out(estimator, examples, folds, per_driver, seed))
        refitted = held_out(estimator, examples.without_gaze(), folds, per_driver, seed)
    unit = "drives of each driver" if per_driver else "drivers"
    protocol = f"Fitted in {len(scored)} folds that hold out whole {unit}."
    if is_fitted(estimator):
        protocol = (
            "The model may have been trained on all of these drivers, so its method is scored instead (if they are "
            f"other people with the same names, pass --new-drivers). {protocol}"
        )
    return protocol, scored, refitted
