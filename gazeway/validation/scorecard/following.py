"""Following a lead: noticing that it slows, and what cognitive load does."""

import numpy as np
import pandas as pd

from gazeway.agents.perception import expansion
from gazeway.analysis import steering_errors
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.validation.scorecard.rows import BUILT_IN, FIT, Bench, ScorecardRow, Settings, direction_row, mean_row

_NOTICED_AT = {20: 0.00358, 40: 0.00215}  # rad/s, by the gap in metres
_LOAD_SOURCE = "Liang and Lee 2010; Reyes and Lee 2008"
_STEADY_TASK: Settings = {"ticker": False, "swerve_interval": 1e9, "tracker": "ideal"}


def noticing(bench: Bench) -> list[ScorecardRow]:
    rows = []
    length, width = OBJECT_SIZES[ObjectKind.CAR]
    for gap, reference in _NOTICED_AT.items():
        lead = bench.run("gentle-slowing", 300, ["traffic"], following_gap=gap).traffic
        speed = lead["speed"].iloc[0]
        # The belief about the lead's speed first moves in the step that follows the noticing.
        noticed = lead[lead.groupby("driver")["believed_speed"].shift(-1) < speed - 0.01].groupby("driver").first()
        rate = expansion(noticed["x"] - length, speed - noticed["speed"], width)
        meaning = f"rad/s of expansion when a slowing lead is noticed from {gap} m"
        rows.append(mean_row(f"noticed_at_{gap}m", FIT, float(np.mean(rate)), reference, meaning, "Lamble et al. 1999"))
    return rows


def release_under_load(bench: Bench) -> list[ScorecardRow]:
    free, loaded = (
        bench.run("lead-braking", 800, side_task=task, hazard=True, lead_in=5, settings=_STEADY_TASK)
        .trials["release_time"]
        .mean()
        for task in ("none", "cognitive")
    )
    source = "Engström et al. 2010; Reyes and Lee 2008"
    return [
        ScorecardRow("release_delay_load", FIT, loaded - free, 0.18, 0.0, 0.25, "s later off the accelerator", source)
    ]


def driving_under_load(bench: Bench) -> list[ScorecardRow]:
    def measures(task: str) -> pd.Series:
        data = bench.run("lead-braking", 100, ["samples"], side_task=task, hazard=False, settings=_STEADY_TASK)
        drives = data.samples.groupby("driver")
        errors = [np.nanmean(np.abs(steering_errors(rows["time"], rows["steering"]))) for _, rows in drives]
        return pd.Series(
            {
                "blinks": 60 * (drives["blink"].diff() > 0).sum() / data.trials["duration"].sum(),
                "steering": np.mean(errors),
                "lane": drives["lane_offset"].std().mean(),
                "cyclists": data.trials["cyclists_detected"].sum() / data.trials["cyclists"].sum(),
            }
        )

    change = measures("cognitive") - measures("none")
    return [
        direction_row("load_more_blinks", BUILT_IN, change["blinks"], "more a minute", _LOAD_SOURCE),
        direction_row("load_rougher_steering", BUILT_IN, change["steering"], "degrees more error", _LOAD_SOURCE),
        direction_row("load_tighter_lane", BUILT_IN, -change["lane"], "m less SD of lane position", _LOAD_SOURCE),
        direction_row("load_fewer_cyclists", BUILT_IN, -change["cyclists"], "share fewer detected", _LOAD_SOURCE),
    ]
