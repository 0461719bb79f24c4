"""A person's keyboard, mouse and game controller, as a wheel, pedals and a place to look."""

import math

import pygame

from gazeway.data import areas
from gazeway.data.cabin import area_at
from gazeway.viewer.drawing.projection import GazeProjection

GAZE_KEYS = {
    pygame.K_w: areas.REAR_MIRROR,
    pygame.K_a: areas.LEFT_MIRROR,
    pygame.K_d: areas.RIGHT_MIRROR,
    pygame.K_q: areas.LEFT_WINDOW,
    pygame.K_e: areas.RIGHT_WINDOW,
    pygame.K_s: areas.INSTRUMENTS,
    pygame.K_f: areas.TASK,
}
# A key is all or nothing, so the wheel and the pedals move towards its position at a limited rate.
KEY_STEER = 0.7  # of full travel
KEY_THROTTLE = 0.6
STEER_RATE = 0.9  # full travels a second
CENTRING_RATE = 4.0
PEDAL_RATE = 2.5
DEAD_ZONE = 0.12  # of a stick's or a trigger's travel
STICK_YAW = 70.0  # degrees of gaze at full travel
STICK_PITCH = 45.0
_FULL_TRAVEL = 32767  # as SDL reports it


def _towards(value: float, target: float, max_change: float) -> float:
    return value + min(max(target - value, -max_change), max_change)


class Controls:
    """`steer` is left positive and `pedal` accelerates when positive; both lie in [-1, 1]."""

    def __init__(self) -> None:
        self.steer = 0.0
        self.pedal = 0.0
        self.engage = False  # asked to hand back to the automation, and not yet passed on
        self._held: list[int] = []
        self._axes: dict[int, float] = {}
        self._mouse: tuple[float, float] | None = None  # None until it moves, and after a gaze key or the stick

    def handle(self, event: pygame.Event) -> None:
        """Note one event."""
        if event.type == pygame.KEYDOWN:
            self._held.append(event.key)
            self.engage |= event.key == pygame.K_RETURN
            self._mouse = None if event.key in GAZE_KEYS else self._mouse
        elif event.type == pygame.KEYUP:
            self._held = [key for key in self._held if key != event.key]
        elif event.type == pygame.MOUSEMOTION:
            self._mouse = event.pos
        elif event.type == pygame.CONTROLLERBUTTONDOWN:
            self.engage |= event.button == pygame.CONTROLLER_BUTTON_A
        elif event.type == pygame.CONTROLLERAXISMOTION:
            travel = min(max(abs(event.value) / _FULL_TRAVEL - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1)
            self._axes[event.axis] = math.copysign(travel, event.value)
            if travel and event.axis in (pygame.CONTROLLER_AXIS_RIGHTX, pygame.CONTROLLER_AXIS_RIGHTY):
                self._mouse = None
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._axes.clear()

    def advance(self, seconds: float) -> None:
        """Move the wheel and the pedals. A controller comes before the keys."""
        self.steer = self._next_steer(seconds)
        self.pedal = self._next_pedal(seconds)

    def _next_steer(self, seconds: float) -> float:
        if stick := -self._axes.get(pygame.CONTROLLER_AXIS_LEFTX, 0.0):
            return stick * abs(stick)  # squared, for a fine centre
        target = KEY_STEER * ((pygame.K_LEFT in self._held) - (pygame.K_RIGHT in self._held))
        rate = STEER_RATE if target and target * self.steer >= 0 else CENTRING_RATE
        return _towards(self.steer, target, rate * seconds)

    def _next_pedal(self, seconds: float) -> float:
        if brake := self._axes.get(pygame.CONTROLLER_AXIS_TRIGGERLEFT):
            return -brake
        if throttle := self._axes.get(pygame.CONTROLLER_AXIS_TRIGGERRIGHT):
            return throttle
        target = -1.0 if pygame.K_DOWN in self._held else KEY_THROTTLE * (pygame.K_UP in self._held)
        same_pedal = target * self.pedal > 0
        return _towards(self.pedal if same_pedal else 0.0, target, PEDAL_RATE * seconds)

    def look(self, projection: GazeProjection) -> tuple[int, float, float]:
        """The area, yaw and pitch: of a held key, else the mouse, else the right stick, which rests on the road."""
        if keyed := [GAZE_KEYS[key] for key in self._held if key in GAZE_KEYS]:
            region = projection.regions[keyed[-1]]
            yaw, pitch = float(region["yaw"]), float(region["pitch"])
        elif self._mouse:
            yaw, pitch = projection.direction(*self._mouse)
        else:
            yaw = -STICK_YAW * self._axes.get(pygame.CONTROLLER_AXIS_RIGHTX, 0.0)
            pitch = -STICK_PITCH * self._axes.get(pygame.CONTROLLER_AXIS_RIGHTY, 0.0)
        return int(area_at(projection.regions, yaw, pitch)), yaw, pitch
