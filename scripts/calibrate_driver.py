"""Fit the driver to the scorecard's fit rows, and print the parameters as the [driver] table of a scenario file.

python scripts/calibrate_driver.py --data DATA_DIR                 # the bundled parameters
python scripts/calibrate_driver.py --data DATA_DIR --folds         # the bundled sets for cross-validation
python scripts/calibrate_driver.py --stage takeover --figure takeover_time_5s=1.9 --figure takeover_time_3s=1.7
"""

import argparse

from gazeway.cli.common import parse_settings
from gazeway.core.progress import showing_progress
from gazeway.validation.calibration import STAGES, calibrate
from gazeway.validation.scorecard.conflicts import FOLDS

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--data", help="a folder that holds 100car/")
parser.add_argument("--stage", action="append", choices=list(STAGES), help="fit only this stage")
parser.add_argument("--figure", action="append", help="your own figure for a fit row: name=value")
parser.add_argument("--folds", action="store_true", help=f"also refit the braking without each fold, into {FOLDS.name}")
arguments = parser.parse_args()

with showing_progress():
    figures = parse_settings(arguments.figure)
    stages = arguments.stage or tuple(STAGES)
    fitted = calibrate(arguments.data, figures, stages, folds=FOLDS if arguments.folds else None)
print("[driver]")
for stage, parameters in fitted.items():
    for name, value in parameters.items():
        print(f"# {name} = {value} in the high-trust population" if stage == "trust" else f"{name} = {value}")
