from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from gazeway import UserError
from gazeway.analysis import cluster_paths, optimal_matching, substitution_costs, transition_rates

LINKAGES = {"agnes_ward": "ward", "agnes_average": "average", "hclust_ward_D": "ward.D", "hclust_ward_D2": "ward"}


def test_rates_costs_distances_and_partitions_equal_rs():
    assert_equal_to_r(Path(__file__).parent / "traminer", ".csv.gz")


@pytest.mark.parametrize("variant", ["complete", "missing", "unequal"])
def test_the_simpler_variants_equal_rs_too(reference_data, variant):
    assert_equal_to_r(reference_data / "traminer" / variant, ".csv")


def assert_equal_to_r(folder, suffix):
    def read(name):
        return pd.read_csv(folder / f"{name}{suffix}", index_col=0, keep_default_na=False)

    sequences = [[None if cell == "NA" else cell for cell in row if cell] for row in read("sequences").to_numpy()]
    expected = {"transition_rates": transition_rates, "substitution_costs": substitution_costs}
    for name, function in (expected | {"om_distances": optimal_matching}).items():
        theirs = read(name).to_numpy()
        np.testing.assert_allclose(function(sequences)[: len(theirs), : len(theirs)], theirs, rtol=0, atol=1e-9)
    for column, linkage in LINKAGES.items():
        assert adjusted_rand_score(read("clusters_k4")[column], cluster_paths(sequences, 4, linkage).labels) == 1


def edit_distance(first, second, costs, indel):
    row = indel * np.arange(len(second) + 1)
    for a in first:
        above, row = row, [row[0] + indel]
        for j, b in enumerate(second):
            row.append(min(above[j] + costs[a, b], above[j + 1] + indel, row[j] + indel))
    return row[-1]


@pytest.mark.parametrize("indel", [0.4, 1, 3])
def test_distances_equal_the_textbook_recurrence(indel):
    random = np.random.default_rng(0)
    codes = [random.integers(-1, 3, random.integers(12)) for _ in range(45)]
    sequences = [[None if code < 0 else "abc"[code] for code in each] for each in codes]
    costs = substitution_costs(sequences)
    expected = [[edit_distance(first, second, costs, indel) for second in codes] for first in codes]
    np.testing.assert_allclose(optimal_matching(sequences, indel=indel), expected, atol=1e-12)


def test_nothing_and_nan_are_handled():
    assert optimal_matching([]).shape == (0, 0)
    assert optimal_matching([[], [None, None], [np.nan, None]]).tolist() == [[0, 2, 2], [2, 0, 0], [2, 0, 0]]


def test_costs_of_the_wrong_size_are_refused():
    with pytest.raises(UserError, match="3 by 3"):
        optimal_matching(["ab", "ba"], costs=np.ones((2, 2)))


def test_paths_outside_the_sample_join_their_own_kind():
    random = np.random.default_rng(0)
    kind = random.integers(3, size=400)
    sequences = [random.choice(3, 40, p=np.roll([0.8, 0.1, 0.1], each)) for each in kind]
    clustering = cluster_paths(sequences, 3, sample_size=60)
    assert len(clustering.sample) == 60
    assert adjusted_rand_score(kind, clustering.labels) == 1
