"""`gazeway power`."""

from typing import Annotated

import typer

from gazeway.cli.common import (
    MONITOR_HELP,
    Gaze,
    Json,
    Overwrite,
    ScenarioName,
    Scheduler,
    Seed,
    Settings,
    Study,
    Workers,
    parse_levels,
    parse_settings,
    print_json,
)
from gazeway.cli.tables import print_table

_FACTOR = "key=a,b,c, with the reference first. The key is a setting, or monitor. Repeat it for each."


def command(
    scenario: ScenarioName,
    within: Annotated[list[str] | None, typer.Option(help=f"A factor within people: {_FACTOR}")] = None,
    between: Annotated[list[str] | None, typer.Option(help=f"A factor between people: {_FACTOR}")] = None,
    measure: Annotated[
        str, typer.Option(help="The outcome, such as takeover_time, min_ttc, collided, eyes_off_road or lane_sd.")
    ] = "response_time",
    effect: Annotated[float | None, typer.Option(help="Your own effect, in the measure's unit or as a share.")] = None,
    cohens_d: Annotated[float | None, typer.Option(help="Your own effect, in standard deviations.")] = None,
    repeats: Annotated[int | None, typer.Option(help="Trials in each condition; by default the scenario's.")] = None,
    rest: Annotated[float, typer.Option(help="Seconds of rest between conditions.")] = 0.0,
    participants: Annotated[int, typer.Option(help="The largest study on the curve, over all groups.")] = 120,
    alpha: Annotated[float, typer.Option(help="The level of each two-sided test.")] = 0.05,
    target: Annotated[float, typer.Option(help="The power that is wanted.")] = 0.8,
    people: Annotated[int, typer.Option(help="How many people to simulate. Studies are drawn from them.")] = 400,
    monitor: Annotated[str | None, typer.Option(help=f"The monitor in every condition: {MONITOR_HELP}")] = None,
    out: Annotated[str | None, typer.Option(help="A folder for report.html and the tables.")] = None,
    study: Study = False,
    settings: Settings = None,
    gaze: Gaze = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Pilot a study's design on simulated people, and estimate how many participants it needs."""
    from gazeway.workflows.power.planning import power
    from gazeway.workflows.power.wording import contrasts_in_words, missing_values, verdict

    result = power(
        scenario,
        parse_levels("--within", within),
        parse_levels("--between", between),
        measure,
        out,
        effect=effect,
        cohens_d=cohens_d,
        repeats=repeats,
        rest=rest,
        participants=participants,
        alpha=alpha,
        target=target,
        people=people,
        monitor=monitor,
        study=study,
        settings=parse_settings(settings),
        gaze=gaze,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    if json:
        print_json(result)
        return
    print(f"{result.measure} in {result.people:,} simulated people, with 95% intervals")
    print_table(contrasts_in_words(result))
    notes = [*(verdict(result, each) for each in result.contrasts), missing_values(result), result.caveat]
    print(*filter(None, notes), sep="\n")
    print(f"Wrote report.html and the tables to {out}" if out else "For the curves and the orders, add --out.")
