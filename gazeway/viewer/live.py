"""A running simulation, painted as a recording of its latest step."""

import math
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

import numpy as np
import pygame

from gazeway.core.kernel import bind, entry
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.engine.recorder import TrafficRow, TruthRow, write_traffic, write_truth
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import World
from gazeway.sim.cars import is_present
from gazeway.viewer.drawing.canvas import Size
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.input.window import Window, asks_to_close
from gazeway.viewer.playback.channels import make_playback
from gazeway.viewer.playback.frames import Columns, Playback, Roadway

SIZE = (960, 544)  # multiples of 16, which video encoders take without scaling
LONGEST_PLAYED = 1.0  # s between two renders that a window still plays through


class Snapshot(NamedTuple):
    """The rows that a recording would keep of one step."""

    samples: Array
    truth: Array
    traffic: Array
    road_seen_at: float


@entry
def _write_rows(world: World, index: int, truth: Array, traffic: Array) -> int:
    write_truth(truth[0], world, index)
    count = 0
    for slot in range(1, world.cars.shape[1]):
        if is_present(world.cars[index, slot]):
            write_traffic(traffic[count], world.cars[index], world.beliefs[index], slot, truth[0].time)
            count += 1
    return count


class LiveSource:
    """Makes playbacks of one episode of a simulation."""

    def __init__(self, simulation: Simulation, index: int) -> None:
        self.simulation = simulation
        self.index = index
        self._write_rows = bind(_write_rows, simulation.world, 0, TruthRow.zeros(1), TrafficRow.zeros(1))

    def snapshot(self) -> Snapshot:
        world = self.simulation.world
        truth = TruthRow.zeros(1)
        traffic = TrafficRow.zeros(self.simulation.plan.slots)
        count = self._write_rows(world, self.index, truth, traffic)
        truth["estimate"] = math.nan
        road_seen_at = max(float(world.episodes["outcome"]["road_seen_at"][self.index]), 0.0)
        return Snapshot(world.samples[self.index].copy(), truth, traffic[:count], road_seen_at)

    def playback(self, steps: Sequence[Snapshot]) -> Playback:
        world = self.simulation.world
        scenario = self.simulation.plan.scenario
        trial_state = world.trial_states[self.index]
        outcome = world.episodes["outcome"][self.index]
        *tables, road_seen_at = zip(*steps, strict=True)
        samples, truth, traffic = map(_columns, tables)
        return make_playback(
            samples,
            {**truth, "road_seen_at": np.array(road_seen_at)},
            {},
            traffic,
            Roadway(scenario.road.lanes, scenario.road.lane_width, scenario.road.side),
            crash_time=truth["time"][-1] if outcome["collided"] else math.inf,
            impact_speed=float(outcome["impact_speed"]),
            title=scenario.name,
            subtitle=f"simulated driver {trial_state['driver']}, trial {trial_state['trial']}",
            monitor="" if world.setup["gaze_given"][0] or world.setup["controls_given"][0] else "agent",
        )


def role_playback(simulation: Simulation, index: int, step: Snapshot, role: str) -> Playback:
    """One step as a role knows it: the sensors for `monitor`, beliefs for `gaze`, and what is in view for `driver`."""
    world = simulation.world
    scenario = simulation.plan.scenario
    samples, truth, traffic = map(_columns, ([step.samples], [step.truth], [step.traffic]))
    known = {name: truth[name] for name in ("time", "distance")}
    if role == "monitor":
        detections = world.detections[index]
        detected = _columns([detections[detections["detected"]]])
        traffic = {name: detected[name] for name in ("object", "kind", "x", "y", "speed")}
    elif role == "gaze":
        believed = ~np.isnan(traffic["believed_x"])
        columns = {name: traffic[f"believed_{name}"] for name in ("x", "y", "speed")}
        traffic = {name: values[believed] for name, values in (columns | {"kind": traffic["kind"]}).items()}
        known |= {name: truth[name] for name in ("area", "gaze_yaw", "gaze_pitch", "side_task")}
    else:
        cars = world.cars[index, 1:]
        in_view = np.isin(traffic["object"], cars["identity"][~cars["hidden"]])
        traffic = {name: traffic[name][in_view] for name in ("kind", "x", "y", "speed", "braking", "indicator")}
        known |= {name: truth[name] for name in ("heading", "curvature")}
    traffic = {**traffic, "time": np.full(len(traffic["x"]), truth["time"][0])}
    road = Roadway(scenario.road.lanes, scenario.road.lane_width, scenario.road.side)
    return make_playback(samples, known, {}, traffic, road, title=scenario.name, monitor="agent" * (role == "monitor"))


def _columns(steps: Sequence[Array]) -> Columns:
    rows = np.concatenate(steps) if len(steps) > 1 else steps[0]
    return {name: rows[name] for name in rows.dtype.names or ()}


class LiveView:
    """Pictures of one episode of a simulation. With `window` they are also shown, at true speed.

    With a `role`, a picture holds only what an agent in that role can know.
    """

    def __init__(
        self, simulation: Simulation, index: int = 0, window: bool = False, size: Size = SIZE, role: str | None = None
    ) -> None:
        self._role = role
        self._source = LiveSource(simulation, index)
        self._size = size
        self._window = Window("Gazeway", size) if window else None
        self._painter: Painter | None = None
        self._shown: Snapshot | None = None
        self._due = 0.0  # when the window should have reached it

    def render(self) -> Array:
        """The present state as uint8[height, width, 3]."""
        if self._role:
            playback = role_playback(self._source.simulation, self._source.index, self._source.snapshot(), self._role)
            return self._painter_of(playback).paint(playback.end).rgb()
        now = self._source.snapshot()
        if self._window:
            self._play_up_to(now, self._window)
        playback = self._source.playback([now])
        return self._painter_of(playback).paint(playback.end).rgb()

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def _painter_of(self, playback: Playback) -> Painter:
        if self._painter is None or self._painter.canvas.surface.size != self._size:
            self._painter = Painter(self._size, [playback], timeline=False)
        self._painter.playbacks = [playback]
        return self._painter

    def _play_up_to(self, now: Snapshot, window: Window) -> None:
        before = self._shown
        self._shown = now
        self._size = window.size
        passed = float(now.truth["time"][0] - before.truth["time"][0]) if before else 0.0
        follows = before is not None and STEP / 2 < passed <= LONGEST_PLAYED
        playback = self._source.playback([before, now] if before and follows else [now])
        # Pictures follow the wall clock, so a slow machine shows fewer of them and keeps the speed.
        self._due = max(self._due + passed, monotonic()) if follows else monotonic()
        while True:
            window.show(self._painter_of(playback).paint(playback.end - (self._due - monotonic())))
            if monotonic() >= self._due:
                break
        if any(asks_to_close(event) for event in pygame.event.get()):
            self.close()
