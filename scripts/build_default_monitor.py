"""Rebuild the models of the `default` monitor, in gazeway/estimators/monitors/default/.

    python scripts/build_default_monitor.py

Run it after any change to the driver or to an estimator's features. It trains the three estimators, then the networks
that weigh them with the traffic, then picks each network's limit in closed loop. It uses only the seeds from SEED up.
"""

import json
from dataclasses import asdict, replace

import numpy as np
from scipy.special import logit
from sklearn.neural_network import MLPClassifier

import gazeway
from gazeway.core.progress import say, showing_progress
from gazeway.core.time import STEP
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.estimators import BaseMonitor
from gazeway.estimators.monitors.default import VARIANTS, DefaultMonitor
from gazeway.estimators.monitors.default.inputs import COLUMN, FOLDER, Inputs
from gazeway.estimators.monitors.default.networks import FILE, Network
from gazeway.scenarios import load_scenario

SEED = 7_000_000
# With a wait that has no memory, nothing that tells the time also tells of the hazard.
ANY_TIME = {"onset": "10 + min(exponential(30), 110)", "lead_in": 20}
ESTIMATOR_DATA = {
    "awareness": ("takeover", 600, {"lead_in": 20, "hazard": True}),
    "distraction": ("lead-braking", 200, {"lead_in": 120}),
    "attentiveness": ("silent-failure", 100, {"lead_in": 180}),
}
DRIVES = [
    ("silent-failure", 1500, ANY_TIME),
    ("silent-failure", 500, ANY_TIME | {"cruising_speed": "uniform(22, 34)"}),
    ("lead-braking", 500, ANY_TIME),
    ("lead-braking", 300, ANY_TIME | {"deceleration": "uniform(2, 7)", "ego.speed": "uniform(15, 32)"}),
    ("takeover", 1500, {"onset": 25, "hazard": True}),
    ("highway", 300, {"duration": 60}),
]
CAR = ("speed", "automated", "takeover_request", "pedal", "indicating")
AHEAD = ("lead_nearness", "lead_looming", "lead_braking", "lead_swerving", "lead_offset", "uncovered")
BESIDE = ("side_nearness", "side_looming", "side_offset")
EYES = ("away", "share_away")
INPUTS = {
    "ahead, both": (*CAR, *AHEAD, *EYES, "unseen", "attentiveness", "distraction"),
    "ahead, gaze": (*CAR, *EYES, "attentiveness", "distraction"),
    "ahead, traffic": (*CAR, *AHEAD),
    "beside, both": ("speed", *BESIDE, "lead_looming", "awareness"),
    "beside, gaze": ("speed", "side_offset", *EYES),
    "beside, traffic": ("speed", *BESIDE, "lead_looming"),
}
FORESIGHT = 1.0  # s before a hazard from which an alert counts as timely
LATE = 0.7  # the quantile of a scenario's response times above which a driver is late
CLOSE_CALL = 0.5  # 1/s of inverse time to collision with the vehicle behind
ALONGSIDE = 0.9  # the nearness of the vehicle beside, in a crash that counts as one with it
CUT_IN_STEPS = 60  # within which it follows
CALM_KEPT = 0.04  # of the steps without trouble ahead
EVENTFUL_KEPT = 5 * CALM_KEPT  # of those around a hazard or a swerve
CHANGING_KEPT = 0.2  # of those with the indicator on
LATELY_UNCOVERED = 0.3  # the input `uncovered`, above which a step is eventful
CHANCES = (0.06, 0.1, 0.15, 0.22)  # of trouble, tried as limits
ALERT_COST = 1e-4  # one alert an hour weighs as much as this crash rate
GAZE_CHANCES = {"ahead, gaze": (0.01, 0.02, 0.04, 0.06), "beside, gaze": (0.22, 0.4, 0.6)}  # these span other ranges
TUNING_TRIALS = 1000


class InputRecorder(BaseMonitor):
    """Keeps the monitor's inputs, and never alerts."""

    def reset(self, mask):
        self.inputs = Inputs(len(mask))
        self.rows = []

    def act(self, samples, objects):
        self.rows.append(self.inputs.update(samples, objects).astype(np.float32))
        return np.zeros(len(samples), int)


def train_estimators():
    for number, (name, (scenario, drivers, settings)) in enumerate(ESTIMATOR_DATA.items()):
        tables = ["samples", "truth", "objects", "events"]
        data = gazeway.generate(scenario, drivers, SEED + number, settings=settings, tables=tables, workers=1)
        gazeway.train(name, data, FOLDER / f"{name}.json", overwrite=True)


