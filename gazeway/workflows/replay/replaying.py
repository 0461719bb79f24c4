"""Replay a trial in a window, or write it as a video."""

import math
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.data.critical import most_critical
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.tables import Key, Name
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.input.replay_window import PAGE, ReplayWindow
from gazeway.viewer.input.window import checked_size, require_display
from gazeway.viewer.playback.channels import Channel
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.moments import clip_of, still_moment
from gazeway.viewer.playback.recorded import playback_of
from gazeway.viewer.playback.spans import Span, page_holding, whole_of
from gazeway.viewer.video import FRAME_RATES, check_format, write_video

CRASH_HOLD = 1.5  # s for which a clip rests on a collision


def replay(
    data: Dataset | Location,
    trial: Name | Key | None = None,
    video: Location | None = None,
    *,
    driver: Name | None = None,
    monitor: Any = None,
    estimator: Any = None,
    start: float | None = None,
    end: float | None = None,
    clip: bool = False,
    timeline: bool = True,
    size: Sequence[int] | str = (1280, 720),
    fps: float | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Show one trial of a dataset or a recording: by default the most critical. Returns what was shown.

    `trial` is a pair (driver, trial), or a trial's name, or else its row in `trials`. With a `monitor`, a generated
    trial is run again with it in the car and shown alongside. An `estimator` only watches the recording.

    `video` is an .mp4 or .gif from `start` to `end` seconds: by default the whole trial, or with `clip` the seconds
    around its critical moment. A .png shows `start`, by default the moment that tells most. Without its
    `timeline`, a video has more room for the views.
    """
    size = checked_size(size)
    path = None if video is None else Path(video).expanduser()
    if fps is not None and not 1 <= fps <= (50 if path and path.suffix.lower() == ".gif" else 120):
        raise UserError(f"fps is {fps:g}. Choose from 1 to 50 for a GIF, and up to 120 for an MP4.")
    if path:
        check_format(path)
    trials = _Trials(load(data), monitor, estimator)
    output = Output.files([path], overwrite, trials.data.sources) if path else None
    playbacks = trials.open(_choose(trials.data, trial, driver))
    span = _span(playbacks, start, end, clip)
    result: dict[str, Any] = {"video": path and str(path)}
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
        result |= {"start": times[0], "end": times[-1], "frames": len(times), "fps": rate}
    runs = [
        {
            "monitor": "none" if playback.watching else playback.monitor or "none",
            "collided": playback.crash_time <= playback.end,
        }
        for playback in playbacks
    ]
    return {"driver": trials.key[0], "trial": trials.key[1], **result, "runs": runs}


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

    def __init__(self, data: Dataset, monitor: Any, estimator: Any) -> None:
        self.data = data
        self.estimator = estimator
        self.rerunner = None
        if monitor is not None:
            from gazeway.workflows.replay.rerunning import Rerunner  # a plain replay needs no scikit-learn

            self.rerunner = Rerunner(data.manifest, monitor)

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


def _add_estimate(playback: Playback, trial: Dataset, spec: Any) -> None:
    from gazeway.workflows.closed_loop.monitor_specs import monitor_spec

    watcher = monitor_spec(spec)
    estimator = watcher.build().estimator
    if estimator is None:
        raise UserError(f"{watcher.name} is not an estimator. Give a rule or a saved model, or use it as --monitor.")
    risks = estimator.estimate(trial)
    playback.channels["estimate"] = Channel(risks["time"].to_numpy(), risks["risk"].to_numpy())
    playback.monitor = watcher.name
    playback.watching = True
