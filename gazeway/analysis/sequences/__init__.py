"""From scan paths to gaze models: optimal matching, clustering and hidden Markov models."""
