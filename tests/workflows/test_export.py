import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import Dataset, UserError


def test_users_text_cannot_become_a_formula(cli, tmp_path):
    trials = pd.DataFrame({"driver": ["=1+1", "@Zoë", "a,\nb"], "trial": 0, "-x": [-1.5, np.nan, 2]})
    Dataset({"trials": trials}).save(tmp_path / "data")
    assert cli("export", tmp_path / "data", "--out", tmp_path / "csv").returncode == 0
    written = pd.read_csv(tmp_path / "csv/trials.csv")
    assert written["driver"].tolist() == ["'=1+1", "'@Zoë", "a,\nb"]
    np.testing.assert_array_equal(written["'-x"], trials["-x"])
    with pytest.raises(UserError, match="not empty"):
        gazeway.export(tmp_path / "data", tmp_path / "csv")


def test_exported_tables_load_again(tmp_path):
    data = gazeway.generate("lead-braking", 3, settings={"lead_in": 3}, workers=1)
    gazeway.export(data, tmp_path)
    again = gazeway.load(tmp_path)
    assert again.tables == data.tables
    for table, column in [("samples", "gaze_yaw"), ("objects", "gap"), ("truth", "awareness"), ("trials", "min_ttc")]:
        np.testing.assert_allclose(again.read(table)[column], data.read(table)[column], rtol=1e-6)
    assert again.objects["area"].tolist() == data.objects["area"].tolist()
    assert again.trials["collided"].tolist() == data.trials["collided"].tolist()
