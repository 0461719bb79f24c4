"""What `fit-gaze` found."""

import math

from gazeway.core.results import Result, optional
from gazeway.workflows.fit_gaze.checks import LooksAway

OWN_DATA = "its own data"
FIGURES = ("lengths", "clusters", "dendrogram", "hmms")


class BehaviourSummary(Result):
    name: str
    share: float  # of all time
    on_road: float  # the share of its own time
    states: int


class StateCount(Result):
    """How well one behaviour is described by one number of hidden states."""

    behaviour: str
    states: int
    bic: float  # in training
    accuracy: float  # balanced, at returning held-out windows to their cluster


class GazeSummary(Result):
    """What `gazeway fit-gaze --json` prints."""

    form: str
    rate: float  # Hz
    window: float  # s
    glance: dict[str, str | float]  # the definition
    drivers: int
    trials: int
    hours: float
    missing: float  # the share of that time in which gaze is lost
    windows: int
    clustered_windows: int
    fitted_to_sample: bool
    behaviours: list[BehaviourSummary]
    looks_away: LooksAway
    checked_on: str  # "unseen drivers", "unseen trials" or OWN_DATA
    ks: dict[str, float]  # between real and generated glance lengths there: `road` and `away`
    state_counts: list[StateCount]
    model: str | None = optional()  # the paths of the files
    report: str | None = optional()


def ks_in_words(distance: float) -> str:
    return "unknown (no whole glance)" if math.isnan(distance) else f"{distance:.2f}"
