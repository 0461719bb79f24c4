"""Your own estimator: trained, saved, reloaded and run as a monitor. Run this file, or from its folder:

gazeway generate silent-failure --drivers 30 --out data
gazeway train own_estimator:EyesOffRoad data --out model.json
gazeway compare silent-failure --monitor none --monitor own_estimator:EyesOffRoad=model.json
"""

import math
import tempfile
from enum import IntEnum
from pathlib import Path

import gazeway
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import is_road
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators import Estimator, Features, check_estimator, load_estimator
from gazeway.estimators.features import elapsed
from gazeway.estimators.learning import fit_model, logistic


class Measure(IntEnum):
    LOG_TIME_AWAY = 0
    SHARE_AWAY = 1


class GazeHistory(Record):
    time: float  # s; `elapsed` keeps this field and the next
    started: bool
    time_away: float  # s since the last look at the road
    share_away: float  # of the recent past


@kernel
def update(state: GazeHistory, samples: Row[Sample], objects: Row[Detection], memory: float) -> None:
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        away = not is_road(samples[index].area)
        state.time_away = state.time_away + duration if away else 0.0
        state.share_away += (away - state.share_away) * (1 - math.exp(-duration / memory))


@kernel
def read(state: GazeHistory, out: Array, memory: float) -> None:
    out[Measure.LOG_TIME_AWAY] = math.log1p(state.time_away)
    out[Measure.SHARE_AWAY] = state.share_away


class EyesOffRoad(Estimator):
    """Distraction, from the glance under way and the share of about the last `memory` seconds spent off the road."""

    default_label = "distracted"

    def __init__(self, memory: float = 8.0, label: str | None = None) -> None:
        super().__init__(label=label)
        self.memory = memory

    def features(self) -> Features:
        return Features(names_of(Measure), GazeHistory.zeros(1), update, read, float(self.memory))

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        self.model_ = fit_model(logistic(cost=1.0), features, self.positive(labels), groups, calibrate=True)


def main(drivers: int = 30, trials: int = 300) -> None:
    training = gazeway.generate("silent-failure", drivers, seed=1, workers=1)
    check_estimator(EyesOffRoad(), training)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        gazeway.train(EyesOffRoad(), training, path)
        model = load_estimator(path, EyesOffRoad)  # the file holds only data, so you name the class

    unseen = gazeway.generate("silent-failure", drivers, seed=2, workers=1)
    print(f"AUC on unseen drivers: {gazeway.evaluate(model, unseen)['auc']:.2f}")
    for row in gazeway.compare("silent-failure", ["none", model], trials):
        print(f"{row['monitor']}: {row['crash_rate']:.1%} crash, {row['alerts_per_hour']:.0f} alerts an hour")


if __name__ == "__main__":
    main()
