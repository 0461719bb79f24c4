"""Fit both eye-movement methods to the Lund recordings, and score them on viewers that they were not fitted to.

    python scripts/fit_eye_movements.py $GAZEWAY_DATA [--save]

The recordings and labels are by Larsson, Nyström and Stridh (2013) and Andersson et al. (2017).
"""

import argparse
import itertools
import json
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.metrics import cohen_kappa_score
from sklearn.preprocessing import StandardScaler

from gazeway import analysis
from gazeway.analysis.movements.adaptive import (
    BLOCKS_AROUND,
    KEPT_BLOCKS,
    PURSUIT_FEATURES,
    SACCADE_FEATURES,
    Adaptive,
    may_be_saccade,
    update_adaptive,
)
from gazeway.analysis.movements.gaze_trace import KEPT_FRAMES, MOVEMENTS, MovementKind
from gazeway.analysis.movements.identification import PARAMETER_FILE, identification, movement_codes
from gazeway.data.sensors import Sample
from gazeway.estimators.learning import logistic

SCORED = (MovementKind.FIXATION, MovementKind.SACCADE, MovementKind.PURSUIT)
CODES = {MOVEMENTS[kind]: kind.value for kind in SCORED}
CODERS = ("coder_ra", "coder_mn")
# Degraded copies teach the weights other trackers: (added jitter in degrees, one sample kept in this many, weight).
COPIES = {
    "as recorded": (0, 1, 1.0),
    "jitter 0.07°": (0.07, 1, 0.1),
    "jitter 0.15°": (0.15, 1, 0.1),
    "jitter 0.4°": (0.4, 1, 0.1),
    "30 Hz": (0.03, 2, 0.2),
    "20 Hz": (0.03, 3, 0.2),
}
SACCADE_C = 1  # the inverse strength of each regression's penalty
PURSUIT_C = 0.005
PURSUIT_THRESHOLD = 0.44  # kappa peaks at k / 2 + (1 - k) * prevalence, for k = 0.7 and a third of pursuit
# The dispersion is the published one; the speeds lie between the published ranges.
LIMITS = {"dispersion": (1,), "pursuit_speed": (0.5, 1, 2, 3, 5), "saccade_speed": (30, 40, 50, 70)}


def degraded_trials(samples: pd.DataFrame) -> list[pd.DataFrame]:
    random = np.random.default_rng(0)
    trials = []
    for (copy, (jitter, keep, weight)), (_, trial) in itertools.product(COPIES.items(), samples.groupby("trial")):
        trial = trial.iloc[::keep].assign(version=copy, weight=weight)
        trial[["gaze_yaw", "gaze_pitch"]] += random.normal(0, jitter, (len(trial), 2))
        trials.append(trial)
    return trials


@numba.njit
def record_features(samples, states, weights):
    """The features that the kernel weighed for each sample; NaN where it weighed none."""
    state = states[0]
    times = samples["time"]
    saccade = np.full((len(samples), len(SACCADE_FEATURES)), np.nan)
    pursuit = np.full((len(samples), len(PURSUIT_FEATURES)), np.nan)
    for sample in samples:
        taken = state.taken
        closed = state.closed
        update_adaptive(state, sample, weights)
        if state.taken > taken and may_be_saccade(state):
            saccade[np.searchsorted(times, state.frames[(taken - 2) % KEPT_FRAMES].time)] = state.saccade_features
        if state.closed > closed:
            path = state.blocks[(closed - BLOCKS_AROUND) % KEPT_BLOCKS].path
            pursuit[np.searchsorted(times, path.start) : np.searchsorted(times, path.end)] = state.pursuit_features
    return saccade, pursuit


def features_of(trials: list[pd.DataFrame], parameters: dict) -> list[np.ndarray]:
    weights = identification("adaptive", parameters)[0]["weights"]
    found = []
    for trial in trials:
        samples = Sample.zeros(len(trial) + KEPT_BLOCKS)
        samples["time"] = np.r_[trial.time, trial.time.iloc[-1] + np.arange(1, KEPT_BLOCKS + 1)]
        for name in ("gaze_yaw", "gaze_pitch"):
            samples[name] = np.r_[trial[name], np.full(KEPT_BLOCKS, np.nan)]
        found.append([features[: len(trial)] for features in record_features(samples, Adaptive.zeros(1), weights)])
    return [np.concatenate(features) for features in zip(*found, strict=True)]


