"""What `gazeway power` returns."""

import pandas as pd

from gazeway.core.results import Result, attached

CAVEAT = (
    "This is the model's guess. Simulated people do not learn, tire or expect a hazard, and real ones may differ more "
    "among themselves. Plan for the smallest effect that would matter, and pilot with real people."
)


class CellMean(Result):
    """The measure in one condition of one group."""

    settings: dict[str, object]  # the level of each factor
    mean: float  # over the simulated people
    interval: list[float]  # 95%
    missing_share: float  # of the trials, which have no value


class ContrastPower(Result):
    """One contrast: what the simulated people show, and how often a study would find it."""

    contrast: str  # its name
    kind: str  # within, between or mixed
    difference: float  # the level less the reference, in the measure's unit
    interval: list[float]  # 95%
    sd: float  # of participants' paired differences or, between people, of their means
    cohens_d: float  # difference / sd
    usable_share: float  # of the participants, who have a value in each condition that it needs
    effect: float  # the difference that `power` is for
    effect_from: str  # "user"; "model"; or "none", where the interval holds 0
    needed: int | None  # the fewest participants who reach the target, if any number does
    participants: list[int]  # the sizes of study on the curve
    power: list[float]  # at each of those sizes
    false_positive_rate: list[float]  # the power with no effect


class PowerAnalysis(Result):
    """What `gazeway power --json` prints, with the tables `curve`, `orders` and `trials` as attributes."""

    scenario: str  # its name
    measure: str  # the outcome
    is_yes_or_no: bool  # whether the outcome is a yes or no
    people: int  # simulated
    repeats: int  # trials in each condition
    alpha: float  # the level of each two-sided test
    target: float  # the power that is wanted
    cells: list[CellMean]  # one for each condition of each group
    mean_by_position: list[float]  # over the conditions, from the first that is driven to the last
    contrasts: list[ContrastPower]  # each level against its factor's first, and the interactions
    caveat: str  # what the answer rests on, in words
    curve: pd.DataFrame = attached()  # a row for each contrast and number of participants
    orders: pd.DataFrame = attached()  # the condition at each position of each order
    trials: pd.DataFrame = attached()  # a row for each simulated trial
