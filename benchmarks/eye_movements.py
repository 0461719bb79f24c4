"""Eye-movement identification against REMoDNaV on one core, and the time to measure an hour of driving.

pip install remodnav
python benchmarks/eye_movements.py $GAZEWAY_DATA
"""

import contextlib
import logging
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from remodnav import EyegazeClassifier

from gazeway import Dataset
from gazeway.analysis import eye_movements, measures

RATE = 60  # Hz


def cpu_time(work: Callable[[], object], repeats: int = 5) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def remodnav(_: np.ndarray, yaw: np.ndarray, pitch: np.ndarray) -> object:
    """With the two settings that it needs to accept 60 Hz."""
    classifier = EyegazeClassifier(px2deg=1, sampling_rate=RATE, min_saccade_duration=0.02)
    return classifier(
        classifier.preproc(np.rec.fromarrays([yaw.copy(), pitch.copy()], names="x,y"), savgol_length=0.055)
    )


def compare(name: str, recordings: list[tuple[np.ndarray, ...]]) -> None:
    count = sum(len(recording[0]) for recording in recordings)
    peer = cpu_time(lambda: [remodnav(*recording) for recording in recordings], repeats=2)
    print(f"{name}: REMoDNaV {count / peer:,.0f} samples/s")
    for method in ("adaptive", "liang"):
        ours = cpu_time(lambda method=method: [eye_movements(*recording, method) for recording in recordings])
        print(f"  {method}: {count / ours:,.0f} samples/s, {peer / ours:.0f} times")


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    recordings = []
    for _, trial in pd.read_csv(Path(sys.argv[1]) / "lund2013" / "samples_60hz.csv").groupby("trial"):
        recording = tuple(trial[name].to_numpy() for name in ("time", "gaze_yaw", "gaze_pitch"))
        with contextlib.suppress(ValueError, IndexError):  # it fails on a few, which neither side is timed on
            remodnav(*recording)
            recordings.append(recording)
    compare(f"{len(recordings)} recordings of up to 10 s", recordings)

    yaw, pitch = (np.resize(np.concatenate([each[axis] for each in recordings]), 3600 * RATE) for axis in (1, 2))
    seconds = np.arange(len(yaw)) / RATE
    compare("The same, joined into 10 minutes", [tuple(each[: 600 * RATE] for each in (seconds, yaw, pitch))])

    columns = {"time": seconds, "gaze_yaw": yaw, "gaze_pitch": pitch, "steering": np.sin(seconds), "area": "front"}
    hour = Dataset({"samples": pd.DataFrame({"driver": 0, "trial": 0} | columns)})
    print(f"Every measure of an hour, in windows of 10 s: {cpu_time(lambda: measures(hour, window=10)):.3f} s")


if __name__ == "__main__":
    main()
