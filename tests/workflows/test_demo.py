import json

from gazeway.workflows.assess import assessment, bench, thresholds
from gazeway.workflows.closed_loop import runs
from gazeway.workflows.demo import demonstration


def test_the_demo_leads_with_the_assessment_and_shows_a_near_miss(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(assessment, "BASELINES", ("none", "truth"))
    monkeypatch.setattr(bench, "FEWEST_DRIVES", 20)
    monkeypatch.setattr(thresholds, "MOST_TRIES", 1)
    monkeypatch.setattr(runs, "MOST_WARM_UPS", 1)
    monkeypatch.setattr(demonstration, "CLIP_RATE", 1)
    done = cli("demo", "--out", tmp_path, "--trials", 50, "--workers", 1, "--json")
    result, page = json.loads(done.stdout), (tmp_path / "report.html").read_text()
    assert result["comparisons"].keys() == {"silent-failure", "takeover", "lead-braking"}
    assert result["assessment"][0]["crashes_prevented"] > 0
    assert result["distraction"]["auc"] > 0.5
    assert "crashes prevented" in page.split("<figcaption>")[1].split("</figcaption>")[0]
    assert "data:image/gif" in page
    assert "6/6" in done.stderr


def test_another_report_is_never_replaced_unasked(cli, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "--overwrite" in cli("demo", "--out", tmp_path).stderr
    assert (tmp_path / "report.html").read_text() == "mine"
