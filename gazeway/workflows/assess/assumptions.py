"""Whether a ranking holds when the driver's assumed parameters are drawn anew."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from gazeway.agents.parameters import Parameters
from gazeway.scenarios.schema import Scenario
from gazeway.workflows.assess.drives import Contender, TrialSet, drive_all, stratified
from gazeway.workflows.assess.results import Advantage
from gazeway.workflows.closed_loop.measures import SIGNIFICANCE, crashes_left
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec

EFFORT = 0.05  # the share of uneventful trials that are driven again with each monitor
FEWEST_DRAWS = 4  # for a correlation


class Draw(NamedTuple):
    trials: TrialSet
    contenders: Mapping[str, Contender]


def with_assumptions(scenario: Scenario, drawn: Mapping[str, float]) -> Scenario:
    """What the scenario or the user has set stays as it is."""
    changes: dict[str, Any] = {
        name: value
        for name, value in drawn.items()
        if getattr(scenario.driver, name) == getattr(Parameters, name).default
    }
    return scenario.model_copy(update={"driver": scenario.driver.model_copy(update=changes)})


def crashes_prevented(draw: Draw) -> dict[str, float]:
    """By each contender under one draw. All are driven in the same trials."""
    unmonitored = drive_all(draw.trials, Contender(monitor_spec("none")))
    chosen = stratified(unmonitored, EFFORT)
    crashes = unmonitored["collided"].sum()
    shares = {}
    for name, contender in draw.contenders.items():
        trials = chosen if contender.spec.is_silent else drive_all(draw.trials, contender, chosen)
        shares[name] = float(1 - crashes_left(trials, chosen) @ chosen["weight"] / crashes) if crashes else np.nan
    return shares


def add_verdict(advantage: Advantage, leads: Sequence[float], drawn: pd.DataFrame) -> None:
    """`leads` are the monitor's over the rival in each draw, and `drawn` has a column for each assumption."""
    known = np.isfinite(leads)
    lead = np.asarray(leads)[known]
    if not len(lead) or np.isnan(advantage.fewer_crashes):
        return
    advantage.holds = float(np.mean(np.sign(lead) == np.sign(advantage.fewer_crashes)))
    if len(lead) >= FEWEST_DRAWS and np.ptp(lead) > 0:
        tests = {name: stats.spearmanr(values[known], lead) for name, values in drawn.items()}
        strongest = max(tests, key=lambda name: abs(tests[name].statistic))
        advantage.decided_by = str(strongest)
        advantage.correlation = float(tests[strongest].statistic)
        advantage.is_clear = bool(tests[strongest].pvalue < SIGNIFICANCE / len(tests))  # Bonferroni
