"""Rebuild the pictures of the README and the tutorial in docs/media.

python scripts/make_media.py [replays] [assessment]    # by default, both

The replays show a chosen trial: the first crash of a driver who took the lane for empty, and whom the monitor saves in
time. The assessment is that of the tutorial's monitor.
"""

import base64
import re
import sys
import tempfile
from pathlib import Path

import gazeway
from gazeway.viewer.playback.captions import captions_of
from gazeway.viewer.playback.moments import still_moment
from gazeway.viewer.playback.recorded import playback_of
from gazeway.viewer.playback.threats import find_threat
from gazeway.workflows.replay.rerunning import Rerunner

MEDIA = Path(__file__).parents[1] / "docs" / "media"
TUTORIAL = MEDIA.parent / "tutorial.md"
MONITOR = "attend"
UNSEEN, SAFE_TTC = 2.0, 1.5  # s


def choose(data: gazeway.Dataset) -> tuple[tuple[int, int], float]:
    """The trial, and when its hazard begins."""
    rerunner = Rerunner(data.manifest, MONITOR)
    for trial in data.trials[data.trials["collided"]].dropna(subset="hazard_time").itertuples():
        key = (trial.driver, trial.trial)
        playback = playback_of(data.trial(*key))
        frame = playback.frame(still_moment(playback))
        belief = captions_of(playback, frame, find_threat(frame, playback.road.lane_width))[1]
        if frame.time > trial.hazard_time + UNSEEN and belief.headline == "The lane is empty":
            monitored = rerunner.side_by_side(playback, key)[1]
            alerted = any(kind == "alert" and abs(time - trial.hazard_time) < 2 for time, kind in monitored.events)
            clear = not (monitored.channels["ttc"].values < SAFE_TTC).any() and monitored.crash_time > monitored.end
            if alerted and clear:
                return key, trial.hazard_time
    raise SystemExit("No such trial. Generate more drivers.")


def replays() -> None:
    data = gazeway.generate("silent-failure", drivers=2000, settings={"hazard": True, "lead_in": 20})
    key, hazard = choose(data)
    options = {"trial": key, "overwrite": True}
    print(gazeway.replay(data, video=MEDIA / "viewer.png", estimator=MONITOR, **options))
    clip = {"start": hazard - 1.6, "end": hazard + 6.2, "size": (980, 420), "fps": 12.5, "timeline": False}
    print(gazeway.replay(data, video=MEDIA / "replay.gif", monitor=MONITOR, **clip, **options))


def assessment() -> None:
    """The first chart of the report that the tutorial's reader gets."""
    source = re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)[0]
    tutorial = {"__name__": "__main__"}
    exec(source, tutorial)
    with tempfile.TemporaryDirectory() as folder:
        gazeway.assess(tutorial["LookAway"], trials=3000, out=folder, draws=0)
        report = Path(folder, "report.html").read_text(encoding="utf-8")
    chart = re.findall(r"data:image/png;base64,([^\"]+)", report)[0]
    (MEDIA / "assessment.png").write_bytes(base64.b64decode(chart))


if __name__ == "__main__":
    pictures = {"replays": replays, "assessment": assessment}
    for name in sys.argv[1:] or pictures:
        pictures[name]()
