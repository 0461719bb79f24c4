"""Small OpenSCENARIO files, written for each test."""

import itertools

import pytest

RULES = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual", "==": "equalTo"}
HEADER = '<FileHeader revMajor="1" revMinor="3" date="2027-01-01T00:00:00" author="" description=""/>'


def tag(names, *children, **attributes):
    """`tag("A/B", child, x=1)` is <A><B x="1">child</B></A>, with each element on a line of its own."""
    outer, _, inner = names.partition("/")
    if inner:
        return f"<{outer}>\n{tag(inner, *children, **attributes)}</{outer}>\n"
    pairs = "".join(
        f' {key}="{str(value).lower() if isinstance(value, bool) else value}"' for key, value in attributes.items()
    )
    return f"<{outer}{pairs}>\n{''.join(children)}</{outer}>\n" if children else f"<{outer}{pairs}/>\n"


class Writer:
    """The ego starts at s = 100 in lane -2 at 20 m/s. A box is 4 by 2 m, centred 1 m ahead of its position."""

    tag = staticmethod(tag)

    def __init__(self, folder):
        self.folder = folder
        self.numbers = itertools.count()
        self.road()

    def road(self, shape="<line/>", widths=(3.5, 3.5, 3.5), rule="RHT", length=2000, more="", hdg=0):
        def side(name, sign):
            lanes = (
                tag("lane", tag("width", sOffset=0, a=a, b=0, c=0, d=0), id=sign * n, type="driving")
                for n, a in enumerate(widths, 1)
            )
            return tag(name, *lanes)

        plan = tag("planView/geometry", shape, s=0, x=0, y=0, hdg=hdg, length=length)
        lanes = tag("lanes/laneSection", side("left", 1), side("right", -1), s=0)
        road = tag("road", plan, lanes, id=1, length=length, junction=-1, rule=rule)
        (self.folder / "road.xodr").write_text(tag("OpenDRIVE", road, more))

    def vehicle(self, name="car", length=4, *more):
        box = tag("BoundingBox", tag("Center", x=1, y=0, z=0.7), tag("Dimensions", length=length, width=2, height=1.5))
        limits = tag("Performance", maxSpeed=50, maxAcceleration=5, maxDeceleration=8)
        return tag("Vehicle", *more, box, limits, name=name, vehicleCategory="car")

    def lane(self, lane, s, *more, **keys):
        return tag("Position/LanePosition", *more, roadId=1, laneId=lane, s=s, **keys)

    def teleport(self, position):
        return tag("PrivateAction/TeleportAction", position)

    def speed(self, value, shape="step", dimension="time", amount=0, **relative):
        target = tag(f"SpeedActionTarget/{'Relative' if relative else 'Absolute'}TargetSpeed", value=value, **relative)
        dynamics = tag("SpeedActionDynamics", dynamicsShape=shape, dynamicsDimension=dimension, value=amount)
        return tag("PrivateAction/LongitudinalAction/SpeedAction", dynamics, target)

    def lane_change(self, value, amount=4, dimension="time", shape="linear", **relative):
        target = tag(f"LaneChangeTarget/{'Relative' if relative else 'Absolute'}TargetLane", value=value, **relative)
        dynamics = tag("LaneChangeActionDynamics", dynamicsShape=shape, dynamicsDimension=dimension, value=amount)
        return tag("PrivateAction/LateralAction/LaneChangeAction", dynamics, target)

    def distance(self, *limits, **keys):
        keys = {
            "entityRef": "Ego",
            "freespace": True,
            "continuous": False,
            "displacement": "leadingReferencedEntity",
        } | keys
        return tag("PrivateAction/LongitudinalAction/LongitudinalDistanceAction", *limits, **keys)

    def trajectory(self, *vertices, timed=True):
        line = tag("Shape/Polyline", *(tag("Vertex", position, time=time) for time, position in vertices))
        timing = tag("Timing", domainAbsoluteRelative="relative", scale=1, offset=0) if timed else tag("None")
        return tag(
            "PrivateAction/RoutingAction/FollowTrajectoryAction",
            tag("TrajectoryRef/Trajectory", line, name="path", closed=False),
            tag("TimeReference", timing),
            tag("TrajectoryFollowingMode", followingMode="position"),
        )

    def condition(self, test, edge="none", delay=0):
        return tag("Condition", test, name="condition", conditionEdge=edge, delay=delay)

    def by_value(self, name, edge="none", delay=0, **keys):
        return self.condition(tag(f"ByValueCondition/{name}", **keys), edge, delay)

    def time(self, value, rule=">=", **keys):
        return self.by_value("SimulationTimeCondition", value=value, rule=RULES[rule], **keys)

    def state(self, kind, name, state, **keys):
        return self.by_value(
            "StoryboardElementStateCondition",
            storyboardElementType=kind,
            storyboardElementRef=name,
            state=state,
            **keys,
        )

    def by_entity(self, name, *children, who="Ego", edge="none", delay=0, **keys):
        keys |= {"rule": RULES[keys["rule"]]} if "rule" in keys else {}
        triggering = tag("TriggeringEntities", tag("EntityRef", entityRef=who), triggeringEntitiesRule="any")
        return self.condition(
            tag("ByEntityCondition", triggering, tag(f"EntityCondition/{name}", *children, **keys)), edge, delay
        )

    def event(self, name, when, *actions, priority="parallel", **keys):
        named = (tag("Action", each, name=f"{name}{number}") for number, each in enumerate(actions))
        return tag("Event", *named, tag("StartTrigger/ConditionGroup", when), name=name, priority=priority, **keys)

    def scenario(
        self, *events, car=None, ego=None, head="", catalogues="", body=None, act="", group="", actor="Car", stop=12
    ):
        """`car` and `ego` are their initial actions."""
        ego = ego or self.teleport(self.lane(-2, 100)) + self.speed(20)
        car = self.teleport(self.lane(-1, 150)) + self.speed(20) if car is None else car
        objects = tag("ScenarioObject", self.vehicle(), name="Ego") + tag(
            "ScenarioObject", body or self.vehicle(), name="Car"
        )
        actors = tag("Actors", tag("EntityRef", entityRef=actor), selectTriggeringEntities=False)
        group = tag(
            "ManeuverGroup",
            actors,
            group,
            tag("Maneuver", *events, name="maneuver"),
            name="group",
            maximumExecutionCount=1,
        )
        storyboard = tag(
            "Storyboard",
            tag("Init/Actions", tag("Private", ego, entityRef="Ego"), tag("Private", car, entityRef="Car")),
            tag("Story", tag("Act", group, act, name="act"), name="story"),
            tag("StopTrigger/ConditionGroup", stop if isinstance(stop, str) else self.time(stop)),
        )
        network = tag("RoadNetwork/LogicFile", filepath="road.xodr")
        return self.write(head, tag("CatalogLocations", catalogues), network, tag("Entities", objects), storyboard)

    def write(self, *content, name=None):
        path = self.folder / (name or f"scenario{next(self.numbers)}.xosc")
        path.parent.mkdir(exist_ok=True)
        path.write_text(tag("OpenSCENARIO", HEADER, *content))
        return path

    def parameters(self, **values):
        kinds = {bool: "boolean", int: "int", float: "double", str: "string"}
        declared = (
            tag(
                "ParameterDeclaration",
                name=name,
                parameterType="double" if str(value).startswith("$") else kinds[type(value)],
                value=value,
            )
            for name, value in values.items()
        )
        return tag("ParameterDeclarations", *declared)


@pytest.fixture
def osc(tmp_path):
    return Writer(tmp_path)


@pytest.fixture
def play(simulate):
    """The other car's track by time, with a passive ego. `attrs` has the times of the events."""

    def run(path, **settings):
        data = simulate(path, 1, ["traffic", "events"], automation="passive", **settings)
        track = data.traffic.set_index(data.traffic["time"].astype(float).round(1))
        track.attrs = {
            kind: rows["time"].round(1).tolist() for kind, rows in data.events.groupby("kind", observed=True)
        }
        return track

    return run
