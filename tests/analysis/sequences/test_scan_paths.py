import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from gazeway import Dataset, UserError
from gazeway.analysis import ScanPaths, ks_distance, scan_paths, stays
from gazeway.analysis.sequences.scan_paths import habitual_paths


def glances(*rows, trial=0):
    return pd.DataFrame(rows, columns=["start", "end", "area"]).assign(driver="a", trial=trial)


def test_a_step_takes_the_majority_area_and_gaps_are_missing():
    rows = [(10, 10.3, "front"), (10.3, 10.4, "task"), (10.4, 10.45, "front"), (10.45, 10.55, "task")]
    rows += [(10.7, 11, "front"), (11, 11.25, None), (11.25, 11.375, "task"), (11.375, 11.5, "front")]
    paths, keys = scan_paths(glances(*rows[::-1]))
    assert paths.labels() == [["front", "task", None, "front", None, "task"]]
    assert keys.to_dict("records") == [{"driver": "a", "trial": 0, "start": 10}]


def test_an_unknown_area_is_named():
    with pytest.raises(UserError, match="'frnt'"):
        scan_paths(glances((0, 1, "frnt")))


@pytest.mark.parametrize("column", ["event_start", "hazard_time"])
def test_habit_ends_where_a_conflict_begins(column):
    trials = pd.DataFrame({"driver": "a", "trial": [0, 1], column: [2, np.nan]})
    data = Dataset({"trials": trials, "glances": pd.concat([glances((0, 5, "front"), trial=each) for each in (0, 1)])})
    assert habitual_paths(data, 4)[0].lengths.tolist() == [8, 20]


def test_windows_never_span_two_paths():
    paths = ScanPaths.from_labels(["abcab", "", "ca", "b"])
    windows, source = paths.windows(2)
    assert (["".join(each) for each in windows.labels()], source.tolist()) == (["ab", "ca", "ca"], [0, 0, 2])
    assert ["".join(each) for each in paths.windows(3, shortest=2)[0].labels()] == ["abc", "ab", "ca"]


def test_a_stay_counts_only_if_both_its_ends_were_seen():
    path = ["task", "front", "front_left", "task", "rear_mirror", "task", "front", None, "task", "front"]
    paths = ScanPaths.from_labels([path, [], ["front"]])
    assert {side: each.tolist() for side, each in stays(paths, 2).items()} == {"road": [1.0], "away": [1.5]}
    assert stays(paths, 2, cut=True)["road"].tolist() == [1.0, 0.5, 0.5, 0.5]


def test_ks_distance_equals_scipys():
    first, second = np.random.default_rng(0).poisson([[3], [4]], (2, 200))
    assert ks_distance(first, second[:90]) == pytest.approx(ks_2samp(first, second[:90]).statistic)
