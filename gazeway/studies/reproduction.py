"""Repeat a published study on simulated drivers."""

from importlib import import_module

from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.folder import Location
from gazeway.core.output import REPORT, Output
from gazeway.studies.results import Reproduction

# Each module has `reproduce(drivers, full, seed) -> (Reproduction, Report)`.
STUDIES = {
    "takeover": "gazeway.studies.hayashi_2021.takeover",
    "lead-braking": "gazeway.studies.liang_2007.lead_braking",
    "silent-failure": "gazeway.studies.schwarz_2023.silent_failure",
}
FEWEST_DRIVERS = 4
MOST_DRIVERS = 1000


def reproduce(
    scenario: str,
    out: Location | None = None,
    *,
    drivers: int | None = None,
    full: bool = False,
    overwrite: bool = False,
    seed: int = 0,
) -> Reproduction:
    """Repeat a published study's design and method on simulated drivers.

    Parameters
    ----------
    scenario
        "takeover" (Hayashi et al. 2021), "lead-braking" (Liang et al. 2007) or "silent-failure" (Schwarz et al. 2023).
    out
        A folder for report.html.
    drivers
        Another sample size than the study's.
    full
        Run the study's whole sweep of settings, which takes longer.
    overwrite
        Whether an earlier report may be replaced.
    seed
        Decides the drivers, the folds and the fitting.

    Returns
    -------
    Reproduction
        Its `comparison` has a row for each published score: the same protocol here, the held-out score, and the
        published protocol on shuffled labels.

    Examples
    --------
    >>> for row in gazeway.reproduce("takeover").comparison:  # doctest: +SKIP
    ...     print(row.method, row.published, row.held_out)
    """
    check_choice("study", scenario, STUDIES)
    if drivers is not None and drivers < FEWEST_DRIVERS:
        raise UserError(f"{drivers} drivers are too few to hold some out. Choose at least {FEWEST_DRIVERS}.")
    if drivers is not None:
        check_count("drivers", drivers, MOST_DRIVERS)
    output = None if out is None else Output.report(out, overwrite)
    result, report = import_module(STUDIES[scenario]).reproduce(drivers=drivers, full=full, seed=seed)
    if output:
        result.report = output.write({REPORT: report.html()})
    return result
