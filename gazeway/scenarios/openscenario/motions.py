"""The actions that change an entity's speed or place."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gazeway.core.time import STEP
from gazeway.scenarios.actions import MAX_SCRIPTED_RATE, PACES
from gazeway.scenarios.fields import MAX_DURATION
from gazeway.scenarios.instructions import Pace
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import (
    Condition,
    Formula,
    Number,
    all_of,
    call,
    choose,
    clipped,
    compare,
)
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import position
from gazeway.scenarios.openscenario.stage import Staging
from gazeway.scenarios.openscenario.targets import (
    SHAPES,
    is_sudden,
    lateral_target,
    longitudinal_target,
    possible_speed,
    speed_target,
)
from gazeway.scenarios.openscenario.triggers import Step, assign, step

SPEED = "speed"
STEERING = "steering"
REACHED = 0.1  # m from the distance asked for
SPRING = 0.4  # 1/s² for each m/s² that a distance action may use, as in esmini
CRAWL = 0.01  # m/s


class Sequel(NamedTuple):
    """What an action does after its start: once when a condition turns true, or at every step."""

    when: Condition
    steps: list[Step]
    every_step: bool = False


@dataclass
class Motion:
    steps: list[Step] = field(default_factory=list)  # at its start
    controls: tuple[str, ...] = ()  # what it takes over from earlier actions
    done: Condition = True
    phases: list[Sequel] = field(default_factory=list)


@dataclass
class Mover:
    """Translates an action for one entity. `since` is the seconds since the action began."""

    stage: Staging
    entity: Entity
    since: Number

    def step(self, do: str, **keys: Any) -> Step:
        return step(do, actor=self.entity.name, **keys)

    def held(self, control: str, only_if: Condition, node: Node) -> Step:
        """What is left of an action that has been stopped: the speed, or the place in the lane, that it had reached."""
        if control == SPEED:
            return self.step("set_speed", speed=self.stage.speed(self.entity, node), duration=0, only_if=only_if)
        place = self.stage.place(self.entity, node)
        return self.step("jump", **self.stage.across_keys(self.entity, place.lane, place.t, node), only_if=only_if)

    def frozen(self, value: Number, steps: list[Step]) -> Number:
        """The value as it is when `steps` run."""
        if not isinstance(value, Formula):
            return value
        variable = self.stage.triggers.variable(f"{self.entity.name}_target")
        steps.append(assign(variable, value))
        return variable

    def change_speed(self, action: Node) -> Motion:
        target = speed_target(action, self.entity, self.stage)
        dynamics = action.child("SpeedActionDynamics")
        if target != 0:
            self.stage.check_moves(self.entity, action)
        if self.entity.is_ego:
            action.note("sets the speed that the driver aims for. Only a passive ego keeps to its dynamics.")
            if not isinstance(target, Formula):
                self.stage.aimed_speed = max(self.stage.aimed_speed, target)
        keys = {"duration": 0} if is_sudden(dynamics) else self._speed_keys(dynamics, target)
        change = self.step("set_speed", speed=target, **keys)
        if action.child("SpeedActionTarget").only().flag("continuous", False):
            if keys != {"duration": 0} and keys.keys() != {"rate"}:
                action.note("first reaches the speed that was its target at the start, and then follows the other's.")
                follow = self.step(
                    "set_speed", speed=target, duration=STEP, rate=self._rate(dynamics, target, MAX_SCRIPTED_RATE)
                )
                is_there = f"(not {self.entity.name}.changing_speed)"
                return Motion([change], (SPEED,), False, [Sequel(is_there, [follow], every_step=True)])
            return Motion([], (SPEED,), False, [Sequel(True, [change], every_step=True)])
        return Motion([change], (SPEED,), is_sudden(dynamics) or f"(not {self.entity.name}.changing_speed)")

    def _speed_keys(self, dynamics: Node, target: Number) -> dict[str, Any]:
        amount = dynamics.number("value")
        shape = dynamics.text("dynamicsShape")
        keys: dict[str, Any] = {} if shape == "linear" else {"shape": shape}
        if dynamics.text("dynamicsDimension") == "rate":
            if amount < 0:
                dynamics.note("has a negative rate. Its size is used, towards the target speed.")
            return keys | {"rate": self._rate(dynamics, target, min(abs(amount), MAX_SCRIPTED_RATE))}
        if dynamics.text("dynamicsDimension") == "time":
            duration: Number = dynamics.within("a duration", amount, 0, MAX_DURATION)
        else:
            both_speeds = call("max", self.stage.speed(self.entity, dynamics) + target, CRAWL)
            duration = call("min", 2 * amount / both_speeds, MAX_DURATION)
        return keys | {"duration": duration, "rate": self._rate(dynamics, target, MAX_SCRIPTED_RATE)}

    def _rate(self, node: Node, target: Number, wanted: float) -> Number:
        """No more than the vehicle's performance allows."""
        rising = min(wanted, self.entity.max_acceleration)
        falling = min(wanted, self.entity.max_deceleration)
        if wanted < MAX_SCRIPTED_RATE and (falling < wanted or (target != 0 and rising < wanted)):
            node.note("is held to the vehicle's <Performance>, where it asks for more.")
        return choose(target != 0 and compare(target, ">", self.stage.speed(self.entity, node)), rising, falling)

    def follow_speed_profile(self, action: Node) -> Motion:
        self.stage.check_moves(self.entity, action)
        limits = action.optional("DynamicConstraints")
        if action.word("followingMode", ("position", "follow")) == "follow" and limits:
            raise limits.refusal("cannot shape a speed profile. Use followingMode position.")
        action.ignore_children("DynamicConstraints")
        motion = Motion(controls=(SPEED,))
        base: Number = 0.0
        if action.has("entityRef"):
            base = self.frozen(self.stage.speed(self.stage.entities.one(action), action), motion.steps)
        begins = 0.0
        action.child("SpeedProfileEntry")
        for entry in action.children("SpeedProfileEntry"):
            seconds = entry.number("time", low=0, high=MAX_DURATION)  # since the entry before
            speed = possible_speed(base + entry.number("speed"), self.entity, entry)
            left = call("max", begins + seconds - self.since, 0) if begins and seconds else seconds
            self.at(begins, [self.step("set_speed", speed=speed, duration=left)], motion)
            begins += seconds
        motion.done = compare(self.since, ">=", begins + STEP * (seconds < STEP))
        return motion

    def at(self, seconds: float, steps: list[Step], motion: Motion) -> None:
        if seconds < STEP / 2:
            motion.steps += steps
        else:
            motion.phases.append(Sequel(compare(self.since, ">=", seconds), steps))

    def change_lane(self, action: Node) -> Motion:
        target = action.child("LaneChangeTarget").child("AbsoluteTargetLane", "RelativeTargetLane")
        lane: Number
        centre: Number
        if target.tag == "AbsoluteTargetLane":
            lane = target.whole("value")
            centre = self.stage.network.road.centre(lane, target)
        else:
            other = self.stage.entities.one(target)
            to_left = self.stage.place(other, target).direction
            lane, centre = self.stage.beside(other, to_left * target.whole("value"), target)
        keys = self.stage.across_keys(self.entity, lane, centre + action.number("targetLaneOffset", 0.0), action)
        dynamics = action.child("LaneChangeActionDynamics")
        if is_sudden(dynamics):
            return Motion([self.step("jump", **keys)], (STEERING,))
        self.stage.check_moves(self.entity, action)
        pace = {"time": Pace.DURATION, "distance": Pace.DISTANCE, "rate": Pace.LATERAL_SPEED}[
            dynamics.text("dynamicsDimension")
        ]
        keys[pace.name.lower()] = dynamics.within("its value", abs(dynamics.number("value")), *PACES[pace])
        return self._sideways(action, **keys, shape=dynamics.text("dynamicsShape"), along_path=True)

    def _sideways(self, action: Node, **keys: Any) -> Motion:
        action.note("moves the box sideways without turning it.")
        change = self.step("change_lane", **keys, indicates=False)
        return Motion([change], (STEERING,), f"(not {self.entity.name}.changing_lane)")

    def change_offset(self, action: Node) -> Motion:
        target = action.child("LaneOffsetTarget").child("AbsoluteTargetLaneOffset", "RelativeTargetLaneOffset")
        lane, t = self.stage.beside(self.entity, 0, target)
        if target.tag == "AbsoluteTargetLaneOffset":
            t += target.number("value")
        else:
            other = self.stage.place(self.stage.entities.one(target), target)
            t = other.t + other.direction * target.number("value")
        dynamics = action.child("LaneOffsetActionDynamics")
        shape = dynamics.word("dynamicsShape", SHAPES)
        most = dynamics.limit("maxLateralAcc")
        if shape == "linear" and most < MAX_SCRIPTED_RATE:
            raise dynamics.refusal("is linear, so no maxLateralAcc can hold. Make it sinusoidal or cubic.")
        keys = self.stage.across_keys(self.entity, lane, t, action)
        return self._to_offset(action, keys, shape, math.inf if shape == "step" else most, target.has("entityRef"))

    def keep_lateral_distance(self, action: Node) -> Motion:
        t = lateral_target(action, self.entity, self.stage)
        keys = self.stage.across_keys(self.entity, self.stage.lane(self.entity, action), t, action)
        limits = action.optional("DynamicConstraints")
        if limits:
            limits.ignore(
                "gives a cubic motion at the lower of maxAcceleration and maxDeceleration, and no other limit."
            )
        most = min(limits.limit("maxAcceleration"), limits.limit("maxDeceleration")) if limits else math.inf
        return self._to_offset(action, keys, "cubic", most, is_relative=True)

    def _to_offset(self, action: Node, keys: dict[str, Any], shape: str, most: float, is_relative: bool) -> Motion:
        jump = self.step("jump", **keys)
        motion = Motion([jump], (STEERING,))
        if most < MAX_SCRIPTED_RATE:
            action.within("the lateral acceleration", most, *PACES[Pace.LATERAL_ACCELERATION])
            motion = self._sideways(action, **keys, lateral_acceleration=most, shape=shape)
        if action.flag("continuous"):
            if is_relative:
                again = all_of([motion.done, compare(self.since, ">", STEP)])
                motion.phases.append(Sequel(again, motion.steps, every_step=True))
            motion.done = False
        return motion

    def keep_distance(self, action: Node) -> Motion:
        self.stage.check_moves(self.entity, action)
        if not self.stage.network.road.is_straight and action.text("coordinateSystem", "entity") != "road":
            action.note("is measured along the road's reference line, although that is curved.")
        x = self.stage.x_of(self.entity, longitudinal_target(action, self.entity, self.stage))
        their_speed = self.stage.speed(self.stage.entities.one(action), action)
        limits = action.optional("DynamicConstraints")
        if limits is None or min(limits.limit("maxAcceleration"), limits.limit("maxDeceleration")) == math.inf:
            if limits and limits.limit("maxSpeed") < math.inf:
                raise limits.refusal("needs a maxAcceleration or a maxDeceleration.")
            speed = call("min", their_speed, self.entity.max_speed)
            steps = [self.step("jump", x=x), self.step("set_speed", speed=speed, duration=0)]
            if action.flag("continuous"):
                return Motion([], (SPEED,), False, [Sequel(True, steps, every_step=True)])
            return Motion(steps, (SPEED,))
        shortfall = x - self.stage.observe(self.entity, "x", action)
        done = not action.flag("continuous") and compare(call("abs", shortfall), "<", REACHED)
        return Motion(
            [], (SPEED,), done, [Sequel(True, [self._spring(limits, shortfall, their_speed)], every_step=True)]
        )

    def _spring(self, limits: Node, shortfall: Number, their_speed: Number) -> Step:
        """The standard leaves open how a distance is reached."""
        limits.ignore("is met by a critically damped spring, with no limit on jerk. Players differ here.")
        rising = min(limits.limit("maxAcceleration"), self.entity.max_acceleration, MAX_SCRIPTED_RATE)
        falling = min(limits.limit("maxDeceleration"), self.entity.max_deceleration, MAX_SCRIPTED_RATE)
        stiffness = SPRING * min(rising, falling, 1 / STEP)
        speed = self.stage.speed(self.entity, limits)
        acceleration = clipped(
            stiffness * shortfall + 2 * math.sqrt(stiffness) * (their_speed - speed), -falling, rising
        )
        top_speed = min(limits.limit("maxSpeed"), self.entity.max_speed)
        return self.step("set_speed", speed=clipped(speed + STEP * acceleration, 0, top_speed), duration=STEP)

    def teleport(self, action: Node) -> Motion:
        place = position(action.child("Position"), self.stage)
        self.stage.check_heading(self.entity, place, action)
        keys = self.stage.across_keys(self.entity, place.lane, place.t, action)
        return Motion([self.step("jump", x=self.stage.x_of(self.entity, place.s), **keys)], (STEERING,))


OF_SPEED = ("SpeedAction", "SpeedProfileAction")
MOTIONS: dict[str, Callable[[Mover, Node], Motion]] = {
    "SpeedAction": Mover.change_speed,
    "SpeedProfileAction": Mover.follow_speed_profile,
    "LongitudinalDistanceAction": Mover.keep_distance,
    "LaneChangeAction": Mover.change_lane,
    "LaneOffsetAction": Mover.change_offset,
    "LateralDistanceAction": Mover.keep_lateral_distance,
    "TeleportAction": Mover.teleport,
}
