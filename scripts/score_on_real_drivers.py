"""Score the default distraction estimator on real drivers, and write its tables in docs/estimators/results.md.

python scripts/score_on_real_drivers.py DATA_DIR EVERYDAY

DATA_DIR holds sim1/texting.csv and sim1/cognitive.csv. EVERYDAY is the folder of `gazeway generate everyday`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from estimator_results import predict, publish, score
from sklearn.ensemble import HistGradientBoostingClassifier

import gazeway
from gazeway.estimators import Distraction, make_estimator
from gazeway.estimators.examples import Examples
from gazeway.estimators.learning import group_folds
from gazeway.estimators.scoring import scores

TASKS = {"texting": "Texting", "cognitive": "Arithmetic"}
CHANNELS = ["gaze_yaw", "gaze_pitch", "steering", "lane_offset", "speed"]
RIVAL_WINDOWS = (10, 30)  # s
FOLDS = 5
FEW = 5  # real drivers
DRAWS = 10  # of those few
ADDED = (0, 20, 300)  # simulated drivers


def real_samples(folder):
    """Both files as one table. Each labels other stretches of the plain drive, so each keeps its own copy of it."""
    files = (pd.read_csv(folder / "sim1" / f"{task}.csv").assign(task=task) for task in TASKS)
    samples = pd.concat(files, ignore_index=True)
    samples["trial"] = samples.pop("task") + "/" + samples["trial"]
    return samples.astype({"time": float}).drop_duplicates(["driver", "trial", "time"], keep="last")


def one_per_second(data):
    """Simulated drives in the form of the real ones, for the rival."""
    pieces = []
    for part in data.parts(["samples", "truth"]):
        samples, truth = (
            rows.assign(time=np.ceil(rows["time"])).drop_duplicates(["driver", "trial", "time"], keep="last")
            for rows in (part.read("samples", ["time", *CHANNELS]), part.read("truth", ["time", "distracted"]))
        )
        pieces.append(samples.merge(truth))
    return pd.concat(pieces, ignore_index=True)


def rolling_sds(samples):
    """The rival's examples: SDs and the share of lost gaze over each window, and each less its mean so far."""

    def of_drive(drive):
        columns = {}
        for window in RIVAL_WINDOWS:
            columns |= {f"{name} {window}": drive[name].rolling(window, 3).std() for name in CHANNELS}
            columns[f"lost {window}"] = drive["gaze_yaw"].isna().rolling(window, 3).mean()
        levels = pd.DataFrame(columns)
        return levels.join((levels - levels.expanding().mean()).add_suffix(" change"))

    features = pd.concat(of_drive(drive) for _, drive in samples.groupby(["driver", "trial"]))
    rows = samples.dropna(subset="distracted")
    keys = [rows[name].to_numpy() for name in ("driver", "trial", "time")]
    labels = rows["distracted"].to_numpy(float)
    return Examples(features.loc[rows.index].to_numpy(), labels, *keys, list(features), 1.0, keys[0])


def default(training):
    model = Distraction().fit(training)
    return lambda test: predict(model, test)


def rival(training):
    trees = HistGradientBoostingClassifier(max_depth=4, early_stopping=False).fit(training.features, training.labels)

    def predictions(test):
        probability = trees.predict_proba(test.features)[:, 1]
        keys = {name: getattr(test, name) for name in ("driver", "trial", "time", "person")}
        answers = {"probability": probability, "predicted": probability >= 0.5, "lift": probability - 0.5}
        return pd.DataFrame(keys | answers | {"label": test.labels > 0})

    return predictions


def gazeless(method):
    def fit(training):
        fitted = method(training)
        return lambda test: fitted(test.without_gaze())

    return fit


def in_folds(method, examples):
    tests = group_folds(examples.labels, examples.person, FOLDS)
    return pd.concat(method(examples[~test])(examples[test]) for test in tests)


def of(examples, drivers):
    return examples[np.isin(examples.driver, drivers)]


