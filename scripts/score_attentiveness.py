"""Score both attentiveness methods on the same unseen drivers, and write their table in docs/estimators/results.md.

The 100-Car rows need $GAZEWAY_DATA.
"""

import os
from pathlib import Path

from estimator_results import publish, saving

import gazeway
from gazeway.estimators import Attentiveness
from gazeway.estimators.scoring import held_out, predictions, reduction, scores

DRIVERS = 60
SETTINGS = {"lead_in": 180}
CHANGES = {
    "Simulated, as trained": {},
    "Belief and load changed": {
        "driver.periphery": 9,
        "driver.forgetting": 10,
        "driver.phone_load": 0.8,
        "driver.load_thinning": 1.6,
    },
    "Short phone glances (`careful`)": {"population": "careful"},
    "Long phone glances (`heavy-phone`)": {"population": "heavy-phone"},
    "`vehicle` tracker": {"tracker": "vehicle"},
}


def simulate(seed, changes):
    tables = ["samples", "glances", "truth"]
    return gazeway.generate("silent-failure", drivers=DRIVERS, seed=seed, settings=SETTINGS | changes, tables=tables)


def row(name, their_folds, our_folds):
    theirs = predictions(their_folds)
    ours = predictions(our_folds)
    return {
        "Unseen drivers": name,
        "CRPS, s": ", ".join(f"{each['crps'].mean():.2f}" for each in (theirs, ours)),
        "Saved": saving(reduction(ours["crps"], theirs["crps"], ours["driver"])),
        "AUC": ", ".join(f"{scores(each)['auc']:.2f}" for each in (theirs, ours)),
        "Waits over 2 s, forecast": ", ".join(f"{each['probability'].mean():.0%}" for each in (theirs, ours)),
        "Seen": f"{ours['label'].mean():.0%}",
    }


def rows():
    training = simulate(1, {})
    models = [Attentiveness(method).fit(training) for method in ("schwarz", "default")]
    for name, changes in CHANGES.items():
        data = simulate(2, changes)
        yield row(name, *([(model, model.examples(data))] for model in models))
    for name in ("baseline", "event") if "GAZEWAY_DATA" in os.environ else ():
        data = gazeway.load(Path(os.environ["GAZEWAY_DATA"]) / "100car" / f"{name}_glances.csv")
        yield row(f"100-Car {name} epochs", *(held_out(model, data) for model in models))


if __name__ == "__main__":
    publish("attentiveness", list(rows()))
