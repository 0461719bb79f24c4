"""Pilot a design on simulated people, and find its power against the number of participants."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Location
from gazeway.core.memory import check_memory
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import track
from gazeway.core.records import Array
from gazeway.data.csv_files import write_csv
from gazeway.engine.plan import make_plan
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios.loading import ScenarioLike
from gazeway.workflows.arguments import GazeLike
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec, first_unseen_by, monitor_spec, trained_on
from gazeway.workflows.closed_loop.runs import TRIAL_BYTES, Run, Runner, habituation
from gazeway.workflows.power import resampling, tables
from gazeway.workflows.power.design import MONITOR, ContrastWeights, Design, Factors, make_design
from gazeway.workflows.power.participants import Pilot
from gazeway.workflows.power.results import CAVEAT, CellMean, ContrastPower, PowerAnalysis
from gazeway.workflows.sweep.cells import (
    MAX_TOTAL_TRIALS,
    check_distinct,
    check_starts,
    input_files,
    load_cell,
    say_notes,
)
from gazeway.workflows.sweep.grid import Cell, describe

FILES = (REPORT, "power.svg", "contrasts.csv", "power.csv", "orders.csv", "trials.csv")
FEWEST_PEOPLE = 20  # fewer tell too little of the spread between people
MOST_PARTICIPANTS = 5000


def power(
    scenario: ScenarioLike,
    within: Factors | None = None,
    between: Factors | None = None,
    measure: str = "response_time",
    out: Location | None = None,
    *,
    effect: float | None = None,
    cohens_d: float | None = None,
    repeats: int | None = None,
    rest: float = 0.0,
    participants: int = 120,
    alpha: float = 0.05,
    target: float = 0.8,
    people: int = 400,
    monitor: MonitorLike = None,
    study: bool = False,
    settings: Mapping[str, object] | None = None,
    gaze: GazeLike = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> PowerAnalysis:
    """Run a design on simulated people, and resample them for its power. The answer is the model's guess.

    Parameters
    ----------
    scenario
        A bundled name, a file or a dictionary.
    within, between
        The levels of each factor, with the reference first. A key is a setting, as for `sweep`, or "monitor".
    measure
        The outcome: a column of `trials` such as "collided", or a glance, eye or driving measure such as "lane_sd".
    out
        A folder for the report and the tables.
    effect, cohens_d
        Your own effect, in place of the model's: a difference in the measure's unit, or in standard deviations.
    repeats
        The trials that a participant drives in each condition. By default, the scenario's `trials`.
    rest
        The seconds between conditions, over which habituation to alerts wears off.
    participants
        The largest study on the curve, counted over all groups.
    alpha, target
        The level of each two-sided test, and the power that is wanted.
    people
        How many people are simulated. Studies are drawn from them.
    monitor
        The monitor in every condition, if it is not a factor.
    study, settings, gaze, seed, workers, scheduler, overwrite
        As for `sweep`.

    Returns
    -------
    PowerAnalysis
        Each contrast with its interval, its power curve and the participants that it needs.

    Examples
    --------
    >>> plan = gazeway.power("takeover", {"time_to_collision": [7, 10]}, cohens_d=0.5, people=20)
    >>> plan.contrasts[0].contrast, plan.contrasts[0].effect_from
    ('time_to_collision (10 vs 7)', 'user')
    """
    design, monitors = _with_named_monitors(make_design(within, between), monitor)
    check_count("participants", participants, MOST_PARTICIPANTS)
    check_count("people", people, MAX_TOTAL_TRIALS)
    if people < FEWEST_PEOPLE:
        raise UserError(f"people is {people}, too few to draw studies from. Give at least {FEWEST_PEOPLE}.")
    if not isinstance(rest, Real) or not 0 <= rest < math.inf:
        raise UserError(f"rest is {rest!r}. Give a number of seconds, 0 or more.")
    question = _Question(design.sizes(participants), alpha, target, effect, cohens_d)
    runner = Runner(people, seed, workers, scheduler, first_unseen_by(list(monitors.values()), seed))
    runs = _runs(design, monitors, scenario, study, settings or {}, gaze, seed)
    plan = runs[0][0].plan
    pilot = Pilot(design, runs, runner, measure, plan.scenario.trials if repeats is None else repeats, rest)
    _check_size(pilot)
    cells = [
        {**(settings or {}), **_settings_of({**group, **each})} for group in design.groups for each in design.conditions
    ]
    inputs = [*input_files(scenario, cells), *plan.gaze.files]
    inputs += [file for each in monitors.values() for file in each.files]
    output = None if out is None else Output(out, [re.escape(name) for name in FILES], overwrite, inputs)

    result = _analyse(pilot, pilot.drive(), question)
    if output:
        from gazeway.workflows.power.report import power_report  # Matplotlib is slow to import

        written = {"contrasts": tables.contrast_table(result.contrasts), "power": result.curve}
        written |= {"orders": result.orders, "trials": result.trials}
        with output.drafting() as draft:
            for name, text in power_report(result, pilot, settings or {}).files().items():
                draft.write_text(name, text)
            for name, table in written.items():
                write_csv(draft, f"{name}.csv", [pa.Table.from_pandas(table, preserve_index=False)])
    return result


@dataclass(frozen=True)
class _Question:
    """What is asked of each contrast."""

    sizes: range
    alpha: float
    target: float
    effect: float | None
    cohens_d: float | None

    def __post_init__(self) -> None:
        for name, share, usual in (("alpha", self.alpha, 0.05), ("target", self.target, 0.8)):
            if not isinstance(share, Real) or not 0 < share < 1:
                raise UserError(f"{name} is {share!r}. Give a share between 0 and 1, such as {usual}.")
        for name, size in (("effect", self.effect), ("cohens_d", self.cohens_d)):
            if size is not None and not (isinstance(size, Real) and math.isfinite(size)):
                raise UserError(f"{name} is {size!r}. Give a number.")
        if self.effect is not None and self.cohens_d is not None:
            raise UserError("Give your effect once: as --effect in the measure's unit, or as --cohens-d.")


def _with_named_monitors(design: Design, monitor: MonitorLike) -> tuple[Design, dict[object, MonitorSpec]]:
    """The design with the monitors' names as levels, and the monitors by name. A fixed one is under None."""
    if MONITOR not in design.factors:
        return design, {None: monitor_spec("none" if monitor is None else monitor)}
    if monitor is not None:
        raise UserError("The monitor is both a factor and fixed. Leave one out.")
    levels = design.factors[MONITOR]
    specs = [monitor_spec(level) for level in levels]  # type: ignore[arg-type]
    by_name: dict[object, MonitorSpec] = {each.name: each for each in specs}
    if len(by_name) < len({level if isinstance(level, str) else id(level) for level in levels}):
        raise UserError("Two of the monitors have one name. Give each its own `name`.")
    named: dict[str, list[object]] = {MONITOR: [each.name for each in specs]}
    if MONITOR in design.within:
        return Design(design.within | named, design.between), by_name
    return Design(design.within, design.between | named), by_name


