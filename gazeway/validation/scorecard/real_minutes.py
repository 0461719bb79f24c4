"""How well a classifier tells simulated minutes of driving from real ones, by the SDs of steering, lane and speed."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazeway.validation.scorecard.rows import CHECK, Bench, ScorecardRow
from gazeway.validation.scorecard.vehicle_control import SOURCE, drive, figures

FOLDER = "sim1"
MINUTE = 60  # rows
SIMULATED_DRIVERS = 200
FOLDS = 5
TREES = 100
LEAST_LEAF = 5  # minutes
ALIKE = 0.75  # the highest AUC that counts as a match; assumed
SDS = ["wheel", "wheel_change", "lane", "speed"]
# The file of each condition, and its label there.
_REAL = {"plain": ("cognitive.csv", 0), "texting": ("texting.csv", 1), "load": ("cognitive.csv", 1)}


def minutes(rows: pd.DataFrame) -> pd.DataFrame:
    """The driver and the SDs of each whole, unbroken minute of rows at 1 Hz."""
    begins_run = (rows["time"].diff().round(1) != 1) | (rows["driver"] != rows["driver"].shift())
    begins_minute = rows.groupby(begins_run.cumsum()).cumcount() % MINUTE == 0
    rows = rows.assign(minute=begins_minute.cumsum())
    rows = rows[rows.groupby("minute")["time"].transform("size") == MINUTE]
    return figures(rows, "minute")[SDS].assign(driver=rows.groupby("minute")["driver"].first().astype(str))


def told_apart(real: pd.DataFrame, simulated: pd.DataFrame) -> float:
    """The AUC of a random forest on the minutes of drivers whom it was not trained on."""
    from sklearn.ensemble import RandomForestClassifier  # slow to import
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

    both = pd.concat([real.assign(driver="real " + real["driver"]), simulated])
    is_real = np.arange(len(both)) < len(real)
    forest = RandomForestClassifier(TREES, min_samples_leaf=LEAST_LEAF, class_weight="balanced", random_state=0)
    features = both[SDS].assign(roughness=both["wheel_change"] / both["wheel"])  # trees cannot divide
    chances = cross_val_predict(
        forest, features, is_real, groups=both["driver"], cv=StratifiedGroupKFold(FOLDS), method="predict_proba"
    )
    return float(roc_auc_score(is_real, chances[:, 1]))


def _real_minutes(folder: Path, condition: str) -> pd.DataFrame:
    """Of the drivers at odd places in the sorted list. The others have set parameters."""
    name, label = _REAL[condition]
    everyone = sorted(set(pd.read_csv(folder / "cognitive.csv", usecols=["driver"])["driver"]))
    rows = pd.read_csv(folder / name)
    return minutes(rows[rows["driver"].isin(everyone[1::2]) & (rows["distracted"] == label)])


def real_or_simulated(bench: Bench) -> list[ScorecardRow]:
    """There are no rows unless the data folder holds the study's drives."""
    if bench.data is None or not all((bench.data / FOLDER / name).is_file() for name, _ in _REAL.values()):
        return []
    rows = []
    for condition in _REAL:
        simulated = minutes(drive(bench, condition, SIMULATED_DRIVERS))
        auc = told_apart(_real_minutes(bench.data / FOLDER, condition), simulated)
        meaning = "AUC of telling real from simulated minutes by their SDs"
        rows.append(ScorecardRow(f"{condition}_told_apart", CHECK, auc, 0.5, 0.0, ALIKE, meaning, SOURCE))
    return rows
