"""Print the table of docs/estimators/awareness.md: train on one set of simulated drivers, and score on others.

Usage: python scripts/score_awareness.py [DRIVERS]
"""

import sys

import pandas as pd

import gazeway
from gazeway.estimators.awareness import Awareness
from gazeway.estimators.awareness.phases import SAFE_TTC, SMOOTH_LIMIT
from gazeway.estimators.scoring import predictions, reduction, scores
from gazeway.studies.hayashi_2021.takeover import analysed_examples

CONDITIONS = {
    "as trained": {},
    "weaker belief": {
        "driver.periphery": 9,
        "driver.position_learning": 0.4,
        "driver.speed_learning": 2.0,
        "driver.forgetting": 8,
    },
    "stronger belief": {
        "driver.periphery": 36,
        "driver.position_learning": 0.05,
        "driver.speed_learning": 0.25,
        "driver.forgetting": 50,
    },
    "vehicle tracker": {"tracker": "vehicle"},
}
ESTIMATORS = {
    "hayashi": Awareness("hayashi"),
    "glance-svm": Awareness("glance-svm"),
    "standard-glance": Awareness("standard-glance"),
    "default": Awareness(),
    "default, gaze and seen": Awareness(inputs="gaze,seen"),
    "default, without driving": Awareness(inputs="gaze,seen,traffic"),
    "default, without gaze": Awareness(inputs="traffic,driving"),
}


def simulate(drivers, seed, settings):
    options = {"settings": {"lead_in": 20, **settings}, "tables": ["samples", "objects", "truth"], "workers": 1}
    return gazeway.generate("takeover", drivers, seed, study=True, **options)


def predict(estimator, examples):
    return predictions([(estimator, examples)])


def print_row(condition, name, predicted, published=None):
    found = scores(predicted)
    fewer = ""
    low, high = found["intervals"]["accuracy"]
    if published is not None:
        saved = reduction(*(rows["predicted"] != rows["label"] for rows in (predicted, published)), predicted["driver"])
        fewer = "{:.0%} ({:.0%} to {:.0%})".format(saved["reduction"], *saved["interval"])
    errors = f"{1 - found['accuracy']:.1%} ({1 - high:.1%} to {1 - low:.1%})"
    cells = [condition, name, errors, f"{1 - found['majority_baseline']:.1%}", f"{found['auc']:.2f}"]
    print("|", " | ".join([*cells, f"{calibration_gap(predicted):.2f}", fewer]), "|", flush=True)


def calibration_gap(predicted):
    """The mean distance between the predicted and the observed share, over fifths of the examples."""
    fifths = predicted.groupby((predicted["probability"].rank(pct=True) * 4.999).astype(int))
    return (fifths["probability"].transform("mean") - fifths["label"].transform("mean")).abs().mean()


def print_harder_cases(condition, data, predicted):
    """The default where the outcome was still open, and at the earliest moment of phase 2."""
    default = ESTIMATORS["default"]
    examples = analysed_examples(default, data)
    so_far = pd.DataFrame(default.scored(examples).features, columns=examples.names)
    still_open = (so_far["peak_lateral_acceleration"] < SMOOTH_LIMIT) & (so_far["peak_urgency"] < 1 / SAFE_TTC)
    print_row(
        condition, "default, no limit broken yet", *(predicted[name][still_open] for name in ("default", "hayashi"))
    )
    phase_2 = examples[examples.features[:, examples.names.index("phase")] == 2]
    first = phase_2[~pd.Series(phase_2.drive).duplicated().to_numpy()]
    print_row(condition, "default, as phase 2 begins", predict(default, first))


def main(drivers=150):
    training = simulate(drivers, 101, {})
    for estimator in ESTIMATORS.values():
        estimator.fit(analysed_examples(estimator, training))
    running = Awareness(label="awareness").fit(training)
    print("| Drivers | Method | Errors | Commoner answer | AUC | Calibration gap | Fewer errors than `hayashi` |")
    print("|---" * 7 + "|")
    for condition, settings in CONDITIONS.items():
        data = simulate(drivers, 202, settings)
        chosen = ESTIMATORS if not settings else {name: ESTIMATORS[name] for name in ("hayashi", "default")}
        predicted = {name: predict(each, each.scored(analysed_examples(each, data))) for name, each in chosen.items()}
        for name, rows in predicted.items():
            print_row(condition, name, rows, None if name == "hayashi" else predicted["hayashi"])
        if not settings:
            print_harder_cases(condition, data, predicted)
        print_row(condition, "default on true awareness", predict(running, running.examples(data)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
