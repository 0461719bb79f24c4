"""What `fit-gaze` found."""

import math

from gazeway.core.results import Result, optional
from gazeway.workflows.fit_gaze.checks import LooksAway

OWN_DATA = "its own data"
FIGURES = ("lengths", "clusters", "dendrogram", "hmms")


class BehaviourSummary(Result):
    name: str  # as in the model
    share: float  # of all time
    on_road: float  # the share of its own time
    states: int  # hidden ones


class StateCount(Result):
    """How well one behaviour is described by one number of hidden states."""

    behaviour: str  # its name
    states: int  # the number that was tried
    bic: float  # in training
    accuracy: float  # balanced, at returning held-out windows to their cluster


class GazeSummary(Result):
    """What `gazeway fit-gaze --json` prints."""

    form: str  # `chained` or `paper`
    rate: float  # Hz
    window: float  # s
    glance: dict[str, str | float]  # the definition
    drivers: int  # whose gaze was fitted
    trials: int  # of all those drivers
    hours: float  # of all those trials
    missing: float  # the share of that time in which gaze is lost
    windows: int  # that the scan paths were cut into
    clustered_windows: int  # of those; the others joined the nearest cluster
    fitted_to_sample: bool  # whether the data were so large that the HMMs saw only a part
    behaviours: list[BehaviourSummary]  # from least to most time on the road
    looks_away: LooksAway  # whether the model looks away as the real drivers do
    checked_on: str  # "unseen drivers", "unseen trials" or OWN_DATA
    ks: dict[str, float]  # between real and generated glance lengths there: `road` and `away`
    state_counts: list[StateCount]  # the numbers of states that were compared, if any were
    model: str | None = optional()  # the paths of the files
    report: str | None = optional()  # the path of the report


def ks_in_words(distance: float) -> str:
    return "unknown (no whole glance)" if math.isnan(distance) else f"{distance:.2f}"
