"""Who a person is, and which side of a split they are on. Folds, intervals and environments all follow this."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING

from gazeway.core.kernel import kernel

if TYPE_CHECKING:
    import pandas as pd

    from gazeway.data.dataset import Dataset
    from gazeway.data.tables import Name

REPLAYED = "replayed_driver"  # the column of `trials` that names whose recorded gaze a simulated driver has


class Split(IntEnum):
    ALL = 0
    TRAIN = 1
    TEST = 2


@kernel
def split_of(person: int) -> Split:
    """Every fifth person is for testing. `person` is a simulated driver's number, or a recorded person's rank."""
    return Split.TEST if person % 5 == 1 else Split.TRAIN


def person_name(name: object) -> str:
    """One spelling of a name: tools add and drop zeros, and change case. So `P01` is `p1`, and `1.0` is `1`."""
    text = re.sub(r"^(\d+)\.0$", r"\1", str(name).strip().casefold())
    return re.sub(r"(?<![\d.])0+(?=\d)", "", text)


def in_rank_order(people: Iterable[str]) -> list[str]:
    """Names with their numbers in numerical order, so that the rank does not depend on how a file was sorted."""
    return sorted(people, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(30), name))


def people_of_trials(trials: "pd.DataFrame") -> "pd.Series":
    """The person of each row of `trials`: the one whose gaze was replayed, or else the driver."""
    names = trials[REPLAYED].astype(object).fillna(trials["driver"]) if REPLAYED in trials else trials["driver"]
    return names.map({name: person_name(name) for name in names.unique()})


def people_of(data: "Dataset") -> "dict[Name, str]":
    """The person of each driver."""
    trials = data.read("trials", [REPLAYED])
    return dict(zip(trials["driver"].tolist(), people_of_trials(trials), strict=True))


def identities(data: "Dataset") -> "dict[Name, set[str]]":
    """The names by which each driver is known in other datasets.

    A simulated driver's number names another person under each seed. One who replays gaze is that person too.
    """
    seed = data.manifest.get("seed")
    if seed is None:
        return {driver: {person} for driver, person in people_of(data).items()}
    replayed = people_of(data) if REPLAYED in data.columns("trials") else {}
    simulated = {driver: f"{driver} of seed {seed}" for driver in data.drivers}
    return {driver: {name, replayed.get(driver, name)} for driver, name in simulated.items()}


def first_unseen_driver(seen: Iterable[str], seed: int) -> int:
    """The first simulated driver of `seed` who comes after all those among the identities `seen`."""
    numbers = (re.fullmatch(rf"(\d+) of seed {seed}", name) for name in seen)
    return 1 + max((int(number[1]) for number in numbers if number), default=-1)
