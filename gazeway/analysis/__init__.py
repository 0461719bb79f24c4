"""Scan paths, optimal matching, clustering, HMMs, and eye-movement and steering measures."""

from gazeway.core.lazy import lazy_names

_HOMES = {
    "ScanPaths": "sequences.scan_paths",
    "scan_paths": "sequences.scan_paths",
    "optimal_matching": "sequences.matching",
    "substitution_costs": "sequences.matching",
    "transition_rates": "sequences.matching",
    "cluster_paths": "sequences.clustering",
    "HMM": "sequences.hmm",
    "filter_states": "sequences.hmm",
    "first_glance_distribution": "sequences.hmm",
    "sample_paths": "sequences.hmm",
    "simulate_first_glance": "sequences.hmm",
    "log_likelihood": "sequences.forward_backward",
    "bic": "sequences.hmm_fitting",
    "classify": "sequences.hmm_fitting",
    "compare_state_counts": "sequences.hmm_fitting",
    "fit_hmm": "sequences.hmm_fitting",
    "fit_behaviours": "sequences.behaviours",
    "ks_distance": "sequences.glance_lengths",
    "stays": "sequences.glance_lengths",
    "steady_switching": "sequences.gaze_model",
    "Behaviour": "sequences.gaze_model",
    "GazeModel": "sequences.gaze_model",
    "chained_behaviour": "sequences.gaze_model",
    "eye_movements": "movements.identification",
    "measures": "metrics.measures",
    "steering_entropy": "metrics.steering",
    "steering_errors": "metrics.steering",
}

__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