def examples(scenario, count, settings, seed):
    """For "ahead" and "beside", the inputs and whether trouble followed, from drivers with no monitor."""
    recorder = InputRecorder()
    keys = [(driver, 0) for driver in range(count)]
    plan = make_plan(load_scenario(scenario, settings=settings))
    trials = record(plan, keys, seed, ["trials"], recorder)["trials"].to_pandas()
    rows = np.array(recorder.rows)  # [step, driver, input]
    times = STEP * np.arange(1, len(rows) + 1)[:, None]
    running = times < trials["duration"].to_numpy()

    hazard = trials["hazard_time"].to_numpy()
    response = trials["brake_response_time"].fillna(trials["duration"] - hazard).to_numpy()
    late = response > np.quantile(np.append(response[~np.isnan(hazard)], 0), LATE)
    unwarned = rows[..., COLUMN["takeover_request"]].max(axis=0) == 0  # a request is an alert already
    trouble = late & unwarned & (times > hazard - FORESIGHT) & (times < hazard + response)
    eventful = (rows[..., COLUMN["uncovered"]] > LATELY_UNCOVERED) | (times > hazard - FORESIGHT)
    draws = np.random.default_rng(seed).random(trouble.shape)
    chance = np.where(eventful, EVENTFUL_KEPT, CALM_KEPT)
    kept = running & (draws < chance)

    close = (rows[..., COLUMN["rear_looming"]] > CLOSE_CALL) & running
    last = running & (times >= trials["duration"].to_numpy() - 1.5 * STEP)
    close |= last & trials["collided"].to_numpy() & (rows[..., COLUMN["side_nearness"]] > ALONGSIDE)
    so_far = np.cumsum(close, axis=0)
    cuts_in = so_far[np.minimum(np.arange(len(rows)) + CUT_IN_STEPS, len(rows) - 1)] > so_far
    changing = running & (rows[..., COLUMN["indicating"]] > 0) & (draws < CHANGING_KEPT)
    return {
        "ahead": (rows[kept], trouble[kept], CALM_KEPT / chance[kept]),
        "beside": (rows[changing], cuts_in[changing], np.ones(changing.sum())),
    }


def fit_network(inputs, rows, trouble, weights):
    values = rows[:, [COLUMN[name] for name in inputs]].astype(float)
    centre = values.mean(axis=0)
    scale = values.std(axis=0)
    learner = MLPClassifier((16,), alpha=1e-3, batch_size=512, learning_rate_init=0.01, tol=3e-4, random_state=0)
    learner.fit((values - centre) / scale, trouble, sample_weight=weights)
    first, last = learner.coefs_
    first_bias, last_bias = learner.intercepts_
    layers = [first / scale[:, None], last]
    biases = [first_bias - (centre / scale) @ first, last_bias]
    return Network(list(inputs), *np.quantile(values, [1e-4, 1 - 1e-4], axis=0), layers, biases, limit=logit(0.1))


def with_best_limit(networks, name, monitor):
    """Crashes count ahead, and unsafe takeovers beside; both are weighed against alerts."""
    ahead = name.startswith("ahead")
    chances = GAZE_CHANCES.get(name, CHANCES)
    tried = {str(chance): replace(networks[name], limit=logit(chance)) for chance in chances}
    monitors = {chance: DefaultMonitor(monitor, networks=networks | {name: each}) for chance, each in tried.items()}
    scenario, settings = ("silent-failure", {}) if ahead else ("takeover", {"onset": 25, "hazard": True})
    trials = TUNING_TRIALS * (2 if name.endswith("both") else 1)
    rows = gazeway.compare(scenario, monitors, trials, SEED + 100, settings=settings)
    costs = {
        row["monitor"]: (row["crash_rate"] if ahead else 1 - row["safe_share"]) + ALERT_COST * row["alerts_per_hour"]
        for row in rows
    }
    say(f"{name}: {', '.join(f'{chance} costs {cost:.4f}' for chance, cost in costs.items())}")
    return tried[min(reversed(costs), key=costs.get)]


def fit_networks():
    parts = [examples(*drive, SEED + 10 + number) for number, drive in enumerate(DRIVES)]
    networks = {}
    for name, inputs in INPUTS.items():
        say(f"Fitting {name}")
        pieces = zip(*(part[name.partition(",")[0]] for part in parts), strict=True)
        networks[name] = fit_network(inputs, *map(np.concatenate, pieces))
    return networks


def tune(networks):
    for monitor, variant in VARIANTS.items():
        for name in (f"ahead, {variant}", f"beside, {variant}"):
            networks[name] = with_best_limit(networks, name, monitor)
    return networks


def save(networks):
    content = {"format_version": 1, "networks": {name: asdict(network) for name, network in networks.items()}}
    FILE.write_text(json.dumps(content, default=lambda array: array.round(6).tolist()) + "\n")


if __name__ == "__main__":
    with showing_progress():
        train_estimators()
        save(tune(fit_networks()))
