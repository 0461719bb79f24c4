import numpy as np
import pytest

from gazeway.agents.parameters import Parameters
from gazeway.core.errors import UserError
from gazeway.core.records import Record
from gazeway.core.settings import assumed, draw_assumed, fitted, plausible_ranges
from gazeway.scenarios import load_scenario


class Example(Record):
    share: float = assumed(0.5, "", high=1, within=(0, 1))
    time: float = assumed(10, "", within=(1, 100))
    plain: float = assumed(3, "")
    measured: float = fitted(2, "", "people")


def test_draws_cover_each_range_evenly_or_in_its_logarithm():
    assert plausible_ranges(Example) == {"share": (0, 1), "time": (1, 100)}
    draws = draw_assumed(Example, 4, seed=1)
    assert sorted(int(4 * each["share"]) for each in draws) == [0, 1, 2, 3]
    assert sorted(int(2 * np.log10(each["time"])) for each in draws) == [0, 1, 2, 3]
    assert draws == draw_assumed(Example, 4, seed=1) != draw_assumed(Example, 4, seed=2)


def test_every_drawn_driver_is_a_possible_one():
    for drawn in draw_assumed(Parameters, 10):
        assert dict(load_scenario("highway", settings={"driver": drawn}).driver).items() >= drawn.items()


def test_a_range_must_hold_its_default():
    with pytest.raises(UserError, match="must hold the default"):
        assumed(5, "", within=(1, 2))
