"""The scenarios of a grid's cells, loaded and checked before any runs. `sweep` and `power` share them."""

from collections.abc import Iterable, Sequence

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.progress import say, showing_progress
from gazeway.engine.plan import Plan
from gazeway.engine.simulation import Simulation
from gazeway.scenarios import Scenario
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.scenarios.openscenario.translation import is_openscenario
from gazeway.workflows.sweep.grid import Cell, describe

TRIAL_STARTS = 16
MAX_TOTAL_TRIALS = 5_000_000  # their table is held in memory


def load_cell(scenario: ScenarioLike, study: bool, settings: Cell, cell: Cell) -> Scenario:
    """`settings` are all of them, and `cell` names it in a refusal. Its notes wait for `say_notes`."""
    try:
        with showing_progress(False):
            return load_scenario(scenario, study, settings)
    except UserError as error:
        if is_openscenario(scenario) and cell:
            raise UserError(f"With {describe(cell)}: {error}") from None
        raise


def say_notes(plans: Iterable[Plan]) -> list[str]:
    """Show and return the notes on an OpenSCENARIO file, each once."""
    notes = list(dict.fromkeys(note for each in plans if (origin := each.scenario.origin) for note in origin.notes))
    for note in notes:
        say(f"Note: {note}")
    return notes


def input_files(scenario: ScenarioLike, settings: Sequence[Cell]) -> list[Location]:
    """Of all cells. A setting in words may name a file, such as a road, so one cell of each such value is asked."""
    naming = {(key, value): each for each in settings for key, value in each.items() if isinstance(value, str)}
    asked = {repr(each): each for each in (settings[0], *naming.values())}
    return list(dict.fromkeys(file for each in asked.values() for file in scenario_files(scenario, each)))


def check_starts(cells: Sequence[Cell], plans: Sequence[Plan], seed: int) -> None:
    """Drawn values are checked only as a trial starts, and a late cell's fault would waste all the work before it."""
    for cell, plan in zip(cells, plans, strict=True):
        try:
            Simulation(plan, TRIAL_STARTS).start(seed, np.arange(TRIAL_STARTS), 0)
        except UserError as error:
            raise UserError(f"With {describe(cell)}: {error}") from None


def check_distinct(cells: Sequence[Cell], plans: Sequence[Plan]) -> None:
    """A setting has several spellings, and a second one would silently undo the first."""
    seen: dict[str, Cell] = {}
    for cell, plan in zip(cells, plans, strict=True):
        earlier = seen.setdefault(repr(plan.scenario), cell)
        if earlier is not cell:
            raise UserError(
                f"{describe(earlier)} and {describe(cell)} give the same scenario. Name each setting and value once."
            )
