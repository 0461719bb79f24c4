import json

import numpy as np
import pytest

from gazeway.validation.scorecard import conflicts, stopping_lead, takeover_times
from gazeway.validation.scorecard.rows import Bench


def test_the_intraclass_correlation_is_that_of_shrout_and_fleiss():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    assert stopping_lead.intraclass_correlation(ratings) == pytest.approx(0.17, abs=0.005)


def test_consistency_rises_as_drivers_differ():
    def consistency(spread):
        rows = stopping_lead.stopping_lead(Bench(settings={"slowness_spread": spread}, scale=0.25))
        return next(row.simulated for row in rows if row.name == "takeover_time_consistency")

    assert consistency(0.7) > consistency(0) + 0.2


def test_slower_drivers_take_over_later():
    quick, slow = (
        takeover_times.partial_automation(Bench(settings={"slowness": each}, scale=0.1)) for each in (0.5, 2)
    )
    assert slow[0].simulated > quick[0].simulated + 0.3


def test_each_conflict_is_replayed_with_the_parameters_fitted_without_its_driver(reference_data, monkeypatch):
    used = []

    def run(bench, scenario, *arguments, settings, **keywords):
        used.append(settings)
        return original(bench, scenario, *arguments, settings=settings, **keywords)

    original = Bench.run
    monkeypatch.setattr(Bench, "run", run)
    conflicts.brake_onset(Bench(data=reference_data, scale=0.1))
    folds = json.loads(conflicts.FOLDS.read_text())
    for conflict, settings in zip(conflicts.conflicts_in(reference_data), used, strict=True):
        assert [fold["settings"] for fold in folds if str(conflict.driver) in fold["held_out"]] == [settings]
