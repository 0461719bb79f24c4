"""Replay a trial in a window, or write it as a video."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.results import Result, optional
from gazeway.data.critical import most_critical
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.tables import Key, Name
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.input.replay_window import PAGE, ReplayWindow
from gazeway.viewer.input.window import checked_size, require_display
from gazeway.viewer.playback.channels import TimeSeries
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.moments import clip_of, still_moment
from gazeway.viewer.playback.recorded import playback_of
from gazeway.viewer.playback.spans import Span, page_holding, whole_of
from gazeway.viewer.video import FRAME_RATES, check_format, write_video
from gazeway.workflows.arguments import DataLike, GazeLike
from gazeway.workflows.replay.simulating import is_scenario, simulated

CRASH_HOLD = 1.5  # s for which a clip rests on a collision
MOST_FPS = 120
MOST_GIF_FPS = 50  # browsers slow a faster one down


class ShownRun(Result):
    monitor: str  # its name, or `none`
    collided: bool  # whether the run ends in a collision


class ReplayResult(Result):
    """What was shown. The times and frames are those of a video."""

    driver: Name  # the driver's name or number
    trial: Name  # that driver's trial
    video: str | None  # its path; None for a window
    runs: list[ShownRun]  # two, if they are side by side
    start: float | None = optional()  # s
    end: float | None = optional()  # s
    frames: int | None = optional()  # how many were written
    fps: float | None = optional()  # frames a second


def replay(
    data: DataLike,
    trial: Name | Key | None = None,
    video: Location | None = None,
    *,
    driver: Name | None = None,
    monitor: MonitorLike = None,
    estimator: MonitorLike = None,
    start: float | None = None,
    end: float | None = None,
    clip: bool = False,
    timeline: bool = True,
    size: Sequence[int] | str = (1280, 720),
    fps: float | None = None,
    overwrite: bool = False,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    study: bool = False,
    gaze: GazeLike = None,
) -> ReplayResult:
    """Show one trial in a window, or write it as a video.

    Parameters
    ----------
    data
        A dataset or recordings, or their path; or a scenario's name or file, whose trial is then simulated.
    trial
        A pair (driver, trial), a trial's name, or else its row in `trials`. By default the most critical.
    video
        An .mp4, .gif or .png to write in place of the window.
    driver
        Whose trial.
    monitor
        A generated trial is run again with this monitor in the car, and shown alongside.
    estimator
        A rule or a trained model whose estimate is drawn. It does not alert.
    start, end
        Seconds into the trial; by default all of it. A .png shows `start`, by default the moment that tells most.
    clip
        Write only the seconds around the critical moment.
    timeline
        Whether a video has the timeline. Without it, the views are larger.
    size
        Width and height in pixels.
    fps
        Frames a second; by default 30 for an MP4 and 20 for a GIF.
    overwrite
        Whether a file of the same name may be replaced.
    settings, seed, study, gaze
        For a scenario, as for `generate`. A dataset takes only the setting `mechanisms`, which names again those of
        your own that it was made with, so that `monitor` can run its trial.

    Returns
    -------
    ReplayResult
        The `driver` and `trial` that were shown, and whether each of the `runs` collided.

    Examples
    --------
    >>> data = gazeway.generate("takeover", drivers=2)
    >>> gazeway.replay(data, video="moment.png").frames
    1
    """
    size = checked_size(size)
    path = None if video is None else Path(video).expanduser()
    if fps is not None and not 1 <= fps <= (MOST_GIF_FPS if path and path.suffix.lower() == ".gif" else MOST_FPS):
        raise UserError(f"fps is {fps:g}. Choose from 1 to {MOST_GIF_FPS} for a GIF, and up to {MOST_FPS} for an MP4.")
    if path:
        check_format(path)
    if is_scenario(data):
        whose = trial[0] if isinstance(trial, tuple | list) else driver
        data = simulated(str(data), whose, seed, study, settings, gaze)
    elif set(settings or ()) - {"mechanisms"} or study or gaze is not None:
        raise UserError("Settings, a study and gaze go with a scenario. A dataset is shown as it was made.")
    trials = _Trials(load(data), monitor, estimator, (settings or {}).get("mechanisms", ()))
    output = Output.files([path], overwrite, trials.data.sources) if path else None
    playbacks = trials.open(_choose(trials.data, trial, driver))
    span = _span(playbacks, start, end, clip)
    timing: dict[str, Any] = {}
    if path is None or output is None:
        require_display("Use --video FILE to write an MP4, a GIF or a PNG instead.")
        ReplayWindow(playbacks, size, trials.browse, start).run()
    else:
        rate = fps or FRAME_RATES[path.suffix.lower()]
        if path.suffix.lower() == ".png":
            times = [still_moment(playbacks[0]) if start is None else span[0]]
            if end is None and not clip:
                span = page_holding(times[0], (times[0] - 2 / 3 * PAGE, times[0] + PAGE / 3), whole_of(playbacks))
        else:
            ends_in_crash = any(0 <= span[1] - playback.crash_time < CRASH_HOLD for playback in playbacks)
            seconds = span[1] - span[0] + (CRASH_HOLD if clip and ends_in_crash else 0)
            times = np.minimum(span[0] + np.arange(math.ceil(seconds * rate) + 1) / rate, span[1]).tolist()
        with output.drafting() as draft:
            write_video(Painter(size, playbacks, timeline), Path(draft.path, path.name), times, rate, span)
        timing = {"start": times[0], "end": times[-1], "frames": len(times), "fps": rate}
    runs = [
        ShownRun(
            monitor="none" if playback.watching else playback.monitor or "none",
            collided=bool(playback.crash_time <= playback.end),
        )
        for playback in playbacks
    ]
    driver, trial = trials.key
    return ReplayResult(driver=driver, trial=trial, video=str(path) if path else None, **timing, runs=runs)


def _span(playbacks: list[Playback], start: float | None, end: float | None, clip: bool) -> Span:
    first, last = whole_of(playbacks)
    usual = clip_of(playbacks) if clip else (first, last)
    span = (usual[0] if start is None else max(start, first), usual[1] if end is None else min(end, last))
    if not span[0] <= span[1]:
        raise UserError(f"The trial runs from {first:.1f} to {last:.1f} s. Give a start, then an end, within that.")
    return span


def _choose(data: Dataset, trial: Name | Key | None, driver: Name | None) -> Key:
    if isinstance(trial, tuple | list):
        driver, trial = trial
    if driver is not None:
        return _of_driver(data, driver, trial)
    if trial is None:
        noted = data.manifest.get("most_critical")  # a selection keeps the manifest of the whole
        return tuple(noted) if noted and data.has(tuple(noted)) else _most_critical(data)
    row = int(trial) if str(trial).isdecimal() else None
    if row is not None and data.manifest.get("synthetic"):  # its keys follow from the row, so none need be read
        key = divmod(row, data.manifest.get("settings", {}).get("trials", 1))
        if data.has(key):
            return key
    if named := [key for key in data.keys if str(key[1]) == str(trial)]:
        return named[0]
    if row is not None and row < len(data.keys):
        return data.keys[row]
    rows = f"a row from 0 to {len(data.keys) - 1}"
    raise UserError(f"There is no trial {trial!r}. Give {rows}, or a --driver and --trial such as {data.keys[:3]}.")


def _of_driver(data: Dataset, driver: Name, trial: Name | None) -> Key:
    if trial is not None:
        keys = [(one, other) for one in _spellings(driver) for other in _spellings(trial)]
        return next((key for key in keys if data.has(key)), keys[0])
    name = next((name for name in _spellings(driver) if name in data.drivers), driver)
    return _most_critical(data.select([name]))


def _spellings(name: Name) -> list[Name]:
    """A command line cannot say whether 7 is a number or text."""
    return [int(name), str(name)] if isinstance(name, Integral) or str(name).isdecimal() else [name]


def _most_critical(data: Dataset) -> Key:
    if not len(trials := data.arrow("trials")):
        raise UserError("The dataset has no trials. Choose another.")
    return tuple(most_critical(trials)["key"])


class _Trials:
    """Opens a dataset's trials one after another."""

    key: Key

    def __init__(self, data: Dataset, monitor: MonitorLike, estimator: MonitorLike, mechanisms: Any = ()) -> None:
        self.data = data
        self.estimator = estimator
        self.rerunner = None
        if monitor is not None:
            from gazeway.workflows.replay.rerunning import Rerunner  # a plain replay needs no scikit-learn

            self.rerunner = Rerunner(data.manifest, monitor, mechanisms)

    def open(self, key: Key) -> list[Playback]:
        trial = self.data.trial(*key)
        self.key = key
        playbacks = [playback_of(trial)]
        if self.estimator is not None:
            _add_estimate(playbacks[0], trial, self.estimator)
        return self.rerunner.side_by_side(playbacks[0], key) if self.rerunner else playbacks

    def browse(self, direction: int, crash: bool) -> list[Playback]:
        keys = self.data.keys
        here = keys.index(self.key)
        others = (keys[(here + direction * step) % len(keys)] for step in range(1, len(keys)))
        key = next((key for key in others if not crash or key in self._crashes), None)
        if key is None:
            raise UserError(f"There is no other {'crash' if crash else 'trial'}.")
        return self.open(key)

    @cached_property
    def _crashes(self) -> set[Key]:
        trials = self.data.arrow("trials", ["collided"]).to_pylist()
        return {(row["driver"], row["trial"]) for row in trials if row.get("collided") in (True, 1)}


def _add_estimate(playback: Playback, trial: Dataset, spec: MonitorLike) -> None:
    from gazeway.workflows.closed_loop.monitor_specs import monitor_spec

    passive = monitor_spec(spec)
    estimator = passive.build().estimator
    if estimator is None:
        raise UserError(f"{passive.name} is not an estimator. Give a rule or a saved model, or use it as --monitor.")
    risks = estimator.estimate(trial)
    playback.channels["estimate"] = TimeSeries(risks["time"].to_numpy(), risks["risk"].to_numpy())
    playback.monitor = passive.name
    playback.watching = True
