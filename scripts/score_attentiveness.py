"""Score both attentiveness methods on the same unseen drivers, and print the table of its docs page.

The 100-Car rows need $GAZEWAY_DATA.
"""

import os
from pathlib import Path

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


def print_row(name, theirs, ours):
    saved = reduction(ours["crps"], theirs["crps"], ours["driver"])
    cells = [f"{each['crps'].mean():.2f}" for each in (theirs, ours)]
    cells.append("{:.0%} ({:.0%} to {:.0%})".format(saved["reduction"], *saved["interval"]))
    cells.append(", ".join(f"{scores(each)['auc']:.2f}" for each in (theirs, ours)))
    cells.append(f"{theirs['probability'].mean():.0%}, {ours['probability'].mean():.0%}; {ours['label'].mean():.0%}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


print("| Unseen drivers | CRPS `schwarz`, s | CRPS default, s | Saved | AUC | Waits over 2 s: forecast; seen |")
print("|---|---|---|---|---|---|")
training = simulate(1, {})
models = [Attentiveness(method).fit(training) for method in ("schwarz", "default")]
for name, changes in CHANGES.items():
    data = simulate(2, changes)
    print_row(name, *(predictions([(model, model.examples(data))]) for model in models))
for name in ("baseline", "event") if "GAZEWAY_DATA" in os.environ else ():
    data = gazeway.load(Path(os.environ["GAZEWAY_DATA"]) / "100car" / f"{name}_glances.csv")
    print_row(f"100-Car {name} epochs", *(predictions(held_out(model, data)) for model in models))
