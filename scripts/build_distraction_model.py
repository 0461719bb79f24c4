"""Rebuild the bundled model `distraction-pretrained` from the scenario `everyday`, with no real data.

python scripts/build_distraction_model.py
"""

from tempfile import TemporaryDirectory

import gazeway
from gazeway.estimators.factory import PRETRAINED

SEED = 1000  # not a usual one, so that the drivers of a user's own simulation are new to the model

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        model = gazeway.train("distraction", gazeway.generate("everyday", seed=SEED, out=folder))
    model.longest_drives_ = {}  # a user's driver with the same number and length of drive is no copy of these
    print(model.save(PRETRAINED["distraction-pretrained"], overwrite=True))