def _settings_of(cell: Cell) -> Cell:
    return {key: value for key, value in cell.items() if key != MONITOR}


def _runs(
    design: Design,
    monitors: dict[object, MonitorSpec],
    scenario: ScenarioLike,
    study: bool,
    settings: Mapping[str, object],
    gaze: GazeLike,
    seed: int,
) -> list[list[Run]]:
    """[group][condition]. A level may be given twice, for a design with no true effect."""
    if both := [key for key in design.factors if key in settings]:
        raise UserError(f"{both[0]} is both set and a factor. Leave one out.")
    cells = [[{**group, **condition} for condition in design.conditions] for group in design.groups]
    distinct = {describe(_settings_of(cell)): _settings_of(cell) for group in cells for cell in group}
    scenarios = [load_cell(scenario, study, {**settings, **cell}, cell) for cell in distinct.values()]
    source = None if gaze is None else make_plan(scenarios[0], gaze, trained_on(list(monitors.values()))).gaze
    plans = {name: make_plan(each, source) for name, each in zip(distinct, scenarios, strict=True)}
    say_notes(plans.values())
    check_distinct(list(distinct.values()), list(plans.values()))
    check_starts(list(distinct.values()), list(plans.values()), seed)
    runs = [
        [Run(plans[describe(_settings_of(cell))], monitors[cell.get(MONITOR)]) for cell in group] for group in cells
    ]
    if any(len({habituation(run.plan) for run in group}) > 1 for group in runs):
        raise UserError("A person arrives with one habituation to alerts. Vary the past rate of alerts between people.")
    return runs


