"""A trajectory of straight segments. Each aims for its end from wherever the entity is, so errors do not add up."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from gazeway.core.time import STEP
from gazeway.scenarios.actions import PACES
from gazeway.scenarios.instructions import Pace
from gazeway.scenarios.openscenario.formulas import Formula, Number, call, clipped, compare
from gazeway.scenarios.openscenario.motions import SPEED, STEERING, Motion, Mover, Sequel
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import polyline_of, position
from gazeway.sim.cars import TOP_SPEED

MAX_VERTICES = 200
STEEPEST = 0.5  # m across for each m along, of a path without times
OFF_THE_CHORD = 0.1  # m by which a bend may take a segment off its straight line


class Vertex(NamedTuple):
    node: Node
    along: Number  # of the entity's centre
    across: Number
    keys: dict[str, Any]  # its lane and offset


def follow_trajectory(mover: Mover, action: Node, starts_at_once: bool) -> Motion:
    """`starts_at_once` says that the action begins at time 0."""
    polyline = polyline_of(action, mover.stage)
    mode = action.child("TrajectoryFollowingMode")
    if mode.word("followingMode", ("position", "follow")) == "follow":
        mode.note("is taken as position: the entity keeps to the trajectory exactly.")
    polyline.note("moves the box without turning it. After the last vertex it goes on along the road only.")
    motion = Motion()
    vertices = _vertices(mover, polyline, motion)
    first = vertices[0]
    motion.steps.append(
        mover.step("jump", x=first.along - mover.stage.box(mover.stage.entities.ego, action).along, **first.keys)
    )
    timing = action.child("TimeReference").child("Timing", "None")
    if timing.tag == "None":
        return _at_own_speed(mover, vertices, motion)
    if timing.word("domainAbsoluteRelative", ("absolute", "relative")) == "absolute" and not starts_at_once:
        raise timing.refusal("is absolute, in an action that begins later than the scenario. Make it relative.")
    scale = timing.number("scale", low=0.001)
    return _in_time(
        mover, vertices, [timing.number("offset") + scale * each.node.number("time") for each in vertices], motion
    )


def _vertices(mover: Mover, polyline: Node, motion: Motion) -> list[Vertex]:
    stage = mover.stage
    nodes = polyline.children("Vertex")
    polyline.within("the number of vertices", len(nodes), 2, MAX_VERTICES)
    vertices = []
    for node in nodes:
        node.skip("time")
        place = position(node.child("Position"), stage)
        keys = stage.across_keys(mover.entity, place.lane, place.t, node)
        keys = {key: mover.frozen(value, motion.steps) for key, value in keys.items()}
        along = stage.along_of(mover.entity, place.s)
        vertices.append((Vertex(node, along, stage.road.across(place.t), keys), mover.frozen(along, motion.steps)))
    road = stage.network.road
    tightest = max(abs(each) for piece in road.pieces for each in piece[-2:])
    for (earlier, _), (later, _) in pairwise(vertices):
        length = later.along - earlier.along
        if isinstance(length, Formula):
            continue
        if length < -OFF_THE_CHORD:
            raise later.node.refusal("lies behind the one before it. Oncoming traffic cannot be represented.")
        if length > OFF_THE_CHORD and stage.road.direction * math.cos(stage.heading(mover.entity)) < -math.cos(
            math.pi / 4
        ):
            raise later.node.refusal("would turn the entity round, which cannot be represented.")
        if tightest * length**2 / 8 > OFF_THE_CHORD:
            polyline.note("follows the road's bends between its vertices.")
    return [vertex._replace(along=frozen) for vertex, frozen in vertices]


def _in_time(mover: Mover, vertices: list[Vertex], times: list[float], motion: Motion) -> Motion:
    entity = mover.entity
    along = mover.stage.observe(entity, "distance", vertices[0].node)
    vertices[0].node.within("its time", times[0], 0, math.inf)
    if times[0] >= STEP / 2:
        motion.steps.append(mover.step("set_speed", speed=0, duration=0))
    for (earlier, later), (begins, ends) in zip(pairwise(vertices), pairwise(times), strict=True):
        later.node.within(
            "the seconds since the vertex before", round(ends - begins, 6), STEP, PACES[Pace.DURATION][1] - 1
        )
        later.node.within("a speed", (later.along - earlier.along) / (ends - begins), -math.inf, TOP_SPEED)
        left = call("max", ends - mover.since, STEP) if begins else ends
        speed = (
            0.0
            if later.along == earlier.along
            else clipped(_arc_ratio(mover, later) * (later.along - along) / left, 0, TOP_SPEED)
        )
        sideways = mover.step("change_lane", **later.keys, duration=left, shape="linear", indicates=False)
        mover.at(begins, [mover.step("set_speed", speed=speed, duration=0), sideways], motion)
    motion.controls = (SPEED, STEERING)
    motion.done = compare(mover.since, ">=", times[-1])
    return motion


def _arc_ratio(mover: Mover, vertex: Vertex) -> Number:
    """Metres of travel for each metre of the road's reference line, in the metres before a vertex."""
    road = mover.stage.road
    s, t = road.s(vertex.along), road.t(vertex.across)
    if road.road.is_straight:
        return 1.0
    if isinstance(s, Formula) or isinstance(t, Formula):
        raise vertex.node.refusal("has a relative position on a curved road. Give it as a LanePosition.")
    return 1 - t * road.direction * (road.road.heading(s) - road.road.heading(s - road.direction))


def _at_own_speed(mover: Mover, vertices: list[Vertex], motion: Motion) -> Motion:
    along = mover.stage.observe(mover.entity, "distance", vertices[0].node)
    for number, (earlier, later) in enumerate(pairwise(vertices)):
        length = later.along - earlier.along
        width = later.across - earlier.across
        if not isinstance(length, Formula) and not isinstance(width, Formula) and abs(width) > STEEPEST * length:
            raise later.node.refusal("is reached by crossing the road. Give the trajectory times.")
        left = later.along - along
        distance = clipped(call("sqrt", left * left + width * width), *PACES[Pace.DISTANCE])
        steps = [
            mover.step("change_lane", **later.keys, distance=distance, shape="linear", along_path=True, indicates=False)
        ]
        if number:
            motion.phases.append(Sequel(compare(along, ">=", earlier.along), steps))
        else:
            motion.steps += steps
    motion.controls = (STEERING,)
    motion.done = compare(along, ">=", vertices[-1].along)
    return motion
