"""The public suites against the tracks of esmini, the reference player."""

import numpy as np
import pandas as pd
import pytest

from gazeway import UserError
from gazeway.scenarios import load_scenario


def errors_against(esmini, path, simulate):
    """The worst error along the road, in metres and as a share of its limit, and the worst across it in metres."""
    data = simulate(path, 1, ["traffic", "samples"], automation="passive", duration=60.5)
    assert data.trials["duration"][0] > esmini["time"].max() - 0.15
    ego = esmini[esmini["entity"] == "Ego"].set_index("time")["speed"]
    speeds = np.interp(ego.index, data.samples["time"], data.samples["speed"])
    assert speeds == pytest.approx(ego.to_numpy(), abs=0.02)
    along = share = across = 0.0
    for number, name in enumerate(load_scenario(path).actors):
        theirs = esmini[esmini["entity"] == name]
        ours = data.traffic[data.traffic["object"] == sorted(set(data.traffic["object"]))[number]]
        theirs = theirs[theirs["time"].between(ours["time"].min() - 0.01, ours["time"].max() + 0.01)]
        assert len(theirs) >= 5
        x, y = (np.interp(theirs["time"], ours["time"], ours[axis]) for axis in "xy")
        limit = 1 + 0.1 * np.abs(np.gradient(theirs["x"], theirs["time"]))
        along = max(along, np.max(np.abs(x - theirs["x"])))
        share = max(share, np.max(np.abs(x - theirs["x"]) / limit))
        across = max(across, np.max(np.abs(y - theirs["y"])))
    return along, share, across


def test_a_passive_ego_meets_the_same_motion_as_in_esmini(reference_data, simulate):
    folder = reference_data / "openscenario"
    tracks = pd.read_csv(folder / "esmini_tracks.csv")
    errors = {name: errors_against(rows, folder / name, simulate) for name, rows in tracks.groupby("file")}
    worst = pd.DataFrame(errors, index=["along", "share", "across"]).max(axis=1)
    print(worst.round(3).to_dict())
    assert len(errors) == 18
    assert worst["share"] < 1 and worst["across"] < 0.3


def test_the_turn_across_a_junction_is_refused(reference_data):
    path = reference_data / "openscenario/ncap/OpenSCENARIO/NCAP/AEB_C2C_2023/NCAP_AEB_C2C_CCFtap_2023.xosc"
    with pytest.raises(UserError, match=r"line \d+: <ClothoidSpline> .* a junction: .*line \d+: <junction>"):
        load_scenario(path)
