"""`gazeway drive`."""

from typing import Annotated

import typer

from gazeway.cli.common import Json, ScenarioName, Seed, Settings, Size, parse_settings, print_json


def command(
    scenario: ScenarioName,
    out: Annotated[str | None, typer.Option(help="A new folder for the drive; by default named for the time.")] = None,
    monitor: Annotated[str | None, typer.Option(help="A monitor that watches the pointer and alerts.")] = None,
    driver: Annotated[str, typer.Option(help="The name to save the drive under.")] = "person",
    settings: Settings = None,
    size: Size = "1280x720",
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Take the wheel yourself. The mouse stands for your gaze, and the drive is saved as a dataset."""
    from gazeway.workflows.drive import drive

    data = drive(scenario, out, seed, monitor=monitor, driver=driver, settings=parse_settings(settings), size=size)
    if json:
        print_json({"out": None} if data is None else {"out": str(data.folder), **data.trials.iloc[0].to_dict()})
    elif data is None:
        print("The drive never began, so nothing was saved.")
    else:
        trial = data.trials.iloc[0]
        print(f"Wrote {data.folder}: {trial['duration']:.1f} s, with {'a' if trial['collided'] else 'no'} collision.")
        print(f"To watch it: gazeway replay {data.folder}")
