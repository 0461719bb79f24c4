"""Measure a study: a row for each person, trial and area, and a report that compares its conditions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import overload

import pandas as pd
import pyarrow as pa

from gazeway.analysis.metrics.measured_parts import MeasuredPart, areas_in, measured_parts
from gazeway.analysis.metrics.sample_measures import SAMPLE_MEASURES, measures_allowed_by
from gazeway.analysis.metrics.windows import Windowing
from gazeway.core.errors import UserError
from gazeway.core.output import Output
from gazeway.core.progress import say, track
from gazeway.data.csv_files import write_csv
from gazeway.data.dataset import Dataset
from gazeway.data.glances import ISO_15007, GlanceDefinition
from gazeway.data.loading import load
from gazeway.workflows.arguments import DataLike
from gazeway.workflows.measures.conditions import choose_conditions
from gazeway.workflows.measures.summary import FIGURES, MeasuresSummary, StudyTotals
from gazeway.workflows.measures.table import TableLayout

_MOSTLY = 0.5  # of the time


@overload
def measures(
    data: DataLike,
    out: None = None,
    *,
    window: float | None = ...,
    overlap: float = ...,
    event: str | None = ...,
    before: float = ...,
    after: float = ...,
    glance: GlanceDefinition = ...,
    method: str = ...,
) -> pd.DataFrame: ...


@overload
def measures(
    data: DataLike,
    out: str | Path,
    *,
    window: float | None = ...,
    overlap: float = ...,
    event: str | None = ...,
    before: float = ...,
    after: float = ...,
    glance: GlanceDefinition = ...,
    method: str = ...,
    by: str | Sequence[str] | None = ...,
    reference: str | None = ...,
    overwrite: bool = ...,
) -> MeasuresSummary: ...


def measures(
    data: DataLike,
    out: str | Path | None = None,
    *,
    window: float | None = None,
    overlap: float = 0.0,
    event: str | None = None,
    before: float = 0.0,
    after: float = 0.0,
    glance: GlanceDefinition = ISO_15007,
    method: str = "adaptive",
    by: str | Sequence[str] | None = None,
    reference: str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame | MeasuresSummary:
    """Glance, eye and steering measures, with a row for each person, trial and area that carries the conditions.

    Parameters
    ----------
    data
        A dataset, or the path of one or of recordings.
    out
        A .csv file. It is written a part at a time, with a report and its figures beside it.
    window, overlap
        Measure full windows of this many seconds, each sharing `overlap` (0 to under 1) with the one before.
    event, before, after
        Measure from `before` seconds before each event to `after` seconds after it. The event is a `kind` in the
        table `events`, or a column of `trials` that holds a time.
    glance
        What counts as a glance.
    method
        How eye movements are identified: "adaptive" or "liang".
    by
        The columns of `trials` that the report compares. By default, those whose few values differ within people.
    reference
        The level that the others are compared with. By default, the first in alphabetical or numerical order.
    overwrite
        Whether an earlier table and report may be replaced.

    Returns
    -------
    DataFrame or MeasuresSummary
        Without `out`, the table. With it, what `gazeway measures --json` prints, which has the comparisons.

    Examples
    --------
    >>> table = gazeway.measures(gazeway.generate("takeover", drivers=2, tables=["glances"]))
    >>> len(table.query("area == 'off_road'"))
    2
    """
    windowing = Windowing(window, overlap, event, before, after)
    if not isinstance(glance, GlanceDefinition):
        raise UserError(f"glance must be a GlanceDefinition, not {glance!r}.")
    if out is None and (by or reference):
        raise UserError("by and reference shape the report. Give out, a .csv file, to have one.")
    files = {} if out is None else _result_files(Path(out))
    data = load(data)
    by = [by] if isinstance(by, str) else by
    _check_are_of_trials(data, by or ())
    conditions = choose_conditions(data.trials, by, windowing, reference)
    output = Output.files(list(files.values()), overwrite, data.sources) if files else None
    layout = TableLayout(areas_in(data), measures_allowed_by(data.columns("samples")))
    if not layout.window_measures:
        raise UserError("The data hold no gaze areas, gaze angles, blinks, steering or lane position to measure.")
    parts = measured_parts(data, windowing, layout.areas, glance, method)
    if layout.areas.names and not any(layout.areas.is_road.values()):
        parts = _unless_only_looks_away(data, parts)
    if output is None:
        return _whole_table(layout, parts)

    totals = StudyTotals(layout, conditions, reference)

    def tables() -> Iterator[pa.Table]:
        shards = len(data.manifest.get("shards", ())) or None
        for part in track(parts, "Measuring the trials", shards):
            rows = layout.rows(part)
            totals.add(part, rows)
            yield pa.Table.from_pandas(rows, preserve_index=False)

    from gazeway.workflows.measures.report import measures_report  # Matplotlib is slow to import

    with output.drafting() as draft:
        rows = write_csv(draft, files["table"].name, tables())
        summary = MeasuresSummary(
            rows=rows,
            people=totals.people,
            trials=totals.trials,
            trials_left_out=len(data.trials) - totals.trials,
            windows=totals.windows,
            glance=vars(glance).copy(),
            lost_share=totals.lost_share,
            areas=totals.areas(),
            left_out=[name for name in SAMPLE_MEASURES if name not in totals.given],
            notes=totals.notes,
            conditions=conditions,
            comparisons=totals.contrasts(),
            table=str(files["table"]),
            report=str(files["report"]),
            figures=[],
        )
        say("Writing the report")
        report = measures_report(summary, totals, glance, windowing)
        draft.write_text(files["report"].name, report.html())
        for name, svg in report.svgs.items():
            draft.write_text(files[name].name, svg)
            summary.figures.append(str(files[name]))
    return summary


def _check_are_of_trials(data: Dataset, conditions: Sequence[str]) -> None:
    for name in conditions:
        if name not in data.trials and name in (*data.columns("samples"), *data.columns("glances")):
            raise UserError(
                f'{name!r} changes within trials. To compare its levels, import with --column "trial={name}".'
            )


def _unless_only_looks_away(data: Dataset, parts: Iterator[MeasuredPart]) -> Iterator[MeasuredPart]:
    """The parts of data without a glance to the road. Shares and rates of the coded time alone would mislead."""
    is_answered = "" in data.manifest.get("mapping", {}).get("areas", {})
    for part in parts:
        if not is_answered and part.by_window["lost_share"].mean() > _MOSTLY:
            raise UserError(
                "No glance is to the road, and most of the time has no area. If only looks away were coded, import "
                'with --area "=front"; if gaze is unknown between them, with --area "=unknown".'
            )
        yield part


def _whole_table(layout: TableLayout, parts: Iterator[MeasuredPart]) -> pd.DataFrame:
    rows = []
    for part in parts:
        rows.append(layout.rows(part))
    table = pd.concat(rows, ignore_index=True)
    table.attrs["notes"] = part.notes
    return table


def _result_files(out: Path) -> dict[str, Path]:
    if out.suffix.lower() != ".csv":
        raise UserError(f"--out must name a .csv file, such as measures.csv; not {out}.")
    figures = {f"{name}.svg": out.with_name(f"{out.stem}-{name}.svg") for name in FIGURES}
    return {"table": out, "report": out.with_suffix(".html"), **figures}
