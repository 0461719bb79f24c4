"""Measure the figures of docs/estimators/awareness.md: train on one set of simulated drivers, and score on others.

Usage: python scripts/score_awareness.py [DRIVERS]
"""

import sys

import pandas as pd

import gazeway
from gazeway.estimators.awareness import Awareness
from gazeway.estimators.awareness.phases import SAFE_TTC, SMOOTH_LIMIT
from gazeway.estimators.scoring import predictions, reduction, scores
from gazeway.experiments.studies.takeover import analysed_examples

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
    tables = ["samples", "objects", "truth"]
    return gazeway.generate("takeover", drivers, seed, study=True, settings=settings, tables=tables, workers=1)


def predict(estimator, examples):
    return predictions([(estimator, examples)])


def report(name, predicted, published=None):
    found = scores(predicted)
    low, high = found["intervals"]["accuracy"]
    line = f"  {name:40} errors {1 - found['accuracy']:.1%} ({1 - high:.1%} to {1 - low:.1%})"
    line += f"  commoner answer {1 - found['majority_baseline']:.1%}  AUC {found['auc']:.2f}"
    if published is not None:
        errors = [rows["predicted"] != rows["label"] for rows in (predicted, published)]
        saved = reduction(*errors, predicted["driver"])
        line += (
            f"  fewer than hayashi {saved['reduction']:.0%} ({saved['interval'][0]:.0%} to {saved['interval'][1]:.0%})"
        )
    print(line, flush=True)


def report_default(data, predicted):
    """Its calibration, how early it knows, and its score where the outcome was still open."""
    default = ESTIMATORS["default"]
    examples = analysed_examples(default, data)
    final = default.scored(examples)
    so_far = pd.DataFrame(final.features, columns=final.names)
    still_open = (so_far["peak_lateral_acceleration"] < SMOOTH_LIMIT) & (so_far["peak_urgency"] < 1 / SAFE_TTC)
    report("default, no limit broken yet", predicted["default"][still_open], predicted["hayashi"][still_open])
    phase_2 = examples[examples.features[:, examples.names.index("phase")] == 2]
    report("default, as phase 2 begins", predict(default, phase_2[~pd.Series(phase_2.drive).duplicated().to_numpy()]))
    rows = predicted["default"]
    fifths = rows.groupby(pd.qcut(rows["probability"], 5, duplicates="drop"))[["probability", "label"]].mean()
    print(f"  default, mean gap between predicted and observed share: {fifths.diff(axis=1)['label'].abs().mean():.3f}")


def main(drivers=150):
    training = simulate(drivers, 101, {})
    for estimator in ESTIMATORS.values():
        estimator.fit(analysed_examples(estimator, training))
    running = Awareness(label="awareness").fit(training)
    for condition, settings in CONDITIONS.items():
        print(condition)
        data = simulate(drivers, 202, settings)
        chosen = ESTIMATORS if not settings else {name: ESTIMATORS[name] for name in ("hayashi", "default")}
        predicted = {name: predict(each, each.scored(analysed_examples(each, data))) for name, each in chosen.items()}
        for name, rows in predicted.items():
            report(name, rows, None if name == "hayashi" else predicted["hayashi"])
        if not settings:
            report_default(data, predicted)
        report("true awareness, every second", predict(running, running.examples(data)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
