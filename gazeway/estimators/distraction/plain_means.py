"""The features of saved models whose columns end in `short_over_low` and the like. No new model has them."""

from gazeway.core.enums import names_of
from gazeway.estimators.distraction.features import LevelRatio, feature_names, level_features
from gazeway.estimators.distraction.measures import Measure
from gazeway.estimators.features import Features

_FLOORS = dict.fromkeys((measure for measure in Measure if measure <= Measure.SPEED_RATE), 0.05) | {
    Measure.MIRROR_SHARE: 0.02,
    Measure.YAW_SPREAD: 1.0,
    Measure.PITCH_SPREAD: 0.5,
    Measure.FIXATION_RATE: 0.3,
    Measure.BLINK_RATE: 0.1,
    Measure.HEAD_TURN: 1.0,
    Measure.CORRECTION: 0.1,
    Measure.REVERSAL_RATE: 0.1,
    Measure.LANE_SPREAD: 0.02,
    Measure.LANE_RATE: 0.005,
    Measure.LANE_ACCELERATION: 0.003,
    Measure.SPEED_SPREAD: 0.03,
    Measure.SPEED_RATE: 0.01,
}
PLAIN_MEAN_NAMES = feature_names(_FLOORS, names_of(LevelRatio))


def plain_mean_features() -> Features:
    return level_features(_FLOORS, (), names_of(LevelRatio), needs_pitch=False)
