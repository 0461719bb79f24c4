"""The scorecard: the simulated driver beside measured people."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import track
from gazeway.validation.scorecard import conflicts, following, gaze, takeovers
from gazeway.validation.scorecard.rows import Bench

SITUATIONS = (
    gaze.manual_glances,
    conflicts.rear_end_braking,
    conflicts.brake_onset,
    takeovers.requested_takeover,
    takeovers.takeover_conditions,
    gaze.gaze_spread,
    gaze.manual_gaze_spread,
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
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """One row for each human figure, with `name`, `simulated`, `reference`, `interval`, `kind`, `source` and `ok`.

    `data` is a folder that holds `100car/`: those figures are then recomputed, and the conflicts replayed. `settings`
    change the driver. `out` is a folder for `report.html`.
    """
    bench = Bench(seed, settings or {}, data_folder(data))
    output = None if out is None else Output.report(out, overwrite, [data] if data else [])
    rows = [row for situation in track(SITUATIONS, "Running the situations") for row in situation(bench)]
    if output:
        from gazeway.validation.scorecard.report import scorecard_report

        output.write({REPORT: scorecard_report(rows, bench).html()})
    return [row.as_dict() for row in rows]


def data_folder(data: str | Path | None) -> Path | None:
    for name in ("baseline_glances.csv", "rear_end_conflicts.csv") if data else ():
        if not Path(str(data), "100car", name).is_file():
            raise UserError(f"{data} holds no 100car/{name}. Give such a folder, or none to use the published figures.")
    return Path(data) if data else None
