import numpy as np
import pytest

from gazeway.core import statistics


def test_known_answers():
    assert statistics.clopper_pearson(0, 10) == pytest.approx([0, 1 - 0.025**0.1])
    assert statistics.clopper_pearson(10, 10) == pytest.approx([0.025**0.1, 1])
    assert statistics.sign_test([1, 2, 1, 3, 1, 1, 0, 0]) == pytest.approx(2 / 2**6)
    assert statistics.sign_test([0, 0]) == 1
    assert statistics.percentile_interval([*range(201), np.nan, np.inf]) == pytest.approx([5, 195])
    assert np.isnan(statistics.percentile_interval([np.nan])).all()


def test_repeating_a_persons_rows_does_not_narrow_the_interval():
    values = np.random.default_rng(1).normal(size=100)
    people = np.repeat([f"p{number}" for number in range(100)], 20)
    means = [np.repeat(values, 20)[rows].mean() for rows in statistics.bootstrap_rows(people)]
    assert means == pytest.approx(statistics.bootstrap_weights(100) @ values / 100)
    assert np.diff(statistics.percentile_interval(means)) == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)


def test_a_latin_hypercube_has_a_point_in_every_slice():
    points = statistics.latin_hypercube(4, 3, np.random.default_rng(0))
    assert (np.sort(points, axis=0).T == [0.125, 0.375, 0.625, 0.875]).all()
