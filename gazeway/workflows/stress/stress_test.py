"""Find where a monitor fails: sweeps of faults, people and conditions, then a search for avoidable crashes."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Folder, Location
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import say
from gazeway.data.card import CARD
from gazeway.data.shards import holds_dataset
from gazeway.data.writing import DATASET_FILES, is_replaceable
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.arguments import GazeLike, with_tracker
from gazeway.workflows.closed_loop.measures import SIGNIFICANCE, Measures
from gazeway.workflows.closed_loop.monitor_specs import first_unseen_by, monitor_spec
from gazeway.workflows.closed_loop.result_files import flat_table, write_results
from gazeway.workflows.closed_loop.runs import Run, Runner, RunResult
from gazeway.workflows.stress.conditions import (
    AS_GIVEN,
    COMMON_RANGES,
    SENSOR,
    Condition,
    Range,
    own_ranges,
    sweep_conditions,
)
from gazeway.workflows.stress.falsification import ConditionRun, Falsifier
from gazeway.workflows.stress.results import ConditionResult, SearchCandidate, StressResult, WorstCase

WORST = 3  # cases from the sweeps, and as many from the search
MOST_ROUNDS = 1000
TABLES = ("stress-conditions.csv", "stress-search.csv")
_FILES = (*map(re.escape, (REPORT, *TABLES)), *(rf"case-\d+/{name}" for name in (*DATASET_FILES, r"gaze\.json")))


def stress(
    scenario: ScenarioLike,
    monitor: MonitorLike = "default",
    out: Location | None = None,
    *,
    trials: int = 400,
    rounds: int = 3,
    ranges: Mapping[str, Sequence[float] | str] | None = None,
    max_crash_rate: float | None = None,
    settings: Mapping[str, Any] | None = None,
    gaze: GazeLike = None,
    tracker: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
) -> StressResult:
    """Find where a monitor fails: sweep sensor faults, people and conditions, then search for avoidable crashes.

    Parameters
    ----------
    scenario
        A bundled name, a TOML file, or a scenario's content.
    monitor
        A name such as "attend@0.7", a saved model's path, `module:object`, or an object.
    out
        A folder for report.html, its tables as CSV, and a dataset of each worst case.
    trials
        How many trials are run in each condition.
    rounds
        How many rounds the search has.
    ranges
        The (low, high) of further settings, to sweep and to search.
    max_crash_rate
        The share of trials that may crash or end stranded. The result has not `passed` if any condition has more.
    settings
        Changes to the scenario, such as `{"road.lanes": 3}`.
    gaze
        A gaze model, or recordings to replay, or the path of either. By default the bundled models.
    tracker
        The eye tracker: "ideal", "lab", "vehicle", "remote" or "mixed".
    workers, scheduler
        The cores to use, by default all, or the address of a Dask scheduler. They never change the result.
    overwrite
        Whether an earlier result in `out` may be replaced.
    seed
        Decides the drivers, the traffic and the search.

    Returns
    -------
    StressResult
        The measures under each condition, the `weaknesses` among them, and the `worst_cases`.

    Examples
    --------
    >>> result = gazeway.stress("takeover", "attend", max_crash_rate=0.2)  # doctest: +SKIP
    >>> result.passed, [each.condition for each in result.weaknesses]  # doctest: +SKIP
    """
    check_count("rounds", rounds, MOST_ROUNDS)
    if max_crash_rate is not None and not 0 <= max_crash_rate <= 1:
        raise UserError(f"The most crashes allowed is {max_crash_rate:g}. Give a share from 0 to 1, as in 0.05.")
    loaded = load_scenario(scenario, settings=with_tracker(settings, tracker))
    spec = monitor_spec(monitor)
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by([spec], seed))
    falsifier = Falsifier(loaded, gaze, spec, runner)
    own = own_ranges(loaded, ranges or {})
    conditions = sweep_conditions(loaded, own)
    runner.check_memory(2 * len(conditions))  # with the monitor, and without
    searched = {key: Range(*ends) for key, ends in COMMON_RANGES.items()} | own
    inputs = [*scenario_files(scenario, settings), *falsifier.plan(AS_GIVEN).gaze.files, *spec.files]
    output = None if out is None else Output(out, _FILES, overwrite, inputs)

    (baseline,) = falsifier.run([AS_GIVEN], f"Driving {loaded.name} as given")
    falsifier = replace(falsifier, likely_alerts_per_hour=RunResult(baseline.plan, baseline.trials).alerts_per_hour)
    try:
        swept = falsifier.run(conditions, "Sweeping faults, people and conditions")
        tried = falsifier.search(searched, rounds)
        found = falsifier.run([run.condition for run in tried[:WORST]], "Confirming the worst on other drivers")
    except UserError as error:
        raise UserError(f"{error} That was under a changed setting: narrow its range with --range.") from error
    rows = _rows(falsifier, [baseline, *swept, *found])

    weak = sorted((run for run in swept if rows[run.condition].verdict == "more crashes"), key=_crashes)[::-1]
    worst = max(rows.values(), key=lambda row: row.crash_rate + row.stranded_rate)
    worst_rate = worst.crash_rate + worst.stranded_rate
    with_crashes = [again if _avoidable(again) else first for again, first in zip(found, tried, strict=False)]
    crashes = _worst_crashes([*weak[:WORST], *with_crashes], baseline)
    result = StressResult(
        scenario=loaded.name,
        monitor=falsifier.monitor_spec.name,
        seed=seed,
        baseline=rows[baseline.condition],
        sweeps=[rows[run.condition] for run in swept],
        weaknesses=[rows[run.condition] for run in weak],
        ranges={key: [span.low, span.high] for key, span in searched.items()},
        search=[SearchCandidate(settings=run.condition.settings, avoidable_rate=_avoidable(run)) for run in tried],
        found=[rows[run.condition] for run in found],
        worst_cases=[_case(run, crash) for run, crash in crashes],
        worst_condition=worst.condition,
        worst_crash_rate=worst_rate,
        max_crash_rate=max_crash_rate,
        passed=max_crash_rate is None or worst_rate <= max_crash_rate,
    )
    if output:
        from gazeway.workflows.stress.report import stress_report  # Matplotlib is slow to import

        with output.drafting() as draft:
            result.worst_cases = _saved_cases(falsifier, crashes, draft, output.folder, _replay_options(settings))
            write_results(draft, stress_report(result).html(), _tables(result))
        _remove_orphaned_cards(output)
        result.report = str(output.folder / REPORT)
    return result


def _rows(falsifier: Falsifier, runs: Sequence[ConditionRun]) -> dict[Condition, ConditionResult]:
    """Each run beside no monitor, and against the first run. A sensor's fault means nothing to no monitor."""
    changed = [run for run in runs if run.condition.group != SENSOR]
    results = falsifier.runner.run([Run(run.plan, monitor_spec("none")) for run in changed], "Driving with no monitor")
    unmonitored = {run.condition: result.trials for run, result in zip(changed, results, strict=True)}
    baseline = Measures(runs[0].trials, results[0].trials)
    rows = {}
    for run in runs:
        condition = run.condition
        reference = unmonitored.get(run.condition, results[0].trials)
        measures = Measures(run.trials, reference)
        rows[condition] = ConditionResult(
            condition=condition.name,
            group=condition.group,
            axis=condition.axis,
            value=condition.value,
            settings=condition.settings,
            verdict=measures.verdict(baseline, SIGNIFICANCE / len(runs)),  # Bonferroni
            avoidable_rate=_avoidable(run),
            unmonitored_crash_rate=float(reference["collided"].mean()),
            **measures.summary(),
        )
    return rows