def _check_size(pilot: Pilot) -> None:
    check_count("repeats", pilot.repeats)
    total = pilot.runner.trials * len(pilot.design.groups) * pilot.design.orders.size * pilot.repeats
    remedy = "Give fewer levels, --repeats or --people."
    if total > MAX_TOTAL_TRIALS:
        raise UserError(f"That is {total:,} trials, and the limit is {MAX_TOTAL_TRIALS:,}. {remedy}")
    check_memory(f"{total:,} trials", total * TRIAL_BYTES, remedy)


def _analyse(pilot: Pilot, trials: pd.DataFrame, question: _Question) -> PowerAnalysis:
    design = pilot.design
    outcomes = pilot.outcomes(trials)
    is_yes_or_no = pd.api.types.is_bool_dtype(trials[pilot.measure])
    if is_yes_or_no and question.cohens_d is not None:
        raise UserError(f"{pilot.measure} is yes or no. Give your effect as a difference in its share, with --effect.")
    if np.isnan(outcomes).all():
        raise UserError(f"No trial of this design has a {pilot.measure}. Name another outcome with --measure.")
    random = np.random.default_rng(pilot.runner.seed)
    contrasts = [
        _contrast_power(outcomes, contrast, is_yes_or_no, question, random)
        for contrast in track(design.contrasts(), "Drawing studies")
    ]
    by_position = trials[pilot.measure].astype(float).groupby(trials["trial"] // pilot.repeats).mean()
    return PowerAnalysis(
        scenario=pilot.runs[0][0].plan.scenario.name,
        measure=pilot.measure,
        is_yes_or_no=is_yes_or_no,
        people=pilot.runner.trials,
        repeats=pilot.repeats,
        alpha=question.alpha,
        target=question.target,
        cells=_cell_means(design, outcomes),
        mean_by_position=by_position.tolist(),
        contrasts=contrasts,
        caveat=CAVEAT,
        curve=tables.curve_table(contrasts),
        orders=tables.order_table(design),
        trials=tables.trial_table(design, trials, pilot.repeats),
    )


def _cell_means(design: Design, outcomes: Array) -> list[CellMean]:
    alone = np.ones(1)
    cells = []
    for group, condition in np.ndindex(len(design.groups), len(design.conditions)):
        own = outcomes[group : group + 1, :, :, condition]
        means = resampling.mean_of_known(own, axis=-1)
        cell = CellMean(
            settings={**design.groups[group], **design.conditions[condition]},
            mean=resampling.difference(means, alone),
            interval=resampling.difference_interval(means, alone),
            missing_share=float(np.isnan(own).mean()),
        )
        cells.append(cell)
    return cells


def _contrast_power(
    outcomes: Array, contrast: ContrastWeights, is_yes_or_no: bool, question: _Question, random: np.random.Generator
) -> ContrastPower:
    weights = contrast.groups
    scores = resampling.scores_of(outcomes, contrast)
    difference = resampling.difference(scores, weights)
    low, high = resampling.difference_interval(scores, weights)
    sd = resampling.standard_deviation(scores, weights)

    def curve(pool: Array) -> list[float]:
        return [float(each) for each in resampling.power_curve(pool, weights, question.sizes, question.alpha, random)]

    def with_effect(effect: float) -> Array:
        if is_yes_or_no:
            return resampling.switched_scores(outcomes, contrast, effect, random)
        return resampling.shifted_scores(scores, weights, effect)

    own_effect = question.effect if question.cohens_d is None else question.cohens_d * sd
    without_effect = curve(with_effect(0.0))
    if own_effect is not None:
        effect = float(own_effect)
        effect_from = "user"
        found = curve(with_effect(effect))
    elif low > 0 or high < 0:
        effect = difference
        effect_from = "model"
        found = curve(scores)
    else:  # the pool's difference may be chance, which a large enough study would take for an effect
        effect = 0.0
        effect_from = "none"
        found = without_effect
    enough = [size for size, share in zip(question.sizes, found, strict=True) if share >= question.target]
    return ContrastPower(
        contrast=contrast.name,
        kind=contrast.kind,
        difference=difference,
        interval=[low, high],
        sd=sd,
        cohens_d=difference / sd if sd else math.nan,
        usable_share=float(np.isfinite(scores[weights != 0]).mean()),
        effect=effect,
        effect_from=effect_from,
        needed=min(enough, default=None),
        participants=list(question.sizes),
        power=found,
        false_positive_rate=without_effect,
    )
