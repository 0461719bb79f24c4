"""HMM fitting against hmmlearn's `scaling` implementation, on one core: the same EM steps from the same start."""

import os
import time

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from gazeway.analysis import HMM, sample_paths
from gazeway.analysis.sequences.forward_backward import Runs
from gazeway.analysis.sequences.hmm_fitting import improve_hmm

ITERATIONS = 20
AREAS = ("task", "front", "left_window", "rear_mirror")
GAZE = HMM(
    np.array([0.5, 0.4, 0.1]),
    np.array([[0.92, 0.07, 0.01], [0.09, 0.87, 0.04], [0.1, 0.25, 0.65]]),
    np.array([[0.99, 0.01, 0, 0], [0.01, 0.98, 0.005, 0.005], [0.02, 0.08, 0.5, 0.4]]),
)
NOISE = HMM(np.ones(1), np.ones((1, 1)), np.full((1, 4), 0.25))  # the worst case: hardly any runs

print("source  paths   steps  states  ours, ms  hmmlearn, ms  ratio  largest difference")
cases = [("gaze", 20, 120, 3), ("gaze", 500, 120, 3), ("gaze", 500, 120, 5), ("gaze", 500, 120, 12)]
for source, count, length, states in [*cases, ("gaze", 4, 15_000, 3), ("noise", 500, 120, 3)]:
    paths = sample_paths(GAZE if source == "gaze" else NOISE, np.full(count, length), AREAS)
    random = np.random.default_rng(0)
    guess = HMM(
        *(random.dirichlet(np.ones(size), rows) for rows, size in ((None, states), (states, states), (states, 4)))
    )
    improve_hmm(guess, Runs.of(paths), iterations=1)  # loads the compiled code

    began = time.process_time()
    fitted, _ = improve_hmm(guess, Runs.of(paths), prior=0.0, iterations=ITERATIONS, tolerance=0)
    ours = time.process_time() - began

    peer = CategoricalHMM(
        states, n_features=4, n_iter=ITERATIONS, tol=-np.inf, init_params="", implementation="scaling"
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = guess
    began = time.process_time()
    peer.fit(paths.codes[:, None].astype(int), paths.lengths)
    theirs = time.process_time() - began

    difference = np.abs(fitted.transition - peer.transmat_).max()
    figures = f"{ours * 1e3:9.1f} {theirs * 1e3:13.1f} {theirs / ours:6.1f} {difference:19.1e}"
    print(f"{source:6} {count:6} {length:7} {states:7} {figures}")