def by_task(predicted):
    return {heading: predicted[predicted["trial"].str.startswith(task)] for task, heading in TASKS.items()}


def aucs(predicted, who):
    return {f"{heading}, {who}": score(rows, form=".3f") for heading, rows in by_task(predicted).items()}


def trained_in_simulation(contenders, design, unseen):
    bundled = make_estimator("distraction-pretrained")
    fitted = {name: (method(simulated), real) for name, (method, simulated, real) in contenders.items()}
    fitted["`distraction-pretrained`"] = (lambda test: predict(bundled, test), contenders["Default"][2])
    return [
        {"Estimator": name} | aucs(model(of(real, unseen)), "unseen") | aucs(model(of(real, design)), "design")
        for name, (model, real) in fitted.items()
    ]


def trained_on_people(contenders, design, unseen):
    return [
        {"Estimator": name}
        | aucs(method(of(real, design))(of(real, unseen)), "unseen")
        | aucs(in_folds(method, of(real, design)), "design")
        | aucs(in_folds(method, real), "all")
        for name, (method, _, real) in contenders.items()
    ]


def with_few_people(simulated, real, design, unseen):
    random = np.random.default_rng(0)
    draws = [of(replace(real, gazeless=None), random.choice(design, FEW, replace=False)) for _ in range(DRAWS)]
    rows = []
    for count in ADDED:
        added = of(simulated, range(count))
        found = pd.DataFrame(
            {heading: scores(own)["auc"] for heading, own in by_task(model(of(real, unseen))).items()}
            for model in (default(Examples.join([few, added])) for few in draws)
        )
        cells = {name: f"{each.mean():.3f} ({each.min():.3f} to {each.max():.3f})" for name, each in found.items()}
        rows.append({"Simulated drivers added": str(len(set(added.driver)))} | cells)
    return rows


def after_the_task(samples, contenders, design, unseen):
    """How soon the estimate falls once a task ends, which the labels of this data never ask."""
    drives = samples[samples["driver"].isin(unseen) & (samples["trial"] == "texting/texting")]
    last_texted = drives["time"].where(drives["distracted"] == 1).groupby(drives["driver"]).ffill()
    since = drives["time"] - last_texted
    stretches = {"While texting": since == 0, "0 to 30 s after": since.between(1, 30)}
    stretches["30 to 90 s after"] = since.between(31, 90)
    _, simulated, real = contenders["Default"]
    rows = []
    for name, training in {"`everyday`": simulated, "Real drivers": of(real, design)}.items():
        model = Distraction().fit(training)
        estimates = model.estimate(gazeway.Dataset({"samples": drives}))
        probability = drives.merge(estimates, "left", on=["driver", "trial", "time"])["probability"]
        cells = {heading: f"{probability[chosen.to_numpy()].mean():.2f}" for heading, chosen in stretches.items()}
        plain = predict(model, of(real, unseen)).query("trial == 'texting/plain'")["probability"]
        rows.append({"Trained on": name} | cells | {"Plain drive": f"{plain.mean():.2f}"})
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("everyday")
    arguments = parser.parse_args()
    samples = real_samples(arguments.data)
    drivers = sorted(set(samples["driver"]))
    halves = (drivers[::2], drivers[1::2])
    everyday = gazeway.load(arguments.everyday)
    simulated = Distraction().examples(everyday)
    real = Distraction().paired_examples(gazeway.Dataset({"samples": samples}))
    contenders = {
        "Default": (default, simulated, real),
        "Default, without gaze": (gazeless(default), simulated, real),
        "Trees on rolling SDs": (rival, rolling_sds(one_per_second(everyday)), rolling_sds(samples)),
    }
    publish("simulation-to-people", trained_in_simulation(contenders, *halves))
    publish("people-to-people", trained_on_people(contenders, *halves))
    publish("few-people", with_few_people(simulated, real, *halves))
    publish("after-the-task", after_the_task(samples, contenders, *halves))


if __name__ == "__main__":
    main()
