"""Fit the bundled manual-driving gaze model to the 100-Car glances in $GAZEWAY_DATA.

With --check, fit to two thirds of the drivers instead, drive `highway` with that model and an ideal tracker, and
compare its glances with the other drivers'.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import gazeway
from gazeway.analysis import ScanPaths, fit_behaviours, ks_distance, stays
from gazeway.analysis.sequences.scan_paths import habitual_paths

RATE = 10.0  # Hz, as coded
AS_CODED = gazeway.GlanceDefinition(bridge=0)  # the analysts coded whole glances, and a gap is missing video
LINKS = 5  # fewer give too many glances over 2 s
# The baselines are a fair sample of driving, but last 6 s. The event epochs show longer glances, but were chosen for
# a conflict and hold more long glances. This weight leaves them a seventh of the evidence.
EVENT_WEIGHT = 0.25
BUNDLED = Path(__file__).parents[1] / "gazeway" / "agents" / "manual_gaze.json"
CREDIT = (
    "Manual driving, fitted by scripts/fit_manual_gaze.py to the 100-Car Naturalistic Driving Study (Virginia Tech "
    "Transportation Institute; Dingus et al. 2006; doi:10.15787/VTT1/CEU6RB), whose analysts coded the glances."
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--check", type=int, choices=range(3), metavar="THIRD", help="the unseen third: 0, 1 or 2")
check = parser.parse_args().check

folder = Path(os.environ["GAZEWAY_DATA"]) / "100car"
sources = [
    habitual_paths(gazeway.load(folder / f"{name}_glances.csv"), RATE, AS_CODED) for name in ("baseline", "event")
]
paths = ScanPaths.join([each for each, _ in sources])
driver = np.concatenate([keys["driver"] for _, keys in sources])
is_event = np.arange(len(paths)) >= len(sources[0][0])
unseen = np.isin(driver, np.unique(driver)[check::3] if check is not None else [])
weights = np.where(is_event, EVENT_WEIGHT, 1.0)
model = fit_behaviours(paths.take(~unseen), RATE, states=LINKS, weights=weights[~unseen]).model

if check is not None:
    with tempfile.TemporaryDirectory() as scratch:
        saved = model.save(Path(scratch) / "model.json")
        simulated, _ = habitual_paths(
            gazeway.generate("highway", drivers=300, gaze=saved, tracker="ideal", tables=["glances"]), RATE
        )
    print("unseen epochs  window  KS to simulated: away, road  KS to the other real drivers: away, road")
    for name, chosen, seconds in (("baseline", ~is_event, 6), ("event", is_event, 6), ("event", is_event, 20)):
        groups = (paths.take(unseen & chosen), simulated, paths.take(~unseen & chosen))
        real, *others = (stays(each.windows(round(seconds * RATE))[0], RATE) for each in groups)
        cells = [
            ", ".join(f"{ks_distance(real[side], other[side]):.3f}" for side in ("away", "road")) for other in others
        ]
        print(f"{name:13} {seconds:5} s {cells[0]:>28} {cells[1]:>41}")
else:
    print(f"Wrote {replace(model, notes=CREDIT).save(BUNDLED)}: {'; '.join(model.names)}")
