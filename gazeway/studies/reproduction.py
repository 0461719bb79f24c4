"""Repeat a published study on simulated drivers."""

from importlib import import_module
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.output import REPORT, Output

# Each module has `reproduce(drivers, full, seed) -> (result, Report)`.
STUDIES = {
    "takeover": "gazeway.studies.hayashi_2021.takeover",
    "lead-braking": "gazeway.studies.liang_2007.lead_braking",
    "silent-failure": "gazeway.studies.schwarz_2023.silent_failure",
}
FEWEST_DRIVERS = 4
MOST_DRIVERS = 1000


def reproduce(
    scenario: str,
    out: str | Path | None = None,
    *,
    drivers: int | None = None,
    full: bool = False,
    overwrite: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """Run a study's design and method, and write `out`/report.html.

    The result's `comparison` has a row for each published score: the same protocol here, the held-out score, and the
    published protocol on shuffled labels. `drivers` replaces the study's sample size; `full` runs its whole sweep.
    """
    check_choice("study", scenario, STUDIES)
    if drivers is not None and drivers < FEWEST_DRIVERS:
        raise UserError(f"{drivers} drivers are too few to hold some out. Choose at least {FEWEST_DRIVERS}.")
    if drivers is not None:
        check_count("drivers", drivers, MOST_DRIVERS)
    output = None if out is None else Output.report(out, overwrite)
    result, report = import_module(STUDIES[scenario]).reproduce(drivers=drivers, full=full, seed=seed)
    return {"scenario": scenario, **result} | ({"report": output.write({REPORT: report.html()})} if output else {})
