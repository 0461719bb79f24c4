"""A user's own mechanisms: each part can be replaced, and they run wherever a scenario does."""

import importlib
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

import gazeway
from gazeway import Mechanism, UserError
from gazeway.agents.mechanisms import PARTS
from gazeway.core.kernel import kernel
from gazeway.core.random import uniform
from gazeway.core.records import Record
from gazeway.core.settings import assumed
from gazeway.data.alerts import Alert
from gazeway.data.areas import TASK
from gazeway.scenarios import load_scenario
from gazeway.validation.single_warning import SingleWarning

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_mechanism.py"
STOPPED_CAR = {
    "duration": 25,
    "road": {"lanes": 1, "curvature": 0.001},
    "ego": {"speed": 25},
    "actors": {"car": {"lane": 0, "gap": 300, "speed": 0}},
}


@kernel
def do_nothing(situation, params, state, stream):
    uniform(stream)


@kernel
def stare_at_phone(situation, params, state, stream):
    situation.driver.gaze.habit = TASK


class Pace(Record):
    deceleration: float = assumed(1.0, "m/s²", high=9)


class Draw(Record):
    trait: float


@kernel
def draw_trait(params, state, stream):
    state.trait = 0.5 + uniform(stream)


@kernel
def brake_steadily(situation, params, state, stream):
    situation.driver.limbs.target_acceleration = -params.deceleration * state.trait


STEADY = Mechanism("steady", brake_steadily, Pace, Draw, replaces="braking", start=draw_trait)


@pytest.fixture
def drowsiness(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module("own_mechanism").DROWSINESS


def test_an_added_mechanism_shifts_no_draw_of_another(simulate):
    plain = simulate("highway", 3, ["samples"], duration=20)
    added = simulate("highway", 3, ["samples"], duration=20, mechanisms=Mechanism("idle", do_nothing))
    assert plain.samples.equals(added.samples)


@pytest.mark.parametrize("part", [part for part in PARTS if part != "gaze"])
def test_a_part_that_is_replaced_no_longer_acts(part, simulate):
    automated = {"automation": "automated"}
    settings, column = {
        "alerts": ({**automated, "actors.car.gap": 5000}, "took_over"),
        "takeover": ({**automated, "actors.car.detectable": False}, "took_over"),
        "lane_choice": ({"lanes": 2}, "changed_lane"),
        "steering": ({}, "kept_lane"),
    }.get(part, ({}, "stopped"))

    def outcome(mechanisms):
        monitor = SingleWarning(Alert.URGENT, 2.0) if part == "alerts" else None
        data = simulate(STOPPED_CAR, 5, ["events"], monitor=monitor, mechanisms=mechanisms, **settings)
        kinds = set(data.events["kind"])
        return {
            "took_over": "takeover" in kinds,
            "changed_lane": "lane_change" in kinds,
            "kept_lane": not data.trials["departed_lane"].any(),
            "stopped": not data.trials["collided"].any(),
        }[column]

    assert outcome([])
    assert not outcome(Mechanism("idle", do_nothing, replaces=part))


def test_own_gaze_moves_the_eyes(simulate):
    own = Mechanism("stare", stare_at_phone, replaces="gaze")
    glances = simulate(
        "highway", 1, ["glances"], duration=10, tracker="ideal", vehicles=0, automation="automated", mechanisms=own
    ).glances
    assert glances["area"].iloc[-1] == "task" and glances["start"].iloc[-1] < 0.2


def test_parameters_are_settings_and_a_trait_stays_with_its_driver(simulate):
    def peaks(deceleration):
        settings = {"duration": 3, "trials": 2, "brake_noise": 0, "steady.deceleration": deceleration}
        trials = simulate(STOPPED_CAR, 4, mechanisms=STEADY, **settings).trials
        return trials["peak_deceleration"].to_numpy().reshape(4, 2)

    gentle = peaks(2)
    assert peaks(4) == pytest.approx(2 * gentle, rel=0.02)
    assert gentle[:, 0] == pytest.approx(gentle[:, 1], rel=0.02)
    assert gentle[:, 0].std() > 0.1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mechanisms": STEADY, "steady.deceleration": 20}, "not possible"),
        ({"mechanisms": STEADY, "steady.decelaration": 2}, "Did you mean 'deceleration'"),
        ({"mechanisms": [STEADY, "r157"]}, "replace, 'braking'"),
        ({"mechanisms": "r175"}, "Did you mean 'r157'"),
        ({"mechanisms": "math:pi"}, "not a Mechanism"),
    ],
)
def test_refusals_name_the_cause(settings, message):
    with pytest.raises(UserError, match=message):
        load_scenario("highway", settings=settings)


