"""What a dataset holds, in a few figures."""

from collections import Counter
from typing import Any

import numpy as np

from gazeway.data.areas import GAZE_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.glances import find_glances
from gazeway.data.schemas import KEYS

_DIRECTIONS = ["gaze_yaw", "eye_yaw", "gaze_x"]


def summarise(data: Dataset) -> dict[str, Any]:
    """Count a dataset's drivers, trials, samples and glances.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    dict
        `glances`, `time_in_area` and `time_in_own_area` follow ISO 15007's definition of a glance, and `intervals`
        counts the rows as recorded. `missing` is the share of the trials' time that is in no glance or, where there
        are no areas, of samples without gaze.
    """
    seconds: dict[str, Counter[str]] = {"area": Counter(), "own_area": Counter()}
    counts: Counter[str] = Counter()
    steps = []
    for part in data.parts(["samples", "glances"], ["time", "start", "end", *seconds, *_DIRECTIONS]):
        if len(part.glances):
            glances = find_glances(part.glances).dropna(subset="area")
            for column in glances.columns.intersection(list(seconds)):
                times = (glances["end"] - glances["start"]).groupby(glances[column], observed=True).sum()
                seconds[column].update(times.to_dict())
            counts.update(glances=len(glances), intervals=len(part.glances))
        samples = part.read("samples", ["time", *_DIRECTIONS])
        step = samples.groupby(list(KEYS))["time"].diff()
        steps.append(step[step < 1.5 * step.median()].mean())  # dropped samples do not lower the rate
        is_seen = samples[samples.columns.intersection(_DIRECTIONS)].notna().any(axis=1)
        counts.update(samples=len(samples), lost=int((~is_seen).sum()))
    duration = float(np.sum(data.trials.get("duration", 0.0)))
    steps = [step for step in steps if step > 0]
    if counts["intervals"] and duration:
        missing = 1 - sum(seconds["area"].values()) / duration
    else:
        missing = counts["lost"] / counts["samples"] if counts["samples"] else 1.0
    return {
        "drivers": len(data.drivers),
        "trials": len(data.keys),
        "duration": round(duration, 6),
        "rate": round(1 / float(np.median(steps)), 1) if steps else None,
        "samples": counts["samples"],
        "glances": counts["glances"],
        "intervals": counts["intervals"],
        "time_in_area": {area: round(seconds["area"][area], 6) for area in GAZE_AREAS if seconds["area"][area]},
        "time_in_own_area": {name: round(time, 6) for name, time in seconds["own_area"].items()},
        "missing": round(max(float(missing), 0.0), 6),
        "tables": list(data.tables),
    }
