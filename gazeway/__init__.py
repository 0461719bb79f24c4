"""Gazeway: a highway simulator with a simulated human driver."""

import lazy_loader

from gazeway.core.version import VERSION
from gazeway.envs import register_environments

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi

register_environments()
