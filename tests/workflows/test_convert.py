"""An OpenSCENARIO file through each command, with the example of the docs."""

import json
import shlex
import shutil
from pathlib import Path

import gymnasium as gym
import pandas as pd
import pytest

import gazeway
from gazeway.scenarios import load_scenario
from gazeway.workflows.drive import PersonsTrip
from gazeway.workflows.stress.conditions import own_ranges

EXAMPLES = Path(__file__).parents[2] / "examples" / "openscenario"
CASES = ["passive:automation=passive", "texting:side_task=phone,monitor=attend", "R157:mechanisms=r157"]


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(EXAMPLES, tmp_path / "my files"))


def test_the_converted_file_gives_the_same_trials(folder, cli, tmp_path):
    settings = {"Gap_m": 12, "side_task": "phone"}
    printed = cli(
        "convert",
        folder / "cut_in.xosc",
        "--out",
        folder / "a.toml",
        "--set",
        "Gap_m=12",
        "--set",
        "side_task=phone",
        "--json",
    )
    assert json.loads(printed.stdout)["parameters"]["Gap_m"] == 12
    assert "<LaneChangeAction> moves the box" in printed.stderr
    direct = gazeway.generate(folder / "cut_in.xosc", drivers=4, settings=settings, out=tmp_path / "data", workers=1)
    converted = gazeway.generate(folder / "a.toml", drivers=4, workers=1)
    for table in ("trials", "samples", "events"):
        pd.testing.assert_frame_equal(direct.read(table), converted.read(table), check_categorical=False)
    assert direct.manifest["settings"]["origin"]["parameters"]["Gap_m"] == 12


def test_no_output_replaces_the_road(folder):
    road = (folder / "motorway.xodr").read_text()
    with pytest.raises(gazeway.UserError, match="is the input"):
        gazeway.convert(folder / "cut_in.xosc", folder / "motorway.xodr", overwrite=True)
    with pytest.raises(gazeway.UserError, match="holds the input"):
        gazeway.sweep(folder / "cut_in_grid.xosc", sample=1, trials=1, out=folder, overwrite=True)
    assert (folder / "motorway.xodr").read_text() == road


def test_the_file_works_wherever_a_scenario_does(folder):
    path = str(folder / "cut_in.xosc")
    (row,) = gazeway.compare(path, "none", 4, settings={"automation": "passive"}, workers=1)
    assert row.crash_rate == 1
    assert gym.make("gazeway/Scenario-v0", scenario=path, Speed_kph=90).reset(seed=0)[0].size
    assert PersonsTrip(path, settings={"Speed_kph": 90}).simulation.world.cars["speed"][0, 0] == pytest.approx(
        25, abs=0.1
    )
    assert own_ranges(load_scenario(path), {"Slower_kph": (10, 20)})["Gap_m"][:2] == (18.75, 31.25)


def test_a_distribution_is_swept_for_each_case_and_any_cell_replays(folder, cli, tmp_path):
    cases = [word for case in CASES for word in ("--case", case)]
    options = [
        "--set",
        "Speed_kph=35",
        "--set",
        "Lateral_speed_mps=1.5",
        "--vary",
        "Gap_m=4,20",
        "--trials",
        3,
        "--workers",
        1,
    ]
    run = cli("sweep", folder / "cut_in_grid.xosc", *cases, *options, "--out", tmp_path / "maps", "--json")
    rows = json.loads(run.stdout)
    assert "Left out 2 combinations" in run.stderr  # 40 km/h slower than 35
    assert [row["settings"] for row in rows[:4]] == [
        *({"Slower_kph": 10, "Gap_m": 4, "case": name} for name in ("passive", "texting", "R157")),
        {"Slower_kph": 10, "Gap_m": 20, "case": "passive"},
    ]
    assert [row["monitor"] for row in rows] == ["none", "attend", "none"] * 6
    assert rows[3]["crash_rate"] == 1 and rows[5]["crash_rate"] == 0
    page = (tmp_path / "maps" / "report.html").read_text()
    assert "Crash maps" in page and "gazeway replay" in page and "moves the box" in page
    trials = pd.read_csv(tmp_path / "maps" / "trials.csv")
    for number in (3, 7):
        shown = json.loads(
            cli(
                *shlex.split(rows[number]["replay"])[1:],
                "--video",
                tmp_path / f"{number}.png",
                "--size",
                "640x360",
                "--json",
            ).stdout
        )
        assert shown["runs"][-1] == {
            "monitor": rows[number]["monitor"],
            "collided": trials["collided"][3 * number + shown["driver"]],
        }
        assert shown["runs"][-1]["collided"] == (rows[number]["crashes"] > 0)


