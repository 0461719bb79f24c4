from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from gazeway.workflows.power.design import balanced_latin_square, make_design


@pytest.mark.parametrize("size", range(2, 10))
def test_each_condition_is_equally_often_in_each_position_and_after_each_other(size):
    orders = balanced_latin_square(size)
    times = 1 + size % 2
    assert (np.sort(orders, axis=1) == np.arange(size)).all()
    assert (np.repeat(np.arange(size), times) == np.sort(orders, axis=0).T).all()
    successions = Counter(pair for order in orders.tolist() for pair in pairwise(order))
    assert list(successions.values()) == [times] * size * (size - 1)


def test_contrasts_recover_the_effects_of_a_known_model():
    design = make_design({"a": [0, 1, 2], "b": [0, 1]}, {"c": [0, 1]})

    def model(a, b, c):
        return a**2 + 10 * b + 100 * c + 0.5 * b * c

    means = np.array([[model(**group, **condition) for condition in design.conditions] for group in design.groups])
    found = {each.name: (each.kind, round(each.groups @ means @ each.conditions, 9)) for each in design.contrasts()}
    assert found == {
        "a (1 vs 0)": ("within", 1),
        "a (2 vs 0)": ("within", 4),
        "b (1 vs 0)": ("within", 10.25),
        "c (1 vs 0)": ("between", 100.25),
        "a (1 vs 0) by b (1 vs 0)": ("within", 0),
        "a (2 vs 0) by b (1 vs 0)": ("within", 0),
        "a (1 vs 0) by c (1 vs 0)": ("mixed", 0),
        "a (2 vs 0) by c (1 vs 0)": ("mixed", 0),
        "b (1 vs 0) by c (1 vs 0)": ("mixed", 0.5),
    }
    assert list(design.sizes(40)) == [12, 24, 36]
