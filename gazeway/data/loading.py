"""The one way in for data: a dataset folder, or recordings as their tools saved them."""

from pathlib import Path

import pandas as pd

from gazeway.data.areas import GAZE_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.folder import Location, is_url
from gazeway.data.schemas import KEYS

_AREAS = {name: name for name in GAZE_AREAS} | {
    "forward": "front",
    "left_forward": "front_left",
    "right_forward": "front_right",
    "rearview_mirror": "rear_mirror",
    "instrument_cluster": "instruments",
    "cell_phone": "task",
    "center_stack": "task",
    "interior_object": "task",
    "passenger": "other",
}


def load(source: Dataset | Location) -> Dataset:
    """Open a dataset folder, or read a recording."""
    if isinstance(source, Dataset):
        return source
    if is_url(source) or Path(source).is_dir():
        return Dataset.open(source)
    rows = pd.read_csv(source)
    if "area" in rows:
        rows["area"] = rows["area"].str.replace(" ", "_").map(_AREAS)
    trials = rows.groupby(list(KEYS), as_index=False)[list(rows.columns.intersection(["event_start"]))].first()
    tables = {
        "trials": trials,
        "glances" if "start" in rows else "samples": rows.drop(columns="event_start", errors="ignore"),
    }
    if "distracted" in rows:
        tables["truth"] = rows[[*KEYS, "time", "distracted"]]
    return Dataset(tables)
