"""One clock for each trial: the files' own are aligned as the user says, and checked by how far the files overlap."""

from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import GAZE
from gazeway.data.importers.readings import Reading

LEAST_OVERLAP = 0.5  # of the shorter file, where nothing says that the clocks agree
_LAG = 2.0  # s; two files that are equally long, and differ by more at both ends, are likely on different clocks
_MOST_LENGTHS = 100  # of the shorter file, in the longer
_CONTINUOUS = ("samples", "glances")
_OPTIONS = (
    "Align them from their starts with --align starts, on an event that each marks with --align-on COLUMN=VALUE, or "
    "by seconds to add to one with --offset FILE=SECONDS. If they do share a clock, give --align clock."
)


def set_clocks(
    readings: list[Reading], trials: pd.DataFrame, mapping: ImportMapping
) -> tuple[pd.Series, list[dict[str, Any]]]:
    """Give each reading its `shifts`.

    Returns where the clock of the gaze stood at each trial's time 0, and the overlap in each trial of several files.
    """
    spans = pd.concat([_spans(position, reading, mapping) for position, reading in enumerate(readings)])
    spans = spans.reset_index(names="local")
    clocks = ["key", "clock"]
    is_joined = spans["clock"].where(spans["is_continuous"]).groupby(spans["key"]).transform("nunique") > 1
    if mapping.align == "starts":
        starts = spans["first"].where(spans["is_continuous"]).groupby([spans[name] for name in clocks]).transform("min")
        spans["shift"] -= starts.fillna(0.0)
    elif mapping.align_on:
        marks = spans.groupby(clocks)["mark"].transform("min")
        if (unmarked := marks.isna() & is_joined & spans["is_continuous"]).any():
            span = spans.loc[unmarked.idxmax()]
            message = f"in {_trial(trials, span['key'])}, it has no {' or '.join(mapping.align_on)} to align on."
            raise readings[span["reading"]].source.error(f"{message} Repeat --align-on for each file's own marker.")
        spans["shift"] -= marks.where(is_joined, 0.0).fillna(0.0)
    is_aligned = is_joined & bool(mapping.align_on)
    earliest = (spans["first"] + spans["shift"]).groupby(spans["key"]).transform("min")
    starts_at_0 = (spans["is_device"] | is_aligned).groupby(spans["key"]).transform("any") & (mapping.align != "starts")
    spans["shift"] -= earliest.where(starts_at_0, 0.0)

    overlaps = _overlaps(spans[is_joined & spans["is_continuous"]], readings, trials, mapping)
    _check_events(spans, readings, trials)
    if is_joined.any():
        for position in spans["reading"][spans["is_continuous"] & ~is_joined].unique():
            readings[position].source.notes.append("No other file is joined to it, though others are joined.")
    for reading in readings:
        reading.shifts = np.zeros(len(reading.keys))
    for position, local, shift in zip(spans["reading"], spans["local"], spans["shift"], strict=True):
        readings[position].shifts[local] = shift
    main = (
        spans.sort_values(["has_gaze", "is_device", "is_continuous"], ascending=False, kind="stable")
        .groupby("key")
        .first()
    )
    return (0.0 - main["shift"]).reindex(trials.index, fill_value=0.0), overlaps


def _spans(position: int, reading: Reading, mapping: ImportMapping) -> pd.DataFrame:
    offsets = [seconds for pattern, seconds in mapping.offsets.items() if reading.source.matches(pattern)]
    return reading.spans.assign(
        reading=position,
        key=reading.keys[reading.spans.index],
        clock=reading.layout.name if reading.layout.device_clock else str(position),  # a device's files share one
        shift=float(sum(offsets)),
        has_offset=bool(offsets),
        is_device=bool(reading.has_device_clock),
        has_gaze=bool(reading.content & GAZE),
        is_continuous=reading.table in _CONTINUOUS,
    )


def _trial(trials: pd.DataFrame, key: int) -> str:
    return f"trial {trials['trial'][key]} of driver {trials['driver'][key]}"


def _check_events(spans: pd.DataFrame, readings: list[Reading], trials: pd.DataFrame) -> None:
    """A file of events that all fall outside their recordings is on another clock."""
    spans = spans.assign(start=spans["first"] + spans["shift"], end=spans["last"] + spans["shift"])
    recorded = spans[spans["is_continuous"]].groupby("key").agg(began=("start", "min"), ended=("end", "max"))
    events = spans[~spans["is_continuous"]].join(recorded, on="key", how="inner")
    is_outside = (events["end"] < events["began"] - _LAG) | (events["start"] > events["ended"] + _LAG)
    for span in events[is_outside.groupby(events["reading"]).transform("all")].itertuples():
        covers = f"it covers {span.start:.10g} to {span.end:.10g} s"
        covers += f", and the recording {span.began:.10g} to {span.ended:.10g} s"
        remedy = "Align it with --align-on NAME, or with --offset FILE=SECONDS."
        raise readings[span.reading].source.error(f"in {_trial(trials, span.key)}, {covers}. {remedy}")


def _overlaps(
    spans: pd.DataFrame, readings: list[Reading], trials: pd.DataFrame, mapping: ImportMapping
) -> list[dict[str, Any]]:
    """Compare each file of a trial with the longest."""
    spans = spans.assign(start=spans["first"] + spans["shift"], end=spans["last"] + spans["shift"])
    spans = spans.assign(length=spans["last"] - spans["first"]).sort_values("length", ascending=False, kind="stable")
    longest: dict[int, Any] = {}
    overlaps = []
    for span in spans.sort_values("key", kind="stable").itertuples():
        if (other := longest.setdefault(span.key, span)) is span:
            continue
        seconds = max(min(span.end, other.end) - max(span.start, other.start), 0.0)
        is_told = bool(mapping.align or mapping.align_on or span.has_offset or other.has_offset)
        if doubt := _doubt(span, other, seconds, is_told, readings):
            covers = (
                f"{readings[each.reading].source.label} covers {each.first:.10g} to {each.last:.10g} s"
                for each in (other, span)
            )
            raise UserError(f"In {_trial(trials, span.key)}, {' and '.join(covers)}. {doubt} {_OPTIONS}")
        overlaps.append(
            {
                "driver": trials["driver"].array[span.key : span.key + 1].tolist()[0],
                "trial": trials["trial"].array[span.key : span.key + 1].tolist()[0],
                "files": [readings[each.reading].source.name for each in (other, span)],
                "seconds": round(seconds, 6),
                "share": round(seconds / other.length, 6),  # of the longer file
            }
        )
    return overlaps


def _doubt(span: Any, longest: Any, overlap: float, is_told: bool, readings: list[Reading]) -> str | None:
    if not overlap:
        return "Even as aligned, they do not overlap." if is_told else "They do not overlap, so their clocks differ."
    if longest.length > _MOST_LENGTHS * span.length and readings[span.reading].table == "samples" and not is_told:
        return 'Their times may be in different units, which are given as in --unit "gaze.csv:time=ms".'
    if is_told:
        return None
    if overlap < LEAST_OVERLAP * span.length:
        return f"They overlap by only {overlap:.3g} s, so their clocks may differ."
    lag = min(abs(span.start - longest.start), abs(span.end - longest.end))
    if lag > max(_LAG, 5 * (longest.length - span.length)):
        return f"They are about equally long and {lag:.3g} s apart, so their clocks may differ."
    for each in (span, longest):
        layout = readings[each.reading].layout
        if layout.device_clock and span.clock != longest.clock and each.first < 1e9:  # a date is everyone's clock
            return f"{layout.name} keeps a clock of its own."
    return None
