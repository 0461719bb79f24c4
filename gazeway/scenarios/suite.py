"""The assessment suite: every bundled hazard amid ordinary driving. docs/assessment.md describes it.

All of its weights and ranges are assumed. A change to any of them is a new `VERSION`.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from gazeway.core.errors import UserError, check_choice
from gazeway.scenarios.fields import MAX_DURATION
from gazeway.scenarios.loading import HAZARDS, load_scenario
from gazeway.scenarios.schema import Scenario

VERSION = 1
SUITE_HAZARDS = (*HAZARDS, "lead-braking", "silent-failure", "takeover")  # all of the same weight
FREE_TRAFFIC = "highway"
FREE_TRAFFIC_SHARE = 0.25  # of ordinary drives; the rest are the hazards' scenarios with only their look-alikes

AUTOMATION_SHARES = {"manual": 0.4, "cruise": 0.1, "automated": 0.5}
SIDE_TASK_SHARES = {"none": 0.35, "cognitive": 0.15, "phone": 0.25, "typing": 0.25}
_SPEED = "uniform(22, 33)"
_ONSET = "10 + exponential(20) % 80"  # as likely in each next second, so that the clock says little


def _drawn(shares: Mapping[str, float]) -> str:
    (name, share), *rest = shares.items()
    return f"{name} if chance({share / sum(shares.values()):.6f}) else {_drawn(dict(rest))}" if rest else name


# The road, the speed and the driver are drawn alike everywhere, so that none of them names the hazard.
_COMMON = {
    "road.lanes": 3,
    "road.side": "right",
    "road.curvature": 0.0005,
    "ego.automation": _drawn(AUTOMATION_SHARES),
    "ego.side_task": _drawn(SIDE_TASK_SHARES),
}
_CRUISING = {"cruising_speed": _SPEED}
_OWN: dict[str, dict[str, Any]] = {
    **dict.fromkeys(SUITE_HAZARDS, _CRUISING),
    "lane-drift": _CRUISING | {"ego.automation": "automated", "ego.lane": "choice(0, 1, 2)"},
    "lane-closure": _CRUISING | {"traffic.use_lanes": [0, 1]},
    "lead-braking": {"ego.speed": _SPEED, "deceleration": "uniform(2, 7)", "ticker": False},
    "takeover": {"ego.speed": _SPEED, "traffic.speed": "1.115 * ego.speed", "ego.automation": "automated"},
    FREE_TRAFFIC: {"ego.speed": _SPEED, "traffic.speed": "ego.speed", "duration": f"20 + {_ONSET}"},
}


class Suite(NamedTuple):
    scenarios: list[Scenario]
    shares: list[float]  # of the trials


def load_suite(
    hazard_share: float, settings: Mapping[str, Any] | None = None, hazards: Collection[str] = SUITE_HAZARDS
) -> Suite:
    """The suite's scenarios, and how often each comes.

    Parameters
    ----------
    hazard_share
        The share of trials with a hazard. The others are ordinary drives.
    settings
        Changes to every scenario, such as `{"tracker": "vehicle"}`.
    hazards
        Those to include.

    Returns
    -------
    Suite

    Examples
    --------
    >>> load_suite(1.0).shares[0]
    0.1
    """
    for name in hazards:
        check_choice("hazard", name, SUITE_HAZARDS)
    names = [name for name in SUITE_HAZARDS if name in hazards]
    if not names:
        raise UserError(f"There is no hazard to assess. Choose from: {', '.join(SUITE_HAZARDS)}.")
    ordinary_share = 1 - hazard_share
    total = hazard_share + ordinary_share * (1 - FREE_TRAFFIC_SHARE)
    staging = {"onset": _ONSET, "hazard": f"chance({hazard_share / total:.6f})"}
    scenarios = [_member(name, staging, settings) for name in names]
    shares = [total / len(names)] * len(names)
    if ordinary_share:
        scenarios.append(_member(FREE_TRAFFIC, {}, settings))
        shares.append(ordinary_share * FREE_TRAFFIC_SHARE)
    return Suite(scenarios, shares)


def _member(name: str, staging: Mapping[str, Any], settings: Mapping[str, Any] | None) -> Scenario:
    return load_scenario(name, settings={**_COMMON, **_OWN[name], **staging, **(settings or {})})


def empty_road(settings: Mapping[str, Any] | None = None) -> Scenario:
    """A long drive of the suite's drivers with no traffic: by hand in their trial 0, and automated in trial 1."""
    alone = {"traffic.vehicles": 0, "ego.overtakes": False, "duration": MAX_DURATION}
    return _member(FREE_TRAFFIC, {}, {**(settings or {}), **alone, "ego.automation": "automated if trial else manual"})
