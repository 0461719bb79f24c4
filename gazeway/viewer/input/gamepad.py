"""Game controllers. pygame names their sticks and buttons only in a module that it calls experimental."""

import importlib
from typing import Any

import pygame

from gazeway.core.errors import UserError

_MODULE = "pygame._sdl2.controller"


class Gamepads:
    """Keeps controllers open, since SDL reports the events of those alone."""

    def __init__(self) -> None:
        try:
            controller = importlib.import_module(_MODULE)
            self._open = controller.Controller
            controller.init()
        except (ImportError, AttributeError) as error:
            raise UserError(
                f"Driving needs {_MODULE}, which pygame {pygame.version.ver} lacks or has changed ({error}). "
                "Install a version that has it: pip install 'pygame-ce==2.5.*'"
            ) from error
        self._opened: list[Any] = []

    def handle(self, event: pygame.Event) -> None:
        """Open a controller when it is plugged in."""
        if event.type == pygame.CONTROLLERDEVICEADDED:
            self._opened.append(self._open(event.device_index))
