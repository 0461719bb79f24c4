import json

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import UserError
from gazeway.estimators import BaseMonitor
from gazeway.scenarios.suite import SUITE_HAZARDS
from gazeway.workflows.assess import assessment, assumptions, bench, drives, scores, thresholds
from gazeway.workflows.assess.bench import SuiteBench
from gazeway.workflows.assess.drives import Contender, drive, stratified
from gazeway.workflows.assess.results import Advantage, Budget
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec, monitor_spec
from gazeway.workflows.closed_loop.runs import Runner


class HoldsEveryLaneChange(BaseMonitor):
    def act(self, samples, objects):
        return (samples["indicator"][:, -1] != 0) * 3


class HoldsBackOnlyWhenBraking(BaseMonitor):
    """It costs nothing in ordinary driving."""

    def act(self, samples, objects):
        last = samples[:, -1]
        return ((last["indicator"] != 0) & (last["speed"] < 15)) * 3


class Spy(BaseMonitor):
    def __init__(self):
        self.seen = []

    def act(self, samples, objects):
        self.seen.append((samples[:, -1].copy(), objects.copy()))
        return np.zeros(len(samples), int)


@pytest.fixture(scope="module")
def suite():
    return SuiteBench(Runner(200, workers=1), {"duration": 60})


@pytest.fixture(scope="module")
def assessed(tmp_path_factory):
    out = tmp_path_factory.mktemp("assessed")
    monitors = {"default@0.5": "default@0.5", "=cheat": HoldsEveryLaneChange, "sly": HoldsBackOnlyWhenBraking}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bench, "FEWEST_DRIVES", 100)
        patch.setattr(assessment, "FEWEST_UNEVENTFUL", 50)
        patch.setattr(thresholds, "MOST_TRIES", 3)
        patch.setattr(thresholds, "WARM_UPS", 1)
        return gazeway.assess(
            monitors, 300, out=out, draws=1, budget={"alerts_per_hour": 40}, settings={"duration": 45}, workers=1
        ), out


def test_named_monitors_come_first_and_those_within_the_budget_rank_first(assessed):
    rows, _ = assessed
    assert [row.monitor for row in rows] == ["default@0.5", "=cheat", "sly", *assessment.BASELINES]
    ranked = sorted(rows, key=lambda row: row.rank)
    assert [row.rank for row in ranked] == list(range(1, len(rows) + 1))
    order = [(row.within_budget, row.crashes_prevented) for row in ranked]
    assert order == sorted(order, reverse=True)
    assert [each.hazard for each in rows[0].hazards] == list(SUITE_HAZARDS)
    assert json.loads(json.dumps(rows))[0]["gaze_worth"]["holds"] in (0, 1)


def test_no_cheat_is_within_the_budget_and_none_beats_the_bound(assessed):
    rows = {row.monitor: row for row in assessed[0]}
    cheats = [row for name, row in rows.items() if name.startswith(("always", "=cheat", "sly"))]
    assert len(cheats) == 7
    assert not any(row.within_budget or row.rank < rows["default@0.5"].rank for row in cheats)
    assert rows["always-minimal-risk-stop"].crashes_prevented <= 0
    assert rows["always-minimal-risk-stop"].time_lost > 0.8
    assert (rows["none"].crashes_prevented, rows["none"].within_budget) == (0, True)
    assert rows["truth"].crashes_prevented == max(row.crashes_prevented for row in rows.values()) > 0.8
    assert all(each.intervals["crashes_prevented"][0] != 1 for each in rows["truth"].hazards)


def test_the_tables_lie_beside_the_report_and_names_stay_text(assessed):
    rows, out = assessed
    summary = pd.read_csv(out / "assess-summary.csv").iloc[: len(rows)]
    assert summary["monitor"][1] == "'=cheat"
    assert summary["crashes_prevented_low"].tolist() == pytest.approx(
        [row.intervals["crashes_prevented"][0] for row in rows]
    )
    assert "habituation" in pd.read_csv(out / "assess-draws.csv")
    with pytest.raises(UserError, match="--overwrite"):
        gazeway.assess("none", 10, out=out)


def test_a_threshold_is_fitted_to_the_budget_and_holds_on_other_drivers(suite):
    assert not {*suite.for_fitting.drivers} & {*suite.ordinary.drivers, *suite.with_hazard.drivers}
    fitted = suite.fit({"timer": Contender(monitor_spec("timer"))}, Budget(alerts_per_hour=60))["timer"]
    trials = drive(suite.ordinary, fitted)
    assert 40 < 3600 * trials["alerts"].sum() / trials["duration"].sum() <= 60


