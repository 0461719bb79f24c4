"""A person's keyboard, mouse and game controller, as a wheel, pedals and a place to look."""

import math

import pygame

from gazeway.data import areas
from gazeway.data.cabin import area_at
from gazeway.viewer.drawing.lens import Lens

GAZE_KEYS = {
    pygame.K_w: areas.REAR_MIRROR,
    pygame.K_a: areas.LEFT_MIRROR,
    pygame.K_d: areas.RIGHT_MIRROR,
    pygame.K_q: areas.LEFT_WINDOW,
    pygame.K_e: areas.RIGHT_WINDOW,
    pygame.K_s: areas.INSTRUMENTS,
    pygame.K_f: areas.TASK,
}
# A key is all or nothing, so the wheel and the pedals move towards it at a rate, in full travels a second.
KEY_STEER = 0.7
STEER_RATE = 0.9
CENTRING_RATE = 4.0
KEY_THROTTLE = 0.6
PEDAL_RATE = 2.5
DEAD_ZONE = 0.12  # of a stick's or a trigger's travel
STICK_YAW, STICK_PITCH = 70.0, 45.0  # degrees of gaze at full travel


def _towards(value: float, goal: float, most: float) -> float:
    return value + min(max(goal - value, -most), most)


class Controls:
    """`steer` is left positive and `pedal` accelerates when positive; both lie in [-1, 1]."""

    def __init__(self) -> None:
        self.steer = self.pedal = 0.0
        self.engage = False  # asked to hand back to the automation, and not yet passed on
        self._held: list[int] = []
        self._axes: dict[int, float] = {}
        self._mouse: tuple[float, float] | None = None  # None until it moves, and after a gaze key or the stick

    def handle(self, event: pygame.Event) -> None:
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
            travel = min(max(abs(event.value) / 32767 - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1)
            self._axes[event.axis] = math.copysign(travel, event.value)
            if travel and event.axis in (pygame.CONTROLLER_AXIS_RIGHTX, pygame.CONTROLLER_AXIS_RIGHTY):
                self._mouse = None
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._axes.clear()

    def advance(self, seconds: float) -> None:
        held = self._held
        axis = self._axes.get
        goal = KEY_STEER * ((pygame.K_LEFT in held) - (pygame.K_RIGHT in held))
        rate = STEER_RATE if goal and goal * self.steer >= 0 else CENTRING_RATE
        stick = -axis(pygame.CONTROLLER_AXIS_LEFTX, 0.0)
        self.steer = stick * abs(stick) or _towards(self.steer, goal, rate * seconds)  # squared, for a fine centre
        goal = -1.0 if pygame.K_DOWN in held else KEY_THROTTLE * (pygame.K_UP in held)
        triggers = -axis(pygame.CONTROLLER_AXIS_TRIGGERLEFT, 0.0) or axis(pygame.CONTROLLER_AXIS_TRIGGERRIGHT, 0.0)
        self.pedal = triggers or _towards(self.pedal * (goal * self.pedal > 0), goal, PEDAL_RATE * seconds)

    def look(self, lens: Lens) -> tuple[int, float, float]:
        """The area, yaw and pitch: of a held key, else the mouse, else the right stick, which rests on the road."""
        if keyed := [GAZE_KEYS[key] for key in self._held if key in GAZE_KEYS]:
            region = lens.regions[keyed[-1]]
            yaw, pitch = float(region["yaw"]), float(region["pitch"])
        elif self._mouse:
            yaw, pitch = lens.direction(*self._mouse)
        else:
            yaw = -STICK_YAW * self._axes.get(pygame.CONTROLLER_AXIS_RIGHTX, 0.0)
            pitch = -STICK_PITCH * self._axes.get(pygame.CONTROLLER_AXIS_RIGHTY, 0.0)
        return int(area_at(lens.regions, yaw, pitch)), yaw, pitch
