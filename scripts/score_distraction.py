"""Score the default distraction estimator against the published methods, on unseen simulated drivers.

python scripts/score_distraction.py [--train 8] [--test 8] [--seed 0]

Every model is trained once, on the study's drives with the usual driver. It is then scored on other people, also with
load that acts differently and with a worse tracker. Last, the bundled model is scored on poorer and poorer recordings.
The tables go to docs/estimators/results.md.
"""

import argparse

from estimator_results import predict, publish, saving, score

import gazeway
from gazeway.estimators import make_estimator
from gazeway.estimators.distraction.default import TASK_KINDS
from gazeway.scenarios import load_scenario
from gazeway.studies.liang_2007.lead_braking import GAZELESS, at_same_moments, compare_with_default, stage_contenders

TABLES = ["samples", "truth"]
EVERYDAY_DRIVERS = 50
ANGLES = ["gaze_yaw", "gaze_pitch"]
CAR = ["steering", "lane_offset", "speed", "automation", "indicator"]
RECORDINGS = {  # the channels, and one sample in how many
    "Every channel, 60 Hz": (None, 1),
    "Every channel, 10 Hz": (None, 6),
    "Every channel, 1 Hz": (None, 60),
    "Gaze angles and the car, 1 Hz": ([*ANGLES, *CAR], 60),
    "Gaze angles, 60 Hz": (ANGLES, 1),
    "Gaze areas, 10 Hz": (["area"], 6),
    "The car, 10 Hz": (CAR, 6),
}


def conditions():
    driver = load_scenario("lead-braking").driver

    def scaled(**factors):
        return {f"driver.{name}": factor * getattr(driver, name) for name, factor in factors.items()}

    return {
        "As in training": {},
        "Load 0.6 times as strong": scaled(susceptibility=0.6),
        "Load does not narrow fixations": scaled(load_narrowing=0),
        "`vehicle` tracker, trained on `lab`": {"tracker": "vehicle"},
    }


def against_published(train, test, seed):
    known = gazeway.generate("lead-braking", train, seed, study=True, tables=TABLES)
    fitted = {name: each.fit(known) for name, each in stage_contenders().items()}
    for condition, settings in conditions().items():
        data = gazeway.generate("lead-braking", test, seed + 1, study=True, tables=TABLES, settings=settings)
        paired = fitted["default"].paired_examples(data)
        examples = {(True, fitted["default"].window): paired}  # the two published methods share their windows
        predicted = {GAZELESS: predict(fitted["default"], paired.without_gaze())}
        for name, each in fitted.items():
            if (key := (each.method == "default", each.window)) not in examples:
                examples[key] = each.examples(data)
            predicted[name] = predict(each, examples[key])
        found = compare_with_default(at_same_moments(predicted))
        ours, gazeless, theirs = (found["scores"][name] for name in ("default", GAZELESS, found["baseline"]))
        yield {
            "The unseen drivers": condition,
            "Default": f"{ours['accuracy']:.1%}",
            "Without gaze": f"{gazeless['accuracy']:.1%}",
            "Best published": f"{theirs['accuracy']:.1%}",
            "Commoner answer": f"{ours['majority_baseline']:.1%}",
            "Errors saved": saving(found),
        }


def on_poorer_recordings(seed):
    model = make_estimator("distraction-pretrained")
    data = gazeway.generate("everyday", EVERYDAY_DRIVERS, seed + 1, tracker="lab", tables=TABLES)
    for name, (channels, step) in RECORDINGS.items():
        samples = data.samples.iloc[::step]
        samples = samples if channels is None else samples[["driver", "trial", "time", *channels]]
        examples = model.examples(gazeway.Dataset({"samples": samples, "truth": data.truth}))
        row = {"Recording": name}
        for task, kind in TASK_KINDS.items():
            own = examples[(examples.labels == 0) | (examples.causes == kind)]
            row[f"AUC, `{task}`"] = score(predict(model, own))
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=8, help="drivers to learn from")
    parser.add_argument("--test", type=int, default=8, help="drivers to score")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    publish("distraction", list(against_published(arguments.train, arguments.test, arguments.seed)))
    publish("recordings", list(on_poorer_recordings(arguments.seed)))