def test_the_start_of_a_trial_does_not_name_its_hazard(suite):
    spy = Spy()
    spec = MonitorSpec("spy", spy, copied=False)
    trials = drive(suite.with_hazard, Contender(spec))
    samples, objects = spy.seen[0]
    assert np.bincount(trials["scenario"]).tolist() == pytest.approx([20] * 10, abs=2)
    assert (pd.Series(samples["speed"]).groupby(trials["scenario"].to_numpy()).agg(np.ptp) > 7).all()
    assert {plan.scenario.road.lanes for plan in suite.ordinary.mixture.plans} == {3}
    assert objects["object"][objects["detected"]].min() > 100
    assert trials["hazard_time"].std() > 10


def test_a_trial_is_the_same_in_any_batch_and_in_its_own_scenario(suite, simulate):
    few = suite.with_hazard._replace(drivers=np.arange(6))
    together = drive(few, Contender(monitor_spec("none")))
    alone = simulate(few.mixture.plans[together["scenario"][5]].scenario, 6).trials
    assert alone["distance_driven"][5] == together["distance_driven"][5]


def test_another_drivers_gaze_replaces_nothing_else(suite):
    seen = []
    for other_gaze in (None, suite.other_gaze()):
        spy = Spy()
        spec = MonitorSpec("spy", spy, copied=False)
        drive(suite.ordinary._replace(drivers=np.arange(8)), Contender(spec, other_gaze=other_gaze))
        seen.append(pd.DataFrame(np.concatenate([samples for samples, _ in spy.seen[:200]])))
    assert {name for name in seen[0] if not seen[0][name].equals(seen[1][name])} == {*drives.GAZE_CHANNELS}


def test_the_weights_of_a_sample_add_up_to_each_stratum():
    trials = pd.DataFrame({"collided": np.arange(1000) % 10 == 0, "min_ttc": np.arange(1000) % 7})
    chosen = stratified(trials, 0.1)
    assert len(chosen) < 400
    assert (chosen["collided"].sum(), chosen["weight"].sum()) == (100, pytest.approx(1000))


def test_the_interval_of_a_sampled_monitor_covers_the_truth_where_caused_crashes_are_rare():
    random = np.random.default_rng(0)
    count = 2000
    unmonitored = pd.DataFrame({"person": np.arange(count) % 200, "collided": np.arange(count) < 100, "min_ttc": 9.0})
    unmonitored[["impact_speed", "stranded", "departed_lane", "duration", "distance_driven"]] = 1.0, False, False, 1, 1
    unmonitored[["alerts", "hazard_alerts", "urgent_alerts", "interventions", "needless_interventions"]] = 0
    unmonitored[["task_time", "listening_time"]] = 0.0
    resampler = scores.Resampler(unmonitored, 0)
    chosen = stratified(unmonitored, 0.05)
    truth = 1 - (100 * 0.5 + 1900 * 0.01) / 100
    covered = {}
    for weight in (0, chosen["weight"].max()):
        covered[weight] = 0
        for seed in range(20):
            trials = chosen.assign(collided=random.random(len(chosen)) < np.where(chosen["collided"], 0.5, 0.01))
            own = scores.SuiteScores(trials, resampler, trials, resampler, weight, seed)
            low, high = own.summary()["intervals"]["crashes_prevented"]
            covered[weight] += low <= truth <= high
    plain, widened = covered.values()
    assert plain <= 16 < 19 <= widened


def test_the_assumption_that_decides_a_ranking_is_found_and_noise_is_not_blamed():
    random = np.random.default_rng(0)
    drawn = pd.DataFrame(random.random((20, 3)), columns=["trust", "habituation", "headway"])
    decided, undecided = (Advantage(rival="attend", fewer_crashes=0.1, intervals={}) for _ in range(2))
    assumptions.add_verdict(decided, (0.7 - drawn["habituation"]).tolist(), drawn)
    assumptions.add_verdict(undecided, random.random(20).tolist(), drawn)
    assert (decided.decided_by, decided.is_clear) == ("habituation", True)
    assert decided.holds == (drawn["habituation"] < 0.7).mean()
    assert (undecided.holds, undecided.is_clear) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--budget", "alerts=3"], "alerts_per_hour"),
        (["--budget", "time_lost=5"], "Give a share"),
        (["--budget", "alerts_per_hour=many"], "finite number"),
        (["--hazard", "cutin"], "Did you mean 'cut-in'"),
        (["--draws", "-1"], "draws is -1"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    done = cli("assess", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)
