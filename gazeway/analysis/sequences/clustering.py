"""Hierarchical clustering of scan paths by their optimal-matching distances."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from gazeway.analysis.sequences.matching import Sequences, distances_between, optimal_matching, substitution_costs
from gazeway.analysis.sequences.scan_paths import ScanPaths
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
    """Cluster sequences hierarchically, by optimal matching.

    Parameters
    ----------
    sequences
        Lists of labels, with None for a missing sample, or `ScanPaths`.
    clusters
        The number of clusters, at most.
    linkage
        "ward" is R's `agnes(method="ward")` and `hclust(method="ward.D2")`. Also "ward.D", "average", "complete"
        and "single".
    sample_size
        The most paths in the tree. The others join the nearest cluster.
    seed
        For that sample.

    Returns
    -------
    Clustering
        Each path's label, and the tree.
    """
    check_choice("linkage", linkage, LINKAGES)
    paths = ScanPaths.from_labels(sequences)
    if len(paths) < 2 or clusters < 1:
        raise UserError("Clustering needs at least two sequences and one cluster.")
    random = np.random.default_rng(seed)
    costs = substitution_costs(paths)
    shuffled = random.permutation(len(paths))
    sample = np.sort(shuffled[:sample_size])
    rest = shuffled[sample_size:]
    condensed = squareform(optimal_matching(paths.take(sample), costs), checks=False)
    if linkage == "ward.D":
        tree = hierarchy.linkage(np.sqrt(condensed), "ward")
    else:
        tree = hierarchy.linkage(condensed, linkage)
    labels = np.zeros(len(paths), np.int64)
    labels[sample] = hierarchy.fcluster(tree, clusters, "maxclust") - 1
    if len(rest):
        labels[rest] = nearest_cluster(paths.take(rest), paths.take(sample), labels[sample], costs, seed)
    return Clustering(labels, sample, tree)


def nearest_cluster(paths: ScanPaths, clustered: ScanPaths, labels: Array, costs: Array, seed: int = 0) -> Array:
    """For each path, the label of the cluster whose centre is nearest, judged from a sample of its members."""
    random = np.random.default_rng(seed)
    clusters = np.unique(labels)
    to_centre = []
    for cluster in clusters:
        members = clustered.take(random.permutation(np.flatnonzero(labels == cluster))[:_EXEMPLARS])
        # The squared distance to a centre follows from the distances to and among the members.
        spread = np.mean(optimal_matching(members, costs) ** 2) / 2
        to_centre.append(np.mean(distances_between(paths, members, costs) ** 2, axis=1) - spread)
    return clusters[np.argmin(to_centre, axis=0)]
