import doctest
import importlib
import pkgutil

import pytest

from gazeway import estimators

MODULES = [found.name for found in pkgutil.walk_packages(estimators.__path__, "gazeway.estimators.")]
MODULES += ["gazeway.envs.wrappers", "gazeway.workflows.train"]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_in_docstrings_run(module):
    assert doctest.testmod(importlib.import_module(module)).failed == 0
