import json
from dataclasses import replace

import numpy as np
import pytest

import gazeway
from gazeway.data.alerts import Alert
from gazeway.validation.laws import reference_driver, verdicts
from gazeway.validation.laws.conditions import balanced
from gazeway.validation.laws.law import Level, Series, levels_of, series_in_words
from gazeway.validation.scorecard.rows import Bench
from gazeway.validation.single_warning import SingleWarning
from gazeway.validation.validate import LAWS

each_law = pytest.mark.parametrize("law", LAWS, ids=lambda law: law.name)
FEEBLE = {"driver.max_braking": 1.5, "driver.braking_reserve": 0}


def broken(cells):
    return [line for line in series_in_words(cells) if line["verdict"] != "ok"]


def at_random(series, random):
    """The series on a random road, at speeds between those that `validate` tries."""
    settings = {
        "road.side": str(random.choice(["left", "right"])),
        "road.curvature": random.uniform(0, 0.001),
        "traffic.speed": f"ego.speed * {random.uniform(0.9, 1.15):.2f}",
        **series.settings,
    }
    if "speed" in settings:
        return replace(series, settings=settings | {"speed": random.uniform(10, 36)})
    if list(series.levels[0].settings) != ["speed"]:
        return replace(series, settings=settings)
    first, last = series.levels[0].value, series.levels[-1].value
    speeds = first + (last - first) * np.sort(random.random(3))
    return replace(series, settings=settings, levels=levels_of("speed", speeds.tolist()))


@each_law
def test_a_law_holds_over_its_range(law):
    (row,) = gazeway.validate(only=law.name, workers=1)
    assert broken(row.cells) == []


@each_law
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_law_holds_in_a_random_scenario(law, seed):
    random = np.random.default_rng([seed, *law.name.encode()])
    designed = law.design(random)
    series = at_random(designed[random.integers(len(designed))], random)
    assert broken(law.judge(Bench(seed), series)) == []


@each_law
def test_every_situation_of_a_law_can_be_staged(law):
    for series in law.design(np.random.default_rng(0)):
        assert len(series.run(Bench(), series.levels[-1], range(5)).trials) == 5


@pytest.mark.parametrize("name", ["plain_view_no_free_lane", "hard_braking"])
def test_a_driver_with_feeble_brakes_breaks_the_law(name):
    (law,) = (law for law in LAWS if law.name == name)
    settings = {"road.lanes": 1, "ego.automation": "manual", "time_to_collision": 4}
    series = Series("object-ahead", settings, "speed", levels_of("speed", [28]))
    assert broken(law.judge(Bench(settings=FEEBLE), series))


def test_the_comparison_with_a_reference_driver_fails_only_a_worse_one(monkeypatch):
    monkeypatch.setattr(reference_driver, "REFERENCE", {"driver.max_braking": 8})
    series = Series("lead-stops", {"road.lanes": 1}, "speed", levels_of("speed", [28]))
    assert not broken(reference_driver.LAW.judge(Bench(settings={"driver.max_braking": 8}), series))
    assert broken(reference_driver.LAW.judge(Bench(settings=FEEBLE), series))


def judged(rates, judge):
    """Verdicts on made-up drivers who fail at these rates, independently in each cell."""

    def failures(bench, series, level, drivers):
        return random.random(len(drivers)) < rates[level.value]

    random = np.random.default_rng(0)
    return [cell.ok for cell in judge(Series("", {}, "", levels_of("", range(len(rates)))), failures)]


def test_noise_breaks_no_comparison_and_a_real_rise_does():
    def judge(series, failures):
        pairs = [(first, second) for second in range(len(series.levels)) for first in range(second)]
        return verdicts.compared(Bench(), series, pairs, failures)

    assert all(judged([0.3] * 30, judge))
    assert judged([0.9, 0.13, 0.35, 0.0], judge) == [True, True, False, True]


def test_a_share_is_held_to_its_limit():
    def judge(series, failures):
        return verdicts.at_most(Bench(), series, 0.01, failures)

    assert judged([0.0, 0.002, 0.03, 0.9], judge) == [True, True, False, False]


def test_a_single_warning_sounds_once_at_its_time():
    level = Level(0, {}, SingleWarning(Alert.URGENT, 2.0))
    events = Series("object-ahead", {}, "", [level]).run(Bench(), level, range(5), ["events"]).events
    assert events.query("kind == 'alert'")["time"].tolist() == pytest.approx([2.0] * 5)


def test_a_design_uses_every_value_equally_often():
    design = balanced(np.random.default_rng(0), 6, [{"a": 1}, {"a": 2}], [{"b": 1}, {"b": 2}, {"b": 3}])
    assert sorted(each["a"] for each in design) == [1, 1, 1, 2, 2, 2]
    assert sorted(each["b"] for each in design) == [1, 1, 2, 2, 3, 3]


def test_validate_shows_a_law(cli, tmp_path):
    (row,) = json.loads(cli("validate", "--only", "stronger_warning", "--json", "--out", tmp_path).stdout)
    assert (row["kind"], row["simulated"]) == ("law", sum(not cell["ok"] for cell in row["cells"]))
    assert "data:image/png" in (tmp_path / "report.html").read_text()
    assert "Did you mean 'more_time'" in cli("validate", "--only", "more-time").stderr
