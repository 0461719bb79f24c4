"""What a dataset holds, in a few figures."""

from typing import Any

import numpy as np

from gazeway.data.areas import GAZE_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.schemas import KEYS


def summarise(data: Dataset) -> dict[str, Any]:
    """Drivers, trials, rate, time in each area and the share missing.

    `missing` is the share of the trials' time with no known area or, where there are no areas, of samples without gaze.
    """
    seconds = np.zeros(len(GAZE_AREAS))
    steps = []
    lost = 0
    samples = 0
    glances = 0
    for part in data.parts(["samples", "glances"]):
        known = part.glances.dropna(subset="area")
        seconds += np.bincount(known["area"].cat.codes, known["end"] - known["start"], len(GAZE_AREAS))
        rows = part.read("samples", ["time", "gaze_yaw"])
        step = rows.groupby(list(KEYS))["time"].diff()
        steps.append(step[step < 1.5 * step.median()].mean())  # dropped samples do not lower the rate
        lost += rows["gaze_yaw"].isna().sum() if "gaze_yaw" in rows else len(rows)
        samples = samples + len(rows)
        glances = glances + len(part.glances)
    duration = float(np.sum(data.trials.get("duration", 0.0)))
    steps = [step for step in steps if step > 0]
    missing = 1 - seconds.sum() / duration if glances and duration else lost / max(samples, 1)
    return {
        "drivers": len(data.drivers),
        "trials": len(data.keys),
        "duration": round(duration, 6),
        "rate": round(1 / float(np.median(steps)), 1) if steps else None,
        "samples": samples,
        "glances": glances,
        "time_in_area": {area: round(float(time), 6) for area, time in zip(GAZE_AREAS, seconds, strict=True) if time},
        "missing": round(max(float(missing), 0.0), 6),
        "tables": list(data.tables),
    }
