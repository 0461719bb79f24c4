"""Trials of a scenario, simulated for the viewer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.data.dataset import Dataset
from gazeway.data.tables import Name
from gazeway.workflows.arguments import GazeLike

DRIVERS = 20  # among whom the most critical trial is looked for


def is_scenario(data: object) -> bool:
    if not isinstance(data, str | Path):
        return False
    if Path(data).suffix or Path(data).exists():
        return Path(data).suffix.lower() in (".toml", ".xosc")
    from gazeway.scenarios import BUNDLED  # replaying a dataset loads nothing of the simulator

    return data in BUNDLED


def simulated(
    scenario: str | Path,
    driver: Name | None,
    seed: int,
    study: bool,
    settings: Mapping[str, Any] | None,
    gaze: GazeLike,
) -> Dataset:
    """The trials of one driver, or of the first few."""
    from gazeway.scenarios import load_scenario
    from gazeway.workflows.generate.recipes import make_recipe

    if driver is not None and not str(driver).isdecimal():
        raise UserError(f"The driver is {driver!r}. A simulated driver has a number, from 0.")
    loaded = load_scenario(scenario, study, settings)
    drivers = range(1 if study else DRIVERS) if driver is None else range(int(driver), int(driver) + 1)
    recipe = make_recipe(loaded, drivers.stop, seed, gaze)
    return Dataset(recipe.simulate(drivers.start * loaded.trials, drivers.stop * loaded.trials), recipe.description)
