"""Train each awareness method on simulated drivers, score it on others, and write docs/estimators/results.md.

python scripts/score_awareness.py [DRIVERS]
"""

import sys

from estimator_results import predict, publish, saving, score

import gazeway
from gazeway.estimators import Awareness, make_estimator
from gazeway.estimators.scoring import reduction, scores
from gazeway.scenarios import load_scenario
from gazeway.studies.hayashi_2021.takeover import analysed_examples
from gazeway.workflows.evaluate.results import with_interval

PUBLISHED = ("hayashi", "glance-svm", "standard-glance")
STRONGER_BELIEF = {"periphery": 2, "position_learning": 1 / 2, "speed_learning": 1 / 2, "forgetting": 2}  # factors
SITUATIONS = {
    "`highway`": ("highway", {}),
    "`highway`, on the phone": ("highway", {"settings": {"side_task": "phone"}}),
    "`silent-failure`": ("silent-failure", {}),
    "`takeover`": ("takeover", {}),
}


def conditions():
    driver = load_scenario("takeover").driver

    def belief(power):
        return {f"driver.{name}": getattr(driver, name) * factor**power for name, factor in STRONGER_BELIEF.items()}

    return {"Weaker belief": belief(-1), "Stronger belief": belief(1), "`vehicle` tracker": {"tracker": "vehicle"}}


def simulate(drivers, seed, settings):
    options = {"settings": {"lead_in": 20, **settings}, "tables": ["samples", "objects", "truth"]}
    return gazeway.generate("takeover", drivers, seed, study=True, **options)


def errors(predicted):
    return predicted["predicted"] != predicted["label"]


def row(drivers, method, moment, estimator, examples, published=None, gazeless=None):
    predicted = predict(estimator, examples)
    found = scores(predicted)
    gazeless = estimator if estimator.has_model_without_gaze else gazeless
    saved = None if published is None else reduction(errors(predicted), errors(published), predicted["driver"])
    return {
        "Drivers": drivers,
        "Method": method,
        "Scored": moment,
        "AUC": score(predicted),
        "Without gaze": score(predict(gazeless, examples.without_gaze())) if gazeless else "",
        "Accuracy": f"{found['accuracy']:.1%}",
        "Commoner answer": f"{found['majority_baseline']:.1%}",
        "Errors of `hayashi` saved": "" if saved is None else saving(saved),
    }


def rows(drivers):
    training = simulate(drivers, 101, {})
    fitted = {method: Awareness(method) for method in ("default", *PUBLISHED)}
    for estimator in fitted.values():
        estimator.fit(analysed_examples(estimator, training))
    default = fitted["default"]
    gazeless = Awareness("hayashi").fit(analysed_examples(fitted["hayashi"], training).without_gaze())
    for condition, settings in {"As in training": {}, **conditions()}.items():
        data = simulate(drivers, 202, settings)
        ours = analysed_examples(default, data)
        theirs = analysed_examples(fitted["hayashi"], data)
        hayashi = predict(fitted["hayashi"], theirs)
        yield row(condition, "`default`", "at takeover", default, ours, hayashi)
        yield row(condition, "`hayashi`", "at the lane line", fitted["hayashi"], theirs, gazeless=gazeless)
        if not settings:
            for method in PUBLISHED[1:]:
                yield row(condition, f"`{method}`", "at the lane line", fitted[method], theirs, hayashi)
            yield row(
                condition, "`default`", "at the lane line", make_estimator(default, moment="lane-line"), ours, hayashi
            )


def running_rows(drivers):
    """The simulator's true awareness, every second."""
    for name, (scenario, options) in SITUATIONS.items():
        tables = ["samples", "objects", "truth"]
        training, data = (gazeway.generate(scenario, drivers, seed, tables=tables, **options) for seed in (101, 202))
        found = gazeway.evaluate(Awareness(label="awareness").fit(training), data)
        gain = found.gain_from_gaze
        yield {
            "Scenario": name,
            "Aware": f"{found.predictions['label'].mean():.0%}",
            "AUC": with_interval(found, "auc", ".2f"),
            "Without gaze": with_interval(found.without_gaze, "auc", ".2f"),
            "Gain from gaze": "{:.3f} ({:.3f} to {:.3f})".format(gain["auc"], *gain["interval"]),
        }


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 150
    publish("awareness", list(rows(count)))
    publish("true-awareness", list(running_rows(count)))
