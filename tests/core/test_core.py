import numpy as np
import pytest
from scipy import stats

from gazeway.core.errors import unknown
from gazeway.core.kernel import entry
from gazeway.core.random import Stream, noise, normal, open_stream, uniform
from gazeway.core.records import Record


@entry
def draws(streams, key, count):
    open_stream(streams[0], key[0], key[1], key[2], key[3])
    out = np.empty((3, count))
    for index in range(count):
        out[0, index] = uniform(streams[0])
        out[1, index] = normal(streams[0])
        out[2, index] = noise(streams[0])
    return out


def test_draws_follow_their_distributions():
    flat, bell, quick = draws(Stream.zeros(1), (1, 2, 3, 4), 50_000)
    assert stats.kstest(flat, "uniform").statistic < 0.01
    assert stats.kstest(bell, "norm").statistic < 0.01
    assert stats.kstest(quick, "norm").statistic < 0.02
    assert quick.std() == pytest.approx(1, abs=0.02)


def test_every_part_of_the_key_gives_another_stream():
    keys = [(0, 0, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    correlations = np.corrcoef([draws(Stream.zeros(1), key, 5000)[0] for key in keys])
    assert np.abs(correlations - np.eye(5)).max() < 0.06


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="size"):

        class Box(Record):
            size: float


def test_a_typo_gets_the_nearest_name():
    assert "Did you mean 'vehicles'" in str(unknown("setting", "vehicels", ["lanes", "vehicles"]))
