import pygame
import pytest

from gazeway import UserError
from gazeway.viewer.input.gamepad import Gamepads


def test_the_installed_pygame_opens_controllers_and_a_changed_one_is_named(monkeypatch):
    Gamepads()
    assert pygame._sdl2.controller.get_init()
    monkeypatch.delattr(pygame._sdl2.controller, "Controller")
    with pytest.raises(UserError, match=r"pygame\._sdl2\.controller.*pip install"):
        Gamepads()
