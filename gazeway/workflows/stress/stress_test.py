"""Find where a monitor fails: sweeps of faults, people and conditions, then a search for avoidable crashes."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Folder
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import say
from gazeway.data.card import CARD
from gazeway.data.shards import holds_dataset
from gazeway.data.writing import DATASET_FILES, is_replaceable
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.closed_loop.measures import Measures
from gazeway.workflows.closed_loop.monitor_specs import first_unseen_by, monitor_spec
from gazeway.workflows.closed_loop.runs import Run, Runner, RunResult
from gazeway.workflows.stress.conditions import COMMON_RANGES, SENSOR, Condition, Range, own_ranges, sweep_conditions
from gazeway.workflows.stress.falsification import Falsifier, Probe

WORST = 3  # cases from the sweeps, and as many from the search
MOST_ROUNDS = 1000
_FILES = (re.escape(REPORT), *(rf"case-\d+/{name}" for name in (*DATASET_FILES, r"gaze\.json")))


def stress(
    scenario: ScenarioLike,
    monitor: Any = "default",
    out: str | Path | None = None,
    *,
    trials: int = 400,
    rounds: int = 3,
    ranges: Mapping[str, Any] | None = None,
    max_crash_rate: float | None = None,
    settings: Mapping[str, Any] | None = None,
    gaze: Any = None,
    tracker: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """Run `monitor` under each condition, and write `out`/report.html and a dataset for each worst case.

    `ranges` maps further settings to their (low, high), to sweep and to search for `rounds`. The result has `passed`
    false if the crash rate is above `max_crash_rate` in any condition, swept or found.
    """
    check_count("rounds", rounds, MOST_ROUNDS)
    if max_crash_rate is not None and not 0 <= max_crash_rate <= 1:
        raise UserError(f"The most crashes allowed is {max_crash_rate:g}. Give a share from 0 to 1, as in 0.05.")
    loaded = load_scenario(scenario, settings={**({"tracker": tracker} if tracker else {}), **(settings or {})})
    tested = monitor_spec(monitor)
    falsifier = Falsifier(
        loaded, gaze, tested, Runner(trials, seed, workers, scheduler, first_unseen_by([tested], seed))
    )
    own = own_ranges(loaded, ranges or {})
    searched = {key: Range(*ends) for key, ends in COMMON_RANGES.items()} | own
    inputs = [*scenario_files(scenario), *falsifier.plan(Condition("", "", "as given")).gaze.files, *tested.files]
    output = None if out is None else Output(out, _FILES, overwrite, inputs)

    (usual,) = falsifier.probe([Condition("", "", "as given")], f"Driving {loaded.name} as given")
    falsifier = replace(falsifier, likely_alerts_per_hour=RunResult(usual.plan, usual.trials).alerts_per_hour)
    try:
        swept = falsifier.probe(sweep_conditions(loaded, own), "Sweeping faults, people and conditions")
        tried = falsifier.search(searched, rounds)
        found = falsifier.probe([probe.condition for probe in tried[:WORST]], "Confirming the worst on other drivers")
    except UserError as error:
        raise UserError(f"{error} That was under a changed setting: narrow its range with --range.") from error
    rows = _rows(falsifier, [usual, *swept, *found])

    weak = sorted((probe for probe in swept if rows[probe.condition]["verdict"] == "more crashes"), key=_crashes)[::-1]
    worst = max(rows.values(), key=lambda row: row["crash_rate"])
    crashes = _worst_crashes([*weak[:WORST], *found], usual)
    result: dict[str, Any] = {
        "scenario": loaded.name,
        "monitor": falsifier.monitor_spec.name,
        "seed": seed,
        "baseline": rows[usual.condition],
        "sweeps": [rows[probe.condition] for probe in swept],
        "weaknesses": [rows[probe.condition] for probe in weak],
        "ranges": {key: [span.low, span.high] for key, span in searched.items()},
        "search": [{"settings": probe.condition.settings, "avoidable_rate": _avoidable(probe)} for probe in tried],
        "found": [rows[probe.condition] for probe in found],
        "worst_cases": [_case(probe.condition, crash) for probe, crash in crashes],
        "worst_condition": worst["condition"],
        "worst_crash_rate": worst["crash_rate"],
        "max_crash_rate": max_crash_rate,
        "passed": max_crash_rate is None or worst["crash_rate"] <= max_crash_rate,
    }
    if output:
        from gazeway.workflows.stress.report import stress_report  # Matplotlib is slow to import

        with output.drafting() as draft:
            result["worst_cases"] = _saved_cases(falsifier, crashes, draft, output.folder)
            draft.write_text(REPORT, stress_report(result).html())
        _remove_orphaned_cards(output)
        result["report"] = str(output.folder / REPORT)
    return result


def _rows(falsifier: Falsifier, probes: Sequence[Probe]) -> dict[Condition, dict[str, Any]]:
    """Each probe beside no monitor, and against the first probe. A sensor's fault means nothing to no monitor."""
    changed = [probe.condition for probe in probes if probe.condition.group != SENSOR]
    results = falsifier.runner.run(
        [Run(falsifier.plan(each), monitor_spec("none")) for each in changed], "Driving with no monitor"
    )
    unmonitored = {each: result.trials for each, result in zip(changed, results, strict=True)}
    usual = Measures(probes[0].trials, results[0].trials)
    rows = {}
    for probe in probes:
        condition = probe.condition
        reference = unmonitored.get(probe.condition, results[0].trials)
        measures = Measures(probe.trials, reference)
        rows[condition] = {
            "condition": condition.name,
            "group": condition.group,
            "axis": condition.axis,
            "value": condition.value,
            "settings": condition.settings,
            "verdict": measures.verdict(usual, 0.05 / len(probes)),
            "avoidable_rate": _avoidable(probe),
            "unmonitored_crash_rate": float(reference["collided"].mean()),
        } | measures.summary()
    return rows


