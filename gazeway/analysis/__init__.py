"""Scan paths, optimal matching, clustering, HMMs, and eye-movement and steering measures."""

from gazeway.core.lazy import lazy_names

_HOMES = {
    "ScanPaths": "sequences",
    "scan_paths": "sequences",
    "optimal_matching": "matching",
    "substitution_costs": "matching",
    "transition_rates": "matching",
    "cluster_paths": "clustering",
    "HMM": "hmm",
    "filter_states": "hmm",
    "first_glance_distribution": "hmm",
    "sample_paths": "hmm",
    "simulate_first_glance": "hmm",
    "log_likelihood": "forward_backward",
    "bic": "hmm_fitting",
    "classify": "hmm_fitting",
    "compare_state_counts": "hmm_fitting",
    "fit_hmm": "hmm_fitting",
    "fit_behaviours": "behaviours",
    "ks_distance": "glance_lengths",
    "stays": "glance_lengths",
    "steady_switching": "gaze_model",
    "Behaviour": "gaze_model",
    "GazeModel": "gaze_model",
    "chained_behaviour": "gaze_model",
    "eye_movements": "eye_movement",
    "measures": "measuring",
    "steering_entropy": "steering",
    "steering_errors": "steering",
}

__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
