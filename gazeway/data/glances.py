"""Glances: intervals of gaze in one area."""

import numpy as np
import pandas as pd

from gazeway.data.dataset import Dataset
from gazeway.data.schemas import KEYS


def glances_before_event(data: Dataset) -> pd.DataFrame:
    """The glances up to each trial's `event_start`, where it has one: what follows is a reaction to that conflict."""
    glances = data.read("glances")
    trials = data.read("trials", ["event_start"])
    if "event_start" not in trials:
        return glances
    limit = glances[list(KEYS)].merge(trials, how="left", on=list(KEYS))["event_start"].to_numpy(float)
    glances["end"] = np.fmin(glances["end"], limit)
    return glances[glances["end"] > glances["start"]].reset_index(drop=True)