def _worst_crashes(probes: Sequence[Probe], usual: Probe) -> list[tuple[Probe, pd.Series]]:
    """From each probe the hardest avoidable crash, and if possible one that its condition brought about."""
    found = []
    for probe in probes:
        crashes = probe.trials.assign(_new=~usual.trials["collided"])[probe.trials["avoidable"]]
        if not crashes.empty:
            found.append((probe, crashes.sort_values(["_new", "impact_speed"], kind="stable").iloc[-1]))
    return found


def _saved_cases(
    falsifier: Falsifier, crashes: Sequence[tuple[Probe, pd.Series]], draft: Folder, destination: Folder
) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = []
    for probe, crash in crashes:
        name = f"case-{len(cases) + 1}"
        if falsifier.save_crash(probe, crash, draft / name, destination / name):
            place = str(destination / name)
            replay = shlex.join(["gazeway", "replay", place])
            cases.append(_case(probe.condition, crash) | {"data": place, "replay": replay})
        else:
            say(f"A crash with {probe.condition.name} did not recur alone: the monitor is random, or mixes drivers.")
    return cases


def _remove_orphaned_cards(output: Output) -> None:
    """A case that is gone takes its data card with it, unless the user has edited that."""
    cases = [entry.base_name for entry in output.folder.entries() if re.fullmatch(r"case-\d+", entry.base_name)]
    cards = [f"{case}/{CARD}" for case in cases if not holds_dataset(output.folder / case)]
    output.delete(card for card in cards if output.folder.info(card).is_file and is_replaceable(output.folder, card))


def _case(condition: Condition, crash: pd.Series) -> dict[str, Any]:
    return {
        "condition": condition.name,
        "settings": condition.settings,
        "driver": int(crash["driver"]),
        "trial": int(crash["trial"]),
        "time": float(crash["duration"]),
        "impact_speed": float(crash["impact_speed"]),
    }


def _crashes(probe: Probe) -> int:
    return int(probe.trials["collided"].sum())


def _avoidable(probe: Probe) -> float:
    return float(probe.trials["avoidable"].mean())