def test_a_sample_of_the_grid_is_drawn_by_the_seed(folder):
    def cells(seed):
        return [
            row.settings for row in gazeway.sweep(folder / "cut_in_grid.xosc", trials=1, seed=seed, sample=3, workers=1)
        ]

    assert len(cells(0)) == 3 and cells(0) == cells(0) != cells(1)


def with_distribution(folder, content):
    path = folder / "own.xosc"
    path.write_text(
        '<OpenSCENARIO><FileHeader revMajor="1" revMinor="3"/><ParameterValueDistribution>'
        f'<ScenarioFile filepath="cut_in.xosc"/>{content}</ParameterValueDistribution></OpenSCENARIO>'
    )
    return path


def gaps_drawn(folder):
    return with_distribution(
        folder,
        '<Stochastic numberOfTestRuns="100"><StochasticDistribution parameterName="Gap_m"><ProbabilityDistributionSet>'
        '<Element value="10" weight="9"/><Element value="30" weight="1"/>'
        "</ProbabilityDistributionSet></StochasticDistribution></Stochastic>",
    )


def test_a_sweep_keeps_the_weights_of_a_distribution(folder, tmp_path):
    rows = gazeway.sweep(gaps_drawn(folder), trials=1, workers=1, out=tmp_path / "out")
    assert len(rows) == 100
    assert (rows.trials["Gap_m"] == 10).mean() == pytest.approx(0.9, abs=0.09)


def test_a_value_that_a_set_leaves_out_is_shown_as_declared(folder):
    sets = "".join(
        f'<ParameterValueSet><ParameterAssignment parameterRef="{name}" value="20"/></ParameterValueSet>'
        for name in ("Gap_m", "Slower_kph")
    )
    path = with_distribution(
        folder,
        "<Deterministic><DeterministicMultiParameterDistribution>"
        f"<ValueSetDistribution>{sets}</ValueSetDistribution></DeterministicMultiParameterDistribution></Deterministic>",
    )
    assert [row.settings for row in gazeway.sweep(path, trials=1, workers=1)] == [
        {"Gap_m": 20, "Slower_kph": 30},
        {"Gap_m": 25, "Slower_kph": 20},
    ]


def test_power_asks_each_level_for_its_files(folder, tmp_path):
    options = {"measure": "min_ttc", "people": 20, "participants": 8, "workers": 1}
    assert gazeway.power(gaps_drawn(folder), {"Gap_m": [15, 30]}, **options).contrasts
    path = folder / "cut_in.xosc"
    declared = (
        '<ParameterDeclaration name="Road" parameterType="string" value="motorway.xodr"/></ParameterDeclarations>'
    )
    path.write_text(
        path.read_text().replace('"motorway.xodr"', '"$Road"').replace("</ParameterDeclarations>", declared)
    )
    (tmp_path / "roads").mkdir()
    other = shutil.copy(folder / "motorway.xodr", tmp_path / "roads" / "trials.csv")
    with pytest.raises(gazeway.UserError, match="holds the input"):
        gazeway.power(path, {"Road": ["motorway.xodr", str(other)]}, out=other.parent, overwrite=True, **options)
