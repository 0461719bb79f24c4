import gazeway
from gazeway.studies.schwarz_2023.silent_failure import analyse


def test_the_study_recovers_its_clusters_and_its_control_does_not():
    settings = {"lead_in": 400, "hazard": 1, "vehicles": 2}
    data = gazeway.generate("silent-failure", drivers=16, settings=settings, tables=["samples", "glances", "truth"])
    result, report = analyse(data, seed=0)
    recovery = result["comparison"][0]
    assert min(recovery["same_protocol"], recovery["held_out"]) > 0.62 > recovery["shuffled_labels"]
    assert len(result["responses"]) == 16
    assert result["within_forecast"] >= 0.5
    assert result["forecasts"]["crps"]["reduction"] > 0
    assert report.html().count("<img") == 5
