"""Optimal matching against sequenzo, on one core: `pip install sequenzo`, then run this file."""

import contextlib
import io
import os
import time

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from sequenzo import SequenceData, get_distance_matrix

from gazeway.analysis import HMM, optimal_matching, sample_paths

AREAS = ("front", "left", "phone", "rear")
GAZE = HMM(np.full(4, 0.25), 0.8 * np.eye(4) + 0.2 * np.array([0.4, 0.1, 0.4, 0.1]), np.eye(4))


def least_time(function, *arguments, **options):
    """The least CPU time of three calls, and the result."""
    times = []
    for _ in range(3):
        began = time.process_time()
        result = function(*arguments, **options)
        times.append(time.process_time() - began)
    return min(times), result


print("paths  symbols  ours, pairs/s  sequenzo, pairs/s  ratio  largest difference")
for count, length in ((100, 120), (600, 120), (600, 24), (200, 600)):
    sequences = sample_paths(GAZE, np.full(count, length), AREAS).labels()
    frame = pd.DataFrame(sequences, columns=[str(step) for step in range(length)])
    with contextlib.redirect_stdout(io.StringIO()):
        data = SequenceData(frame.reset_index(), time=list(frame.columns), states=list(AREAS), id_col="index")
        theirs, expected = least_time(get_distance_matrix, data, method="OM", sm="TRATE", indel=1, norm="none")
    ours, distances = least_time(optimal_matching, sequences)
    pairs = count * (count - 1) / 2
    difference = np.abs(distances - np.asarray(expected)).max()
    print(f"{count:5} {length:8} {pairs / ours:14,.0f} {pairs / theirs:18,.0f} {theirs / ours:6.1f} {difference:19.1e}")
