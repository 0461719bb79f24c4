from itertools import groupby

import numpy as np
import pytest

import gazeway
from gazeway.viewer.playback.captions import captions_of
from gazeway.viewer.playback.lanes import Extent, find_departure
from gazeway.viewer.playback.recorded import playback_of


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_captions_follow_a_drift_off_the_road(side):
    drift = {"when": "time > 1", "actions": [{"do": "drift", "time_to_line": 3, "side": side}]}
    scenario = {"duration": 20, "ego": {"lane": 1, "automation": "passive"}, "triggers": {"fails": drift}}
    data = gazeway.generate(scenario, drivers=1, workers=1)
    playback = playback_of(data)
    frames = [playback.frame(time) for time in np.arange(playback.start, playback.end + 0.1, 0.1)]
    headlines = [captions_of(playback, frame, None)[1].headline for frame in frames]
    assert [headline for headline, _ in groupby(headlines)][-4:] == [
        f"Drifting {side}",
        f"Over the {side} line",
        "Out of the lane",
        "Off the road",
    ]
    assert frames[0].passive and find_departure(frames[0], playback.road) is None
    assert find_departure(frames[-1], playback.road).extent == Extent.AT_THE_BARRIER
    events = data.events.groupby("kind", observed=True)["time"].first()
    assert frames[headlines.index(f"Over the {side} line")].time == pytest.approx(events["departed_lane"], abs=0.11)
    assert frames[headlines.index("Off the road")].time == pytest.approx(events["departed_road"], abs=0.11)
