"""Hierarchical clustering of scan paths by their optimal-matching distances."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from gazeway.analysis.matching import Sequences, distances_between, optimal_matching, substitution_costs
from gazeway.analysis.sequences import ScanPaths
from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array

LINKAGES = ("ward", "ward.D", "average", "complete", "single")
_EXEMPLARS = 32  # of each cluster, against which the paths outside the sample are matched


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Array  # each path's cluster, from 0
    sample: Array  # the paths in the tree; the others were assigned to the nearest cluster
    tree: Array  # SciPy's linkage matrix


def cluster_paths(
    sequences: Sequences, clusters: int = 4, linkage: str = "ward", sample_size: int = 2000, seed: int = 0
) -> Clustering:
    """At most `clusters` clusters. `ward` is R's `agnes(method="ward")` and `hclust(method="ward.D2")`."""
    check_choice("linkage", linkage, LINKAGES)
    paths = ScanPaths.from_labels(sequences)
    if len(paths) < 2 or clusters < 1:
        raise UserError("Clustering needs at least two sequences and one cluster.")
    random, costs = np.random.default_rng(seed), substitution_costs(paths)
    shuffled = random.permutation(len(paths))
    sample, rest = np.sort(shuffled[:sample_size]), shuffled[sample_size:]
    distances = optimal_matching(paths.take(sample), costs)
    condensed = squareform(distances, checks=False)
    if linkage == "ward.D":
        tree = hierarchy.linkage(np.sqrt(condensed), "ward")
    else:
        tree = hierarchy.linkage(condensed, linkage)
    labels = np.zeros(len(paths), np.int64)
    labels[sample] = hierarchy.fcluster(tree, clusters, "maxclust") - 1
    if len(rest):
        outside, to_centre = paths.take(rest), []
        for cluster in range(labels.max() + 1):
            members = random.permutation(np.flatnonzero(labels[sample] == cluster))[:_EXEMPLARS]
            squares = distances_between(outside, paths.take(sample[members]), costs) ** 2
            # The squared distance to a cluster's centre, from the distances to and among its members.
            to_centre.append(squares.mean(axis=1) - np.mean(distances[np.ix_(members, members)] ** 2) / 2)
        labels[rest] = np.argmin(to_centre, axis=0)
    return Clustering(labels, sample, tree)
