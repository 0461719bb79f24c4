import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import gazeway
from gazeway import UserError
from gazeway.cli import app

# The outcomes are variables, so that their truth is known whatever the simulated driver does.
KNOWN = {
    "duration": 0.2,
    "variables": {
        "dose": 0,
        "group": 0,
        "idle": 0,
        "score": "dose + 2 * group + normal(0, 1) + driver % 3",
        "practice": "score + 0.3 * trial",
    },
}
SHORT = {"lead_in": 2, "onset": 2, "hazard": True, "duration": 8}


class Nagging:
    def reset(self, mask):
        self.steps = 0

    def act(self, samples, objects):
        self.steps += 1
        return np.full(len(samples), self.steps % 5 == 0, int)


def power(scenario=KNOWN, **options):
    return gazeway.power(scenario, **{"measure": "score", "participants": 48, "workers": 1} | options)


def test_known_effects_are_found_and_pairing_removes_the_differences_between_people():
    result = power(within={"dose": [0, 1]}, between={"group": [0, 0.5]}, people=1000)
    dose, group, interaction = result.contrasts
    assert [dose.difference, group.difference, interaction.difference] == pytest.approx([1, 1, 0], abs=1e-9)
    assert [dose.sd, group.sd] == pytest.approx([np.sqrt(2), np.sqrt(1 / 2 + 2 / 3)], rel=0.06)
    assert (dose.needed, dose.effect_from, interaction.needed, interaction.effect_from) == (20, "model", None, "none")
    assert [cell.mean for cell in result.cells] == pytest.approx([1, 2, 2, 3], abs=0.1)


@pytest.mark.parametrize("kind", ["within", "between"])
def test_a_factor_without_an_effect_has_a_power_of_five_percent(kind):
    (contrast,) = power(**{kind: {"idle": [0, 1]}}).contrasts
    assert contrast.difference == pytest.approx(0, abs=1e-9)
    assert contrast.power[3:] == pytest.approx([0.05] * len(contrast.power[3:]), abs=0.01)


def test_counterbalancing_cancels_an_effect_of_order():
    result = power(within={"dose": [0, 1, 3]}, measure="practice", repeats=2, people=200)
    assert [each.difference for each in result.contrasts] == pytest.approx([1, 3])
    assert np.diff(result.mean_by_position) == pytest.approx([0.6, 0.6], abs=0.2)
    driven = result.trials.groupby(["order", "position"])["dose"].unique().explode()
    assert driven.tolist() == result.orders["dose"].tolist()
    assert (result.trials.groupby("participant")["dose"].value_counts() == 2).all()


def test_ones_own_effect_gives_the_textbook_number():
    (contrast,) = power(within={"idle": [0, 1]}, cohens_d=0.5).contrasts
    assert contrast.needed in (34, 36)  # 34 have a power of 80.8%
    (same,) = power(within={"idle": [0, 1]}, effect=contrast.effect).contrasts
    assert same.power == contrast.power


def test_habituation_carries_over_and_wears_off_in_a_rest():
    def at_start(**options):
        design = {"within": {"monitor": ["none", Nagging]}, "settings": {"duration": 10}, "people": 20}
        trials = power("highway", measure="alerts", **design, **options).trials
        return trials.groupby(["monitor", "position"])["start_habituation"].mean()

    carried = at_start()
    assert carried["none", 2] > 0.01
    assert carried.drop(("none", 2)).eq(0).all()
    rest = gazeway.scenarios.load_scenario("highway").driver.habituation_time
    assert at_start(rest=rest)["none", 2] == pytest.approx(carried["none", 2] / np.e)
    twice = at_start(repeats=2)
    assert twice["none", 2] > 1.5 * carried["none", 2]  # the second trial began where the first had ended


@pytest.mark.parametrize("measure", ["eyes_off_road", "lane_sd"])
def test_an_outcome_may_be_a_glance_or_driving_measure(measure):
    settings = {"duration": 10, "automation": "manual"}
    result = power("highway", between={"side_task": ["none", "phone"]}, measure=measure, settings=settings, people=20)
    data = gazeway.generate("highway", 20, settings=settings | {"side_task": "phone"}, workers=1)
    assert result.cells[1].mean == pytest.approx(gazeway.analysis.measures(data)[measure].mean())


def test_trials_without_the_outcome_cost_power_and_workers_change_nothing():
    design = {"within": {"time_to_collision": [5, 6]}, "measure": "takeover_time", "cohens_d": 0.8, "people": 100}
    (whole,) = power("takeover", settings=SHORT, **design).contrasts
    (holed,) = power("takeover", settings=SHORT | {"hazard": "chance(0.7)"}, **design).contrasts
    assert holed.usable_share == pytest.approx(0.49 * whole.usable_share, abs=0.12)
    assert holed.needed > 1.4 * whole.needed
    assert power("takeover", settings=SHORT, **design, workers=2).contrasts == [whole]


def test_the_command_writes_a_report_and_tables_and_never_overwrites(tmp_path):
    fixed = [f"--set={key}={str(value).lower()}" for key, value in SHORT.items()]
    command = ["power", "takeover", "--within", "side_task=none,phone", "--between", "time_to_collision=1,7", *fixed]
    command += ["--measure", "collided", "--people", "30", "--participants", "16", "--workers", "1"]
    assert "model's guess" in CliRunner().invoke(app, [*command, "--out", str(tmp_path)]).stdout
    printed = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    trials, contrasts, curve = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("trials", "contrasts", "power"))
    rates = trials.groupby("time_to_collision")["collided"].mean()
    assert contrasts["difference"][1] == pytest.approx(rates[7] - rates[1])
    assert curve["power"].tolist() == [share for each in printed["contrasts"] for share in each["power"]]
    assert "model&#39;s guess" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No effect" in (tmp_path / "power.svg").read_text(encoding="utf-8")
    assert "exists" in str(CliRunner().invoke(app, [*command, "--out", str(tmp_path)]).exception)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"within": None}, "no factor"),
        ({"within": {"dose": [1]}}, "one level"),
        ({"within": {"dose": "12"}}, "Give a list"),
        ({"within": {"dos": [1, 2]}}, "dose"),
        ({"between": {"dose": [1, 2]}}, "both within and between"),
        ({"between": {"variables.dose": [1, 2]}}, "same scenario"),
        ({"settings": {"dose": 1}}, "both set and a factor"),
        ({"between": {"monitor": ["none", "attend"]}, "monitor": "attend"}, "both a factor and fixed"),
        ({"between": {"monitor": [Nagging(), Nagging()]}}, "one name"),
        ({"within": {"past_alerts_per_hour": [0, 50]}}, "between people"),
        ({"measure": "scor"}, "Did you mean 'score'"),
        ({"measure": "takeover_time"}, "No trial"),
        ({"measure": "collided", "cohens_d": 0.5}, "yes or no"),
        ({"measure": "collided", "effect": -0.1}, "share of -10%"),
        ({"effect": 1, "cohens_d": 1}, "once"),
        ({"effect": np.nan}, "Give a number"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"participants": 3}, "at least 4"),
        ({"people": 5}, "at least 20"),
        ({"repeats": 0}, "whole number"),
        ({"repeats": 10**6}, "limit"),
        ({"rest": -1}, "0 or more"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(UserError, match=message):
        power(**{"within": {"dose": [0, 1]}, "people": 20} | options)
