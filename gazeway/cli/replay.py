"""`gazeway replay`."""

from typing import Annotated

import typer

from gazeway.cli.common import Gaze, Json, Overwrite, Seed, Settings, Size, Study, parse_settings, print_json


def command(
    data: Annotated[str, typer.Argument(help="A dataset, a worst case from stress, a recording, or a scenario.")],
    trial: Annotated[str | None, typer.Option(help="A trial's name or row; by default the most critical.")] = None,
    driver: Annotated[str | None, typer.Option(help="Whose trial.")] = None,
    video: Annotated[str | None, typer.Option(help="Write an .mp4, .gif or .png instead of opening a window.")] = None,
    monitor: Annotated[str | None, typer.Option(help="Run the trial again with this monitor, side by side.")] = None,
    estimator: Annotated[str | None, typer.Option(help="A rule or saved model whose estimate is drawn.")] = None,
    start: Annotated[float | None, typer.Option(help="Seconds into the trial; the moment of a .png.")] = None,
    end: Annotated[float | None, typer.Option(help="Seconds into the trial at which a video ends.")] = None,
    clip: Annotated[bool, typer.Option("--clip", help="Write only the seconds around the critical moment.")] = False,
    timeline: Annotated[bool, typer.Option(help="Whether a video has the timeline.")] = True,
    size: Size = "1280x720",
    fps: Annotated[float | None, typer.Option(help="Frames a second; 30 for an MP4 and 20 for a GIF.")] = None,
    overwrite: Overwrite = False,
    settings: Settings = None,
    study: Study = False,
    gaze: Gaze = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Watch a trial: where the driver looked, what they believed, and what the monitor knew."""
    from gazeway.workflows.replay.replaying import replay

    result = replay(
        data,
        trial,
        video,
        driver=driver,
        monitor=monitor,
        estimator=estimator,
        start=start,
        end=end,
        clip=clip,
        timeline=timeline,
        size=size,
        fps=fps,
        overwrite=overwrite,
        settings=parse_settings(settings),
        seed=seed,
        study=study,
        gaze=gaze,
    )
    if json:
        print_json(result)
    elif video:
        when = f"at {result.start:.1f} s" if result.frames == 1 else f"{result.start:.1f} to {result.end:.1f} s"
        print(f"Wrote {video}: driver {result.driver}, trial {result.trial}, {when}.")