def _tables(result: StressResult) -> dict[str, pd.DataFrame]:
    conditions = flat_table([result.baseline, *result.sweeps, *result.found]).astype({"value": str})
    search = pd.DataFrame([{**each.settings, "avoidable_rate": each.avoidable_rate} for each in result.search])
    return dict(zip(TABLES, (conditions, search), strict=True))


def _worst_crashes(runs: Sequence[ConditionRun], baseline: ConditionRun) -> list[tuple[ConditionRun, pd.Series]]:
    """From each run the hardest avoidable crash, and if possible one that its condition brought about."""
    found = []
    for run in runs:
        crashes = run.trials.assign(_new=~baseline.trials["collided"] if run.seed == baseline.seed else True)[
            run.trials["avoidable"]
        ]
        if not crashes.empty:
            found.append((run, crashes.sort_values(["_new", "impact_speed"], kind="stable").iloc[-1]))
    return found


def _saved_cases(
    falsifier: Falsifier,
    crashes: Sequence[tuple[ConditionRun, pd.Series]],
    draft: Folder,
    destination: Folder,
    options: Sequence[str],
) -> list[WorstCase]:
    cases: list[WorstCase] = []
    for run, crash in crashes:
        name = f"case-{len(cases) + 1}"
        if falsifier.save_crash(run, crash, draft / name, destination / name):
            place = str(destination / name)
            replay = shlex.join(["gazeway", "replay", place, *options])
            cases.append(WorstCase(**_case(run, crash), data=place, replay=replay))
        else:
            say(f"A crash with {run.condition.name} did not recur alone: the monitor is random, or mixes drivers.")
    return cases


def _replay_options(settings: Mapping[str, Any] | None) -> list[str]:
    """A dataset may not run code, so a replay with another monitor needs the user's mechanisms named again."""
    named = (settings or {}).get("mechanisms", ())
    names = [each for each in (named if isinstance(named, list | tuple) else [named]) if isinstance(each, str)]
    return ["--set", f"mechanisms={names[0] if len(names) == 1 else json.dumps(names)}"] if names else []


def _remove_orphaned_cards(output: Output) -> None:
    """A case that is gone takes its data card with it, unless the user has edited that."""
    cases = [entry.base_name for entry in output.folder.entries() if re.fullmatch(r"case-\d+", entry.base_name)]
    cards = [f"{case}/{CARD}" for case in cases if not holds_dataset(output.folder / case)]
    output.delete(card for card in cards if output.folder.info(card).is_file and is_replaceable(output.folder, card))


def _case(run: ConditionRun, crash: pd.Series) -> WorstCase:
    return WorstCase(
        condition=run.condition.name,
        settings=run.condition.settings,
        seed=run.seed,
        driver=int(crash["driver"]),
        trial=int(crash["trial"]),
        time=float(crash["duration"]),
        impact_speed=float(crash["impact_speed"]),
    )


def _crashes(run: ConditionRun) -> int:
    return int(run.trials["collided"].sum())


def _avoidable(run: ConditionRun) -> float:
    return float(run.trials["avoidable"].mean())
