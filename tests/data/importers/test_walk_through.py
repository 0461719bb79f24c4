"""The study in docs/your-own-data.md, run as the page gives it."""

import re
import shlex
from pathlib import Path

import pandas as pd
from pytest import approx

PAGE = (Path(__file__).parents[3] / "docs" / "your-own-data.md").read_text(encoding="utf-8")
WALK = PAGE.split("\n## ")[1]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", WALK, re.DOTALL | re.MULTILINE)


def test_the_documented_study_goes_from_files_to_a_gaze_model(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python")[0], {})
    assert "eyes.csv: no column of times" in cli("import", "logs").stderr

    imported, measured, fitted = (cli(*shlex.split(command.replace("\\\n", ""))[1:]) for command in blocks("sh"))
    assert imported.returncode == measured.returncode == fitted.returncode == 0
    printed = " ".join(imported.stdout.split())
    assert all(" ".join(line.split()).removesuffix("(...).") in printed for line in blocks("text")[0].splitlines())
    means = pd.read_csv("measures.csv").groupby("area")["glance_mean"].mean()
    assert means[["Scene", "HUD", "Touchscreen"]].tolist() == approx([3.0, 0.8, 1.3], rel=0.06)
    assert "look away as often and as long as the real ones" in fitted.stdout and Path("gaze.json").is_file()
