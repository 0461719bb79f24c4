"""Rebuild the README's animation and the viewer's still in docs/media.

python scripts/make_media.py

Both show a chosen trial: the first crash in which the deer goes long unseen and which the monitor prevents.
"""

from pathlib import Path

import gazeway
from gazeway.data.sensors import DEER
from gazeway.experiments.rerunning import side_by_side
from gazeway.viewer.recorded import reel_of, telling_moment

MEDIA = Path(__file__).parents[1] / "docs" / "media"
MONITOR = "attend"
UNSEEN = 2.0  # s


def choose(data: gazeway.Dataset) -> tuple[tuple[int, int], float]:
    """The trial, and when its hazard begins."""
    for trial in data.trials[data.trials["collided"]].dropna(subset="hazard_time").itertuples():
        key = (trial.driver, trial.trial)
        reel = reel_of(data.trial(*key))
        frame = reel.frame(telling_moment(reel))
        if frame.time > trial.hazard_time + UNSEEN and any(
            not each.known for each in frame.things if each.kind == DEER
        ):
            monitored = side_by_side(reel, data.manifest, key, MONITOR)[1]
            alerted = any(kind == "alert" and abs(time - trial.hazard_time) < 2 for time, kind in monitored.events)
            if alerted and monitored.crash_time > monitored.end:
                return key, trial.hazard_time
    raise SystemExit("No such trial. Generate more drivers.")


if __name__ == "__main__":
    data = gazeway.generate("silent-failure", drivers=600, settings={"hazard": True, "lead_in": 20})
    key, hazard = choose(data)
    options = {"trial": key, "overwrite": True}
    print(gazeway.replay(data, video=MEDIA / "viewer.png", estimator=MONITOR, **options))
    clip = {"start": hazard - 1.6, "end": hazard + 6.2, "size": (980, 420), "fps": 12.5, "timeline": False}
    print(gazeway.replay(data, video=MEDIA / "replay.gif", monitor=MONITOR, **clip, **options))