def regress(features: np.ndarray, names: tuple, rows: pd.DataFrame, kind: str, others: list[str], c: float) -> dict:
    """Logistic weights on the features as they are, from both coders' labels."""
    labels = np.concatenate([rows[coder].to_numpy(str) for coder in CODERS])
    features = np.tile(features[:, 1:], (len(CODERS), 1))
    weight = np.r_[rows.weight, rows.weight / 2]
    used = np.isfinite(features).all(axis=1) & np.isin(labels, [kind, *others])
    scaler = StandardScaler().fit(features[used])
    model = logistic(c, max_iter=500).fit(scaler.transform(features[used]), labels[used] == kind, weight[used])
    slopes = model.coef_[0] / scaler.scale_
    return dict(zip(names, np.r_[model.intercept_ - slopes @ scaler.mean_, slopes].round(4).tolist(), strict=True))


def label(trials: list[pd.DataFrame], method: str, parameters: dict) -> np.ndarray:
    identifier = identification(method, parameters)
    return np.concatenate([movement_codes(t.time, t.gaze_yaw, t.gaze_pitch, identifier) for t in trials])


def kappas(rows: pd.DataFrame, codes: np.ndarray) -> dict[str, float]:
    """Cohen's kappa for each movement, over the samples that the first coder calls one of the three."""
    truth = rows.coder_ra.map(CODES).to_numpy(float)
    scored = ~np.isnan(truth)
    return {MOVEMENTS[kind]: cohen_kappa_score(truth[scored] == kind, codes[scored] == kind) for kind in SCORED}


def fit(trials: list[pd.DataFrame]) -> dict:
    rows = pd.concat(trials)
    fitted = {
        "saccade": dict.fromkeys(SACCADE_FEATURES, 0.0),
        "pursuit": dict.fromkeys(PURSUIT_FEATURES, 0.0),
        "liang": dict.fromkeys(LIMITS, 1.0),
    }
    features, _ = features_of(trials, fitted)
    fitted["saccade"] = regress(features, SACCADE_FEATURES, rows, "saccade", ["fixation", "pursuit"], SACCADE_C)
    _, features = features_of(trials, fitted)  # the saccades found now shape the blocks
    fitted["pursuit"] = regress(features, PURSUIT_FEATURES, rows, "pursuit", ["fixation"], PURSUIT_C)
    fitted["pursuit"]["constant"] = round(fitted["pursuit"]["constant"] - logit(PURSUIT_THRESHOLD), 4)

    # Liang's limits do not adapt, so one set has to serve both a clean tracker and a laboratory one in a car.
    trials = [trial for trial in trials if trial.version.iloc[0] in ("as recorded", "jitter 0.15°")]
    rows = pd.concat(trials)
    grid = [dict(zip(LIMITS, values, strict=True)) for values in itertools.product(*LIMITS.values())]
    fitted["liang"] = max(grid, key=lambda g: sum(kappas(rows, label(trials, "liang", fitted | {"liang": g})).values()))
    return fitted


def cross_validate(trials: list[pd.DataFrame]) -> pd.DataFrame:
    """Each viewer's samples, labelled with parameters fitted to the other viewers."""
    labelled = []
    for viewer in sorted({trial.driver.iloc[0] for trial in trials}):
        own = [trial for trial in trials if trial.driver.iloc[0] == viewer]
        fitted = fit([trial for trial in trials if trial.driver.iloc[0] != viewer])
        labelled.append(pd.concat(own).assign(**{name: label(own, name, fitted) for name in ("adaptive", "liang")}))
    rows = pd.concat(labelled)
    return rows.assign(second_coder=rows.coder_mn.map(CODES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lund2013/")
    parser.add_argument("--save", action="store_true", help="replace the package's parameters")
    arguments = parser.parse_args()
    trials = degraded_trials(pd.read_csv(arguments.data / "lund2013" / "samples_60hz.csv"))

    rows = cross_validate(trials)
    groups = dict(list(rows.groupby("version", sort=False)))
    groups |= dict(list(groups["as recorded"].groupby("stimulus")))
    scores = {
        (name, method): kappas(group, group[method].to_numpy())
        for name, group in groups.items()
        for method in ("adaptive", "liang", "second_coder")
    }
    print(pd.DataFrame(scores).T.unstack(sort=False).swaplevel(axis=1).sort_index(axis=1).round(3).to_string())

    if arguments.save:
        source = "Fitted to the recordings of Larsson et al. (2013) and Andersson et al. (2017)."
        text = json.dumps({"source": source} | fit(trials), indent=2)
        (Path(analysis.__file__).parent / "movements" / PARAMETER_FILE).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
