"""The simulated driver against the laws of common sense, and beside measured people."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

from gazeway.core.errors import UserError, check_choice
from gazeway.core.output import REPORT, Output
from gazeway.core.parallel import run_jobs
from gazeway.core.progress import track
from gazeway.validation.laws import avoidance, hard_braking, monotonic, reference_driver
from gazeway.validation.laws.law import Law
from gazeway.validation.scorecard import (
    conflicts,
    following,
    gaze,
    lane_changes,
    real_minutes,
    side_tasks,
    stopping_lead,
    takeover_times,
    takeovers,
    vehicle_control,
)
from gazeway.validation.scorecard.rows import Bench, Score, ScorecardRow, Settings

LAWS = (*avoidance.LAWS, hard_braking.LAW, *monotonic.LAWS, reference_driver.LAW)
SITUATIONS = (
    gaze.manual_glances,
    conflicts.rear_end_braking,
    conflicts.brake_onset,
    takeovers.requested_takeover,
    takeovers.takeover_conditions,
    stopping_lead.stopping_lead,
    stopping_lead.steering_first,
    takeover_times.time_to_spare,
    takeover_times.partial_automation,
    takeover_times.input_after_alert,
    takeover_times.silent_drift,
    lane_changes.lane_changes,
    gaze.gaze_spread,
    gaze.manual_gaze_spread,
    side_tasks.time_sharing,
    side_tasks.gaze_while_supervising,
    side_tasks.gaze_while_typing,
    side_tasks.alert_while_typing,
    side_tasks.gaze_entropy,
    vehicle_control.steering_and_speed,
    real_minutes.real_or_simulated,
    following.release_under_load,
    following.driving_under_load,
    following.noticing,
    takeovers.cruise_failure,
    takeovers.trusting_drivers,
    takeovers.obstacle_takeover,
    takeovers.deer,
)


def validate(
    data: str | Path | None = None,
    out: str | Path | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    overwrite: bool = False,
    *,
    only: str | Collection[str] = (),
    workers: int | None = None,
) -> list[Score]:
    """Score the simulated driver against human figures, and try the laws on it.

    Parameters
    ----------
    data
        A folder that holds `100car/`. Those figures are then recomputed, and the conflicts replayed.
    out
        A folder for `report.html`.
    settings
        Changes to the driver.
    seed
        Picks the drivers, and the combinations of conditions in which the laws are tried.
    overwrite
        Whether an earlier report in `out` may be replaced.
    only
        The names of the laws and situations to run, or `laws` or `scorecard` for all of either. By default, all.
    workers
        The number of cores for the laws; all by default. It does not change the result.

    Returns
    -------
    list of Score
        A row for each human figure, then one for each law.

    Examples
    --------
    >>> scores = gazeway.validate(out="scorecard", only="scorecard")  # doctest: +SKIP
    """
    names = {only} if isinstance(only, str) else set(only or ("scorecard", "laws"))
    known = ["laws", "scorecard", *(law.name for law in LAWS), *(each.__name__ for each in SITUATIONS)]
    for name in names:
        check_choice("law or situation", name, known)
    if data is None and conflicts.brake_onset.__name__ in names:
        raise UserError("brake_onset replays recorded conflicts. Name a folder that holds 100car/.")
    bench = Bench(seed, settings or {}, data_folder(data))
    output = None if out is None else Output.report(out, overwrite, [data] if data else [])
    rows: list[ScorecardRow] = []
    if situations := [each for each in SITUATIONS if names & {"scorecard", each.__name__}]:
        rows += [row for situation in track(situations, "Running the situations") for row in situation(bench)]
    if laws := [law for law in LAWS if names & {"laws", law.name}]:
        rows += [_try_law(law, bench, workers) for law in track(laws, "Trying the laws")]
    scores = [row.score() for row in rows]
    if output:
        from gazeway.validation.scorecard.report import scorecard_report  # Matplotlib is slow to import

        output.write({REPORT: scorecard_report(scores, bench).html()})
    return scores


def _try_law(law: Law, bench: Bench, workers: int | None) -> ScorecardRow:
    series = law.design(np.random.default_rng([bench.seed, *law.name.encode()]))
    judged = run_jobs(partial(law.judge, bench), series, workers, threads=True)
    return law.row([cell for cells in judged for cell in cells])


def data_folder(data: str | Path | None) -> Path | None:
    for name in ("baseline_glances.csv", "rear_end_conflicts.csv") if data else ():
        if not Path(str(data), "100car", name).is_file():
            raise UserError(f"{data} holds no 100car/{name}. Give such a folder, or none to use the published figures.")
    return Path(data) if data else None
