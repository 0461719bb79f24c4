"""Repeat a published study on simulated drivers."""

from importlib import import_module
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError, check_choice
from gazeway.estimators.storage import check_free

# Each module has `reproduce(drivers, full, seed) -> (result, Report)`.
STUDIES = {
    "takeover": "gazeway.experiments.studies.takeover",
    "lead-braking": "gazeway.experiments.studies.lead_braking",
    "silent-failure": "gazeway.experiments.studies.silent_failure",
}
FEWEST_DRIVERS = 4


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
    page = None if out is None else Path(out) / "report.html"
    if page:
        check_free(page, overwrite)
        page.parent.mkdir(parents=True, exist_ok=True)  # a bad folder should fail before the long work
    result, report = import_module(STUDIES[scenario]).reproduce(drivers=drivers, full=full, seed=seed)
    return {"scenario": scenario, **result} | ({"report": str(report.save(page))} if page else {})