def test_a_file_alone_runs_no_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trap.py").write_text("open('sprung', 'w')")
    Path("scenario.toml").write_text('mechanisms = ["trap:anything"]')
    with pytest.raises(UserError, match="may not run code"):
        load_scenario("scenario.toml")
    assert not Path("sprung").exists()


def test_the_example_runs_in_the_commands_and_the_manifest_names_it(drowsiness, cli):
    named = ("--set", "mechanisms=own_mechanism:DROWSINESS", "--set", "drowsiness.microsleep_rate=0.5")
    assert cli("generate", "highway", "--drivers", 2, "--set", "duration=40", *named, "--out", "data").returncode == 0
    assert "eyes_closed" in set(gazeway.load("data").glances["area"])
    (listed,) = json.loads(Path("data/manifest.json").read_text())["settings"]["mechanisms"]
    assert (listed["name"], listed["parameters"]["microsleep_rate"]) == ("drowsiness", 0.5)
    assert "needs the mechanism drowsiness" in cli("generate", "data/manifest.json", "--out", "again").stderr
    assert cli("generate", "data/manifest.json", *named[:2], "--out", "again").returncode == 0
    assert gazeway.load("again").samples.equals(gazeway.load("data").samples)

    def crashes(*options):
        (row,) = json.loads(cli("compare", "hard-braking", "--monitor", "none", "--json", *options).stdout)
        return row["crash_rate"]

    few = ("--trials", 150, "--workers", 1)
    assert crashes(*few, *named) > crashes(*few)


def test_validate_judges_it():
    own = {"mechanisms": STEADY, "steady.deceleration": 3.5}
    rows = {row.name: row for row in gazeway.validate(only="rear_end_braking", settings=own, workers=1)}
    assert not rows["peak_deceleration"].ok


def test_an_environment_takes_it_and_survives_pickling(drowsiness):
    env = gym.make("gazeway/Highway-v0", mechanisms=drowsiness.with_values(microsleep_rate=2, rise_time=1)).unwrapped
    plain = gym.make("gazeway/Highway-v0").unwrapped
    for each in (env, plain):
        each.reset(seed=0)
    copy = pickle.loads(pickle.dumps(env))
    own, copied, usual = ([each.step(0)[0].tolist() for _ in range(50)] for each in (env, copy, plain))
    assert own == copied != usual


SCRIPT = """
options = {"settings": {"mechanisms": DROWSINESS, "duration": DURATION}}
here = gazeway.generate("highway", DRIVERS, workers=1, **options)
there = gazeway.generate("highway", DRIVERS, workers=WORKERS, **options)
print(here.glances.equals(there.glances), "eyes_closed" in set(here.glances["area"]))
"""


@pytest.mark.parametrize(
    ("sizes", "environment"),
    [
        ("DRIVERS, DURATION, WORKERS = 4, 1900, 2", {}),
        (
            "DRIVERS, DURATION, WORKERS = 1, 5, 1; DROWSINESS.values.update(rise_time=1, microsleep_rate=5)",
            {"NUMBA_DISABLE_JIT": "1"},
        ),
    ],
    ids=["on workers", "without the compiler"],
)
def test_one_from_a_script_runs(sizes, environment, tmp_path):
    definitions = EXAMPLE.read_text().partition("if __name__")[0]
    (tmp_path / "script.py").write_text(definitions + sizes + SCRIPT)
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, env=os.environ | environment
    )
    assert run.stdout.split() == ["True", "True"], run.stderr


class Latch(Record):
    braking: bool


@kernel
def brake_for_good(situation, params, state, stream):
    state.braking |= situation.driver.conflict.time_to_collision < 2.5
    situation.driver.limbs.target_acceleration = -6.0 * state.braking


@kernel
def misspelt(situation, params, state, stream):
    situation.driver.limbs.target_acceleration = -situation.driver.speed


def test_no_conflict_is_reported_before_the_first_look(simulate):
    latching = Mechanism("latching", brake_for_good, Pace, Latch, replaces="braking")
    assert simulate({"duration": 3}, 2, mechanisms=[latching]).trials["peak_deceleration"].max() < 1


def test_a_field_that_does_not_exist_is_named(simulate):
    faulty = Mechanism("faulty", misspelt, Pace, Latch, replaces="braking")
    with pytest.raises(UserError, match="faulty uses the field 'speed'"):
        simulate({"duration": 3}, mechanisms=[faulty])
