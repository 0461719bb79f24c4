"""Braking in real rear-end conflicts: how urgent things are at the press, how hard it is, and when it comes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.statistics import bootstrap_rows, percentile_interval
from gazeway.data.dataset import Dataset
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.validation.recorded_conflicts.tracks import RecordedConflict, read_conflicts
from gazeway.validation.scorecard.rows import CHECK, FIT, Bench, Distribution, ScorecardRow, Settings, mean_row

SOURCE = "100-Car rear-end conflicts"
FOLDS = Path(__file__).with_name("conflict_folds.json")
DRIVERS_EACH = 41
PRESS_TO_HARD = 0.3  # s, the median from a real press to 3 m/s²
LEAST_GAP = 0.5  # m, so that inverse tau stays finite
NO_RESPONSE = 1e3  # s that stand for none, so that differences stay finite
LEAST_COVERAGE = 0.6  # of the real onsets, by the simulated 80% interval

# Meaning, the figure, and its 95% interval from resampling the drivers of the 59 conflicts.
_FIGURES = {
    "looming_at_press_p10": ("1/s of inverse tau, 10th percentile", 0.08, (0.04, 0.16)),
    "looming_at_press_p50": ("1/s, median", 0.28, (0.21, 0.33)),
    "looming_at_press_p90": ("1/s, 90th percentile", 0.75, (0.5, 0.98)),
    "peak_deceleration": ("m/s², mean", 7.0, (6.7, 7.7)),
    "peak_deceleration_sd": ("m/s², SD", 1.8, (1.5, 2.1)),
}


@cache
def conflicts_in(data: Path) -> list[RecordedConflict]:
    return read_conflicts(data / "100car" / "rear_end_conflicts.csv")


def _responses(data: Dataset) -> pd.DataFrame:
    """For each driver: the onset of the first hard braking, inverse tau at the press that led to it, and the peak.

    The onset is that press or, where the foot rested on the pedal, the start of the push; infinite if there is none.
    """
    drivers = data.arrow("trials")["driver"].to_numpy()
    events = data.arrow("events").to_pydict()
    lead = data.arrow("objects")
    pressed = {}
    onsets = dict[int, tuple[float, float]]()
    for driver, time, kind in zip(events["driver"], events["time"], events["kind"], strict=True):
        if kind == "brake":
            pressed[driver] = time
        elif kind == "hard_brake":
            onsets.setdefault(driver, (pressed[driver], max(pressed[driver], time - PRESS_TO_HARD)))
    press, onset = np.array([onsets.get(driver, (np.inf, np.inf)) for driver in drivers]).T
    owner, time, x = (lead[name].to_numpy() for name in ("driver", "time", "x"))
    gap = x - OBJECT_SIZES[ObjectKind.CAR][0]
    looming = np.full(len(drivers), np.nan)
    for place in np.flatnonzero(np.isfinite(onset)):
        own = owner == drivers[place]
        if own.sum() > 1:
            looming[place] = np.interp(
                press[place], time[own], -np.gradient(gap[own], time[own]) / np.maximum(gap[own], LEAST_GAP)
            )
    peak = np.where(np.isfinite(onset), data.arrow("trials")["peak_deceleration"].to_numpy(), np.nan)
    return pd.DataFrame({"onset": onset, "looming": looming, "peak": peak})


def replay(
    bench: Bench, conflicts: Sequence[RecordedConflict], fold_settings: Mapping[str, Settings] | None = None
) -> list[pd.DataFrame]:
    """Simulated drivers in each conflict. They see the scene and have the real glances, and nothing else."""
    responses = []
    for number, conflict in enumerate(conflicts):
        own = (fold_settings or {}).get(str(conflict.driver), {})
        chosen = {key: value for key, value in own.items() if key not in bench.settings}
        scenario = conflict.scenario(interruptible=False)
        first = 1000 * number
        responses.append(
            _responses(bench.run(scenario, DRIVERS_EACH, ["events", "objects"], first_driver=first, settings=chosen))
        )
    return responses


def onset_errors(conflicts: Sequence[RecordedConflict], responses: Sequence[pd.DataFrame]) -> Array:
    """Seconds from each real onset to the median simulated one; infinite where most did not respond."""
    return np.array(
        [np.median(each["onset"]) - conflict.onset for conflict, each in zip(conflicts, responses, strict=True)]
    )


def covered_onsets(conflicts: Sequence[RecordedConflict], responses: Sequence[pd.DataFrame]) -> Array:
    """Whether each real onset lies in the simulated 80% interval."""
    early, late = np.array([np.percentile(np.minimum(each["onset"], NO_RESPONSE), [10, 90]) for each in responses]).T
    real = np.array([each.onset for each in conflicts])
    return (early <= real) & (real <= late)


def coverage_row(covered: Array) -> ScorecardRow:
    meaning = "share of real onsets in the simulated 80% interval"
    return ScorecardRow("brake_onset_coverage", FIT, float(covered.mean()), 0.8, LEAST_COVERAGE, 1.0, meaning, SOURCE)


def _figures(looming: Array, peak: Array) -> Array:
    return np.array([*np.nanpercentile(looming, [10, 50, 90]), np.nanmean(peak), np.nanstd(peak, ddof=1)])


def _resampled(conflicts: Sequence[RecordedConflict]) -> Iterator[Array]:
    return bootstrap_rows([str(each.driver) for each in conflicts])


@cache
def _real_figures(conflicts: tuple[RecordedConflict, ...]) -> tuple[Array, Array, Array, Array]:
    looming, peak = np.array([(each.looming_at_onset, each.peak_deceleration) for each in conflicts]).T
    resampled = [_figures(looming[pick], peak[pick]) for pick in _resampled(conflicts)]
    return looming, peak, _figures(looming, peak), np.apply_along_axis(percentile_interval, 0, resampled).T


def braking_rows(
    bench: Bench, simulated: pd.DataFrame, conflicts: Sequence[RecordedConflict] = ()
) -> list[ScorecardRow]:
    meanings, references, intervals = zip(*_FIGURES.values(), strict=True)
    looming = peak = None
    if conflicts:
        looming, peak, references, intervals = _real_figures(tuple(conflicts))  # type: ignore[assignment]
    bench.distributions += [
        Distribution("Inverse tau at the press (1/s)", simulated["looming"].dropna().to_numpy(), looming),
        Distribution(
            "Peak deceleration (m/s²)", simulated["peak"].dropna().to_numpy(), peak, None if conflicts else (7, 1.8)
        ),
    ]
    values = _figures(simulated["looming"].to_numpy(), simulated["peak"].to_numpy())
    kind, source = (FIT, SOURCE) if conflicts else (CHECK, f"{SOURCE}, against a stand-in for them")
    return [
        mean_row(name, kind, value, reference, meaning, source, interval)
        for name, value, reference, meaning, interval in zip(
            _FIGURES, values, references, meanings, intervals, strict=True
        )
    ]


def rear_end_braking(bench: Bench) -> list[ScorecardRow]:
    if not bench.data:
        return braking_rows(bench, _responses(bench.run("rear-end", 1000, ["events", "objects"])))
    conflicts = conflicts_in(bench.data)
    return braking_rows(bench, pd.concat(replay(bench, conflicts)), conflicts)


def brake_onset(bench: Bench) -> list[ScorecardRow]:
    """Cross-validated: a driver whose conflicts shaped the parameters is scored with a set fitted without them."""
    if not bench.data:
        return []
    conflicts = conflicts_in(bench.data)
    folds = json.loads(FOLDS.read_text(encoding="utf-8"))
    responses = replay(bench, conflicts, {driver: fold["settings"] for fold in folds for driver in fold["held_out"]})
    ours = onset_errors(conflicts, responses)
    rule = np.array([each.threshold_rule_onset() - each.onset for each in conflicts])
    sizes = np.minimum(np.abs([ours, rule]), NO_RESPONSE)
    gains = [np.diff(np.median(sizes[:, pick], axis=1))[0] for pick in _resampled(conflicts)]
    coverage = coverage_row(covered_onsets(conflicts, responses))
    details = {
        "conflicts": len(conflicts),
        "no_response": int(np.isinf(ours).sum()),
        "gain_interval": percentile_interval(gains),
        "coverage_80": coverage.simulated,
    }
    bench.distributions.append(
        Distribution(
            "Error of brake onset (s)", ours[np.isfinite(ours)], rule[np.isfinite(rule)], other="threshold rule"
        )
    )
    error, reference = np.median(sizes, axis=1)
    meaning = "s, the median error on unseen drivers, against the threshold rule's"
    return [
        ScorecardRow("brake_onset_error", FIT, error, reference, 0.0, reference - 1e-6, meaning, SOURCE, details),
        coverage,
    ]
