"""What an estimator achieves without the eye tracker, which shows how much of its score it owes to gaze."""

from collections.abc import Iterator

import pandas as pd

from gazeway.estimators.scoring import PREDICTION_COLUMNS, Fold, predictions


def predictions_without_gaze(
    folds: list[Fold], refitted: Iterator[Fold] | None, predicted: pd.DataFrame
) -> tuple[str, pd.DataFrame]:
    """How they were made, in words, and the rows of `predicted` once more.

    `folds` hold paired examples. `refitted` are the same folds fitted without gaze, where the method can be fitted.
    """
    withheld = [(fitted, test.without_gaze()) for fitted, test in folds]
    if all(fitted.has_model_without_gaze for fitted, _ in folds):
        return "Without gaze, it answers from the model that it fitted to the other channels.", predictions(withheld)
    if refitted is None:
        return "Without gaze, the same model is run with the eye tracker's channels missing.", predictions(withheld)
    try:
        return "Without gaze, the method is fitted anew in the same folds.", predictions(refitted)
    except ValueError:  # ours when no measure varies, and scikit-learn's for a measure that is always missing
        rate = predicted["label"].mean()
        guesses = predicted[list(PREDICTION_COLUMNS)].assign(probability=rate, predicted=rate >= 0.5, lift=0.0)
        return "Without gaze, the method cannot be fitted, so that score is of always giving the label's rate.", guesses
