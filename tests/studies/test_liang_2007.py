import gazeway
from gazeway.studies.liang_2007 import lead_braking, model_grid


def test_a_small_reproduction_fills_the_comparison_and_the_report(monkeypatch, tmp_path):
    def short_drives(*arguments, **options):
        return gazeway.generate(*arguments, **options, workers=1, settings={"duration": 180})

    contenders = {name: lead_braking.stage_contenders()[name] for name in ("default", "logistic, 20 s")}
    monkeypatch.setattr(lead_braking, "generate", short_drives)
    monkeypatch.setattr(lead_braking, "stage_contenders", lambda seed: contenders)
    smaller = {"WINDOWS": (5, 40), "OVERLAPS": (0.5, 0.95), "GRID": {False: 2}, "run_jobs": map}
    for name, value in smaller.items():
        monkeypatch.setattr(model_grid, name, value)

    result = gazeway.reproduce("lead-braking", tmp_path, drivers=4)

    svm, logistic, best, _, default = result["comparison"]
    assert [row["published"] for row in (svm, logistic, best)] == [0.811, 0.727, 0.961]
    assert best["same_protocol"] > best["held_out"]
    assert best["shuffled_labels"] > 0.6
    assert default["held_out"] == result["unseen_drivers"]["scores"]["default"]["accuracy"]
    assert [row["drives"] for row in result["driving"]] == [8, 16]
    assert "Which findings reappear" in (tmp_path / "report.html").read_text(encoding="utf-8")
