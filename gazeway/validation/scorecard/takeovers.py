"""Taking over from the automation: on request, before an obstacle, and after a silent failure."""

import math

import pandas as pd

from gazeway.validation.scorecard.gaze import GOODRIDGE
from gazeway.validation.scorecard.rows import (
    BUILT_IN,
    CHECK,
    FIT,
    Bench,
    Distribution,
    ScorecardRow,
    Settings,
    direction_row,
    mean_row,
    share_row,
)

ZHANG = "Zhang et al. 2019"
HAYASHI = "Hayashi et al. 2021"
SCHWARZ = "Schwarz et al. 2023"
_REQUESTED = {3: (1.26, 0.39), 5: (1.30, 0.47)}  # the mean and SD of the response, by seconds to collision
_SHORT: Settings = {"lead_in": 20, "hazard": True}


def _responses(bench: Bench, seconds: int, side_task: str = "none") -> pd.Series:
    return bench.run("stopping-lead", 1000, time_to_collision=seconds, side_task=side_task).trials["takeover_time"]


def requested_takeover(bench: Bench) -> list[ScorecardRow]:
    rows = []
    for seconds, (mean, sd) in _REQUESTED.items():
        times = _responses(bench, seconds)
        meaning = f"s, with {seconds} s to collision"
        rows.append(mean_row(f"takeover_time_{seconds}s", FIT, times.mean(), mean, meaning, GOODRIDGE))
        rows.append(mean_row(f"takeover_time_{seconds}s_sd", FIT, times.std(), sd, "s, its SD", GOODRIDGE))
        bench.distributions.append(
            Distribution(f"Takeover time, {seconds} s to collision (s)", times.dropna().to_numpy(), None, (mean, sd))
        )
    return rows


def takeover_conditions(bench: Bench) -> list[ScorecardRow]:
    free, loaded, phone = (
        pd.concat({seconds: _responses(bench, seconds, task) for seconds in _REQUESTED})
        for task in ("none", "cognitive", "phone")
    )
    change = loaded.mean() - free.mean()
    return [
        ScorecardRow("takeover_time_load", CHECK, change, 0.0, -0.1, 0.1, "s later with a 2-back task", GOODRIDGE),
        direction_row("takeover_spread_grows", BUILT_IN, phone.std() - free.std(), "s more SD with the phone", ZHANG),
    ]


def obstacle_takeover(bench: Bench) -> list[ScorecardRow]:
    settings = {**_SHORT, "tracker": "ideal", "vehicles": 0, "pattern": "choice(3, 4, 5, 6)"}
    data = bench.run("takeover", 1000, ["glances", "events"], settings=settings)
    trials = data.trials.set_index("driver")
    moved = data.events.query("kind == 'lane_change'").groupby("driver")["time"].min().reindex(trials.index)
    mirror = data.glances.query("area == 'right_mirror'")
    in_time = mirror["start"].between(
        mirror["driver"].map(trials["hazard_time"]), mirror["driver"].map(moved.fillna(math.inf))
    )
    safe = trials["safe"]
    checked = trials.index.isin(mirror["driver"][in_time])
    longer = trials["time_to_collision"] == 10
    expected = "expected, not reported"
    return [
        share_row("safe_takeovers", FIT, safe.mean(), 28, 48, "share, in patterns 3 to 6", HAYASHI),
        direction_row("safer_with_10s", BUILT_IN, safe[longer].mean() - safe[~longer].mean(), "share", expected),
        direction_row(
            "safer_with_mirror_check", BUILT_IN, safe[checked].mean() - safe[~checked].mean(), "share", expected
        ),
    ]


def deer(bench: Bench) -> list[ScorecardRow]:
    trials = bench.run("silent-failure", 1500, settings=_SHORT).trials
    looks = trials["glance_response_time"].fillna(trials["duration"] - trials["hazard_time"])
    hit = trials["collided"]
    bench.distributions.append(Distribution("First look up after the deer's reveal (s)", looks.dropna().to_numpy()))
    return [
        share_row("deer_collisions", FIT, hit.mean(), 3, 24, "share of drivers", SCHWARZ),
        direction_row("late_lookers_collide", BUILT_IN, looks[hit].mean() - looks[~hit].mean(), "s later", SCHWARZ),
    ]


def trusting_drivers(bench: Bench) -> list[ScorecardRow]:
    watching: Settings = {"gaze.glances": [[0, "front"]], "side_task": "none", "population": "high-trust"}
    crashes = bench.run("silent-failure", 1000, settings={**_SHORT, **watching}).trials["collided"].mean()
    return [
        share_row("high_trust_crashes", FIT, crashes, 21, 76, "share, with eyes on the hazard", "Victor et al. 2018")
    ]


def cruise_failure(bench: Bench) -> list[ScorecardRow]:
    def braking(**settings: object) -> float:
        return bench.run("cruise-failure", 500, settings=settings).trials["brake_response_time"].median()

    automated = braking()
    source = "Bianchi Piccinini et al. 2020"
    return [
        direction_row("later_under_automation", CHECK, automated - braking(automation="manual"), "s", source),
        direction_row("earlier_when_urgent", CHECK, automated - braking(deceleration=4.5), "s", source),
    ]
