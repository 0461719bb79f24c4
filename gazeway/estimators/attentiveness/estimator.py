"""The `attentiveness` estimator."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from gazeway.analysis.sequences.scan_paths import REACTION_STARTS, habitual_paths
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.arrays import TrialArrays, trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.estimators.attentiveness import schwarz, survival
from gazeway.estimators.attentiveness.features import default_features
from gazeway.estimators.attentiveness.waits import GRID, HORIZON, LATE, Wait, crps, observed_waits, on_road
from gazeway.estimators.base import Estimator
from gazeway.estimators.examples import Examples, Labels
from gazeway.estimators.features import ROUNDING, Features
from gazeway.estimators.learning import fit_model
from gazeway.estimators.models import Model

_SCORED_EVERY = 0.5  # s
_BATCH = 2000  # rows of whole forecasts in memory at once


class Attentiveness(Estimator):
    """Forecasts the wait until the driver next looks at the road; `probability` is that it exceeds 2 s.

    Parameters
    ----------
    method : {"default", "schwarz"}
        The second is that of Schwarz et al. (2023).
    label : str, optional
        None is needed, as the gaze that follows is the label. Given a column, it predicts that instead, by logistic
        regression on the same measures.
    learner, seed
        As for `Estimator`.

    Examples
    --------
    >>> import gazeway
    >>> data = gazeway.generate("silent-failure", 4, workers=1)
    >>> median_waits = Attentiveness().fit(data).forecast(data.trial(0, 0))["wait_50"]
    """

    name = "attentiveness"
    methods = ("default", "schwarz")
    default_label = f"no look at the road within {LATE:g} s"
    predict_every = 2

    hmms_: Array  # schwarz
    table_: Array  # schwarz
    forecast_: Model  # default
    base_rate_: float

    @property
    def learns_features(self) -> bool:  # type: ignore[override]
        return self.method == "schwarz"

    def features(self) -> Features:
        if self.method == "schwarz":
            return schwarz.scan_path_features(getattr(self, "hmms_", np.zeros(0)))
        return default_features()

    def fit_features(self, data: Dataset) -> None:
        if self.method == "schwarz":
            paths, _ = habitual_paths(data, schwarz.RATE)
            self.hmms_ = schwarz.pack(schwarz.fit_paper_model(paths, self.seed).model)

    def examples(self, data: Dataset) -> Examples:
        self._check_hmms()
        return super().examples(data)

    def targets(self, trial: TrialArrays, labels: Labels) -> tuple[Array, Array]:
        """Every half second at which gaze is not seen on the road, and can be followed for 2 s before any hazard."""
        if self.label:
            return super().targets(trial, labels)
        key = (trial.driver, trial.trial)
        times = trial.samples["time"]
        area = trial.samples["area"]
        ends_interval = np.diff((times - times[0] + ROUNDING) // _SCORED_EVERY, append=np.inf) > 0
        moments = times[ends_interval & ~on_road(area)]
        if "area" in labels.part.columns("truth"):
            truth = labels.part.trial(*key).read("truth", ["time", "area"])
            times = truth["time"].to_numpy(float)
            area = truth["area"].cat.codes.to_numpy()
        for column in filter(labels.has, REACTION_STARTS):
            before = ~(times > labels.at(column, key, times))
            times = times[before]
            area = area[before]
        waits = observed_waits(times, area, moments)
        followed = waits[:, Wait.FOLLOWED] > LATE + ROUNDING
        return moments[followed], waits[followed]

    def needs(self) -> str:
        return super().needs() if self.label else f"gaze areas, with looks away that are followed for over {LATE:g} s"

    def positive(self, labels: Array) -> Array:
        return labels[:, Wait.LENGTH] > LATE + ROUNDING if labels.ndim == 2 else super().positive(labels)

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        self.__dict__.pop("model_", None)
        if labels.ndim == 1:
            self.model_ = fit_model(LogisticRegression(), features, self.positive(labels), groups, calibrate=True)
        elif self.method == "schwarz":
            self._check_hmms()
            self.table_ = schwarz.survival_table(self.hmms_)
        else:
            self.forecast_ = survival.fit_survival(features, labels)
        self.base_rate_ = float(self.positive(labels).mean())

    @property
    def base_rate(self) -> float:
        return super().base_rate if hasattr(self, "model_") else self.base_rate_

    def survival(self, features: Array, waits: Sequence[float] | Array = GRID) -> Array:
        """The probability of no look at the road within each of `waits`.

        Parameters
        ----------
        features : float[row, column]
            A feature matrix, as of `examples`.
        waits : sequence of float
            In s; by default every 0.05 s up to 25 s.

        Returns
        -------
        float[row, wait]
        """
        self.check_fitted()
        if hasattr(self, "model_"):
            raise UserError("A model trained with a label or a learner of your own forecasts no waits. Train without.")
        if self.method == "schwarz":
            return schwarz.survival(self.table_, features, np.asarray(waits, float))
        return survival.survival(self.forecast_, features, np.asarray(waits, float))

    def probability(self, features: Array) -> Array:
        return super().probability(features) if hasattr(self, "model_") else self.survival(features, [LATE])[:, 0]

    def losses(self, features: Array, labels: Array) -> dict[str, Array]:
        if hasattr(self, "model_"):
            return {}
        return {
            "crps": np.concatenate([crps(self.survival(features[rows]), labels[rows]) for rows in _batches(labels)])
        }

    def forecast(self, data: Dataset, quantiles: Sequence[float] = (0.1, 0.5, 0.9)) -> pd.DataFrame:
        """Forecast the wait after each 0.1 s step of each trial.

        Parameters
        ----------
        data : Dataset
            With gaze areas.
        quantiles : sequence of float
            Of the wait, each from 0 to 1.

        Returns
        -------
        DataFrame
            `driver`, `trial`, `time`, the quantiles in s (`wait_50` is the median), and the measures that they rest on.
        """
        self.check_fitted()
        features = self.features()
        frames = []
        for trial in trial_arrays(data, objects=False):
            if not len(trial.samples):
                continue
            times, rows = features.of_trial(trial)
            waits = np.vstack([self._quantiles(rows[batch], quantiles) for batch in _batches(rows)])
            columns = [*(f"wait_{100 * quantile:g}" for quantile in quantiles), *features.names]
            keys = {"driver": trial.driver, "trial": trial.trial, "time": times}
            frames.append(pd.DataFrame(keys | dict(zip(columns, np.hstack([waits, rows]).T, strict=True))))
        if not frames:
            raise UserError("The data has neither samples nor glances, so there is nothing to forecast from.")
        return pd.concat(frames, ignore_index=True)

    def _check_hmms(self) -> None:
        if self.method == "schwarz" and not hasattr(self, "hmms_"):
            raise UserError("The measures of schwarz come from its HMMs. Fit it to a dataset first.")

    def _quantiles(self, features: Array, quantiles: Sequence[float]) -> Array:
        ended = 1 - self.survival(features)
        return np.column_stack([HORIZON * np.mean(ended < quantile, axis=1) for quantile in quantiles])


def _batches(rows: Array) -> list[slice]:
    return [slice(start, start + _BATCH) for start in range(0, len(rows), _BATCH)]
