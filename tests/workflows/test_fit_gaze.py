import json

import pandas as pd
import pytest

import gazeway
from gazeway.analysis import GazeModel, ks_distance, stays
from gazeway.analysis.sequences.scan_paths import habitual_paths


def recording(tmp_path, drivers, seconds, away="task"):
    """Each driver's own rhythm of road and phone."""
    rows = []
    for driver in range(drivers):
        for start in range(0, seconds, 4):
            turn = start + 1 + (driver + start // 4 % 2) % 3 * 0.8
            rows += [(driver, 1, start, turn, "front"), (driver, 1, turn, start + 4, away)]
    path = tmp_path / "glances.csv"
    pd.DataFrame(rows, columns=["driver", "trial", "start", "end", "area"]).to_csv(path, index=False)
    return path


def test_the_command_writes_a_model_and_a_report_and_never_overwrites(cli, tmp_path):
    data, out = recording(tmp_path, 6, 200), tmp_path / "out" / "gaze.json"
    result = json.loads(cli("fit-gaze", data, "--out", out, "--form", "paper", "--states", "auto", "--json").stdout)
    assert (result["drivers"], result["windows"], result["checked_on"]) == (6, 36, "unseen drivers")
    assert {row["states"] for row in result["state_counts"]} == {2, 3, 4, 5}
    on_road = [each["on_road"] for each in result["behaviours"]]
    assert on_road[0] < on_road[-1]
    assert GazeModel.load(out).areas == ("front", "task")
    assert out.with_suffix(".html").read_text().count("<img") == 4
    again = cli("fit-gaze", data, "--out", out)
    assert again.returncode == 2
    assert "--overwrite" in again.stderr


@pytest.mark.parametrize(("drivers", "seconds"), [(1, 8), (1, 400), (3, 4)])
def test_little_data_gives_a_smaller_model_and_an_honest_check(tmp_path, drivers, seconds):
    fitted = gazeway.fit_gaze(recording(tmp_path, drivers, seconds))
    assert len(fitted.model.behaviours) <= 2
    assert fitted.summary["checked_on"] == "its own data"


@pytest.mark.parametrize(
    ("away", "options", "message"),
    [
        ("front", {}, "needs two"),
        ("task", {"window": 60}, "shorter --window"),
        ("task", {"states": "auto"}, "--form paper"),
        ("task", {"form": "chain"}, "chained"),
        ("task", {"rate": 0}, "above 0 Hz"),
        ("task", {"out": "gaze.html"}, "json"),
    ],
)
def test_mistakes_name_their_remedy(tmp_path, away, options, message):
    with pytest.raises(gazeway.UserError, match=message):
        gazeway.fit_gaze(recording(tmp_path, 2, 20, away), **options)


def test_simulated_drivers_look_around_as_unseen_real_ones(reference_data):
    data = gazeway.load(reference_data / "100car" / "baseline_glances.csv")
    model = gazeway.fit_gaze(data.select(data.drivers[::2])).model
    simulated = gazeway.generate("highway", drivers=150, gaze=model, tracker="ideal", tables=["glances"])
    real, made = (
        stays(habitual_paths(each, 10)[0].windows(60)[0], 10) for each in (data.select(data.drivers[1::2]), simulated)
    )
    assert max(ks_distance(real[side], made[side]) for side in real) <= 0.10
