"""Whatever is done to the XML, the result is a faithful scenario or a refusal that names its place."""

import copy
import os
import random
import re
import time
import tomllib
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest

import gazeway
from gazeway import UserError
from gazeway.scenarios import load_scenario

ROUNDS = int(os.environ.get("GAZEWAY_MUTATIONS", 300))
VALUES = [
    "",
    "0",
    "-1",
    "2",
    "-3",
    "0.05",
    "7.5",
    "33",
    "1e-300",
    "1e14",
    "1e999",
    "NaN",
    "true",
    "Ego",
    "Car",
    "$v",
    "$x",
]
VALUES += ["${1/0}", "${$v * 2}", "é\n'\"", "9" * 400, "../..", "step", "rate", "falling", "override", "completeState"]


def rich_scenario(osc):
    osc.road('<arc curvature="0.0005"/>')
    offset = osc.tag(
        "PrivateAction/LateralAction/LaneOffsetAction",
        osc.tag("LaneOffsetActionDynamics", dynamicsShape="cubic", maxLateralAcc=1),
        osc.tag("LaneOffsetTarget/AbsoluteTargetLaneOffset", value=0.5),
        continuous=False,
    )
    near = osc.by_entity("TimeHeadwayCondition", entityRef="Car", rule="<", value=3, freespace=True, edge="rising")
    return osc.scenario(
        osc.event(
            "over",
            near,
            osc.lane_change(-1, 2, "rate", "sinusoidal", entityRef="Ego"),
            osc.speed(18, "cubic", "time", 3),
        ),
        osc.event("sway", osc.state("action", "over0", "endTransition", delay=0.5), offset, priority="override"),
        osc.event("gap", osc.time(8), osc.distance(timeGap=2), maximumExecutionCount=2),
        osc.event("path", osc.time(9), osc.trajectory((0, osc.lane(-3, 340)), (2, osc.lane(-1, 380)))),
        head=osc.parameters(v=15.0),
        car=osc.teleport(osc.lane(-1, 170, offset=0.2)) + osc.speed("$v"),
    )


def mutate(root, choose):
    """Changes the tree, and returns whether the change adds something that no reader can know."""
    parents = {child: parent for parent in root.iter() for child in parent}
    if not any(each.attrib for each in parents):
        return False
    element = choose(list(parents))
    attributed = choose([each for each in parents if each.attrib])
    name = choose(list(attributed.attrib))
    match choose(
        ["value"] * 5 + ["drop attribute", "drop", "double", "move", "rename", "new attribute", "new element"]
    ):
        case "value":
            attributed.set(name, choose(VALUES))
        case "drop attribute":
            del attributed.attrib[name]
        case "drop":
            parents[element].remove(element)
        case "double":
            parents[element].append(copy.deepcopy(element))
        case "move":
            choose(list(parents)).append(copy.deepcopy(element))
        case "rename":
            element.tag = choose(list(parents)).tag
        case "new attribute":
            element.set("unheard", "1")
            return element.tag != "FileHeader"
        case "new element":
            ElementTree.SubElement(element, "Unheard")
            return element.tag != "FileHeader"
    return False


def check_the_start(root, scenario):
    """Against the XML itself, where that gives both starts as plain numbers."""
    try:
        (ego, ego_speed), (car, _) = (
            (each.findall(".//LanePosition")[-1].attrib, each.findall(".//AbsoluteTargetSpeed")[-1].get("value"))
            for each in root.findall("Storyboard/Init/Actions/Private")
            if len(each) == 2
            and len(each.findall(".//LanePosition")) == len(each.findall(".//AbsoluteTargetSpeed")) == 1
        )
        ego_centre, centre = (each.attrib for each in root.iter("Center"))
        x = float(car["s"]) + float(centre["x"]) - float(ego["s"]) - float(ego_centre["x"])
        y = (
            3.5 * (int(car["laneId"]) - int(ego["laneId"]))
            + float(car.get("offset", 0))
            + float(centre["y"])
            - float(ego_centre["y"])
        )
        speed = min(float(ego_speed), float(root.find(".//Performance").get("maxSpeed")))
    except (ValueError, AttributeError, TypeError):
        return 0
    if (
        int(car["laneId"]) > 0
        or int(ego["laneId"]) > 0
        or "Car" not in scenario.actors
        or not scenario.actors["Car"].present
    ):
        return 0
    actor = scenario.actors["Car"]
    across = 3.5 * (actor.lane - scenario.ego.lane) + actor.offset - scenario.ego.offset
    assert (actor.x, across, scenario.ego.speed) == pytest.approx((x, y, speed), abs=1e-5)
    return 1


def test_a_mutated_file_is_translated_faithfully_or_refused_by_name(osc, simulate):
    path = rich_scenario(osc)
    road = path.with_name("road.xodr")
    originals = {file: ElementTree.parse(file) for file in (path, road)}
    counts = {"refused": 0, "run": 0, "checked": 0}
    simulate(path, 1, ["traffic"])  # so that loading the kernels is not timed
    for seed in range(ROUNDS):
        choose = random.Random(seed).choice
        trees = copy.deepcopy(originals)
        target = choose([path] * 4 + [road])
        changes = [mutate(trees[target].getroot(), choose) for _ in range(choose([1, 1, 2, 3]))]
        for file, tree in trees.items():
            tree.write(file, encoding="utf-8")
        began = time.process_time()
        if seed % 10 == 0:  # tracing is slow
            tracemalloc.start()
        try:
            scenario = load_scenario(path)
        except UserError as refusal:
            assert re.search(r"\.(xosc|xodr), line \d+: <\w+> ", str(refusal)), seed
            counts["refused"] += 1
            continue
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert peak < 100e6 and time.process_time() - began < 10, seed
        is_passed_over = any("never starts" in note for note in scenario.origin.notes)
        assert target == road or changes != [True] or is_passed_over, seed
        written = load_scenario(tomllib.loads(gazeway.convert(path).toml))
        assert written.model_dump(exclude={"origin"}) == scenario.model_dump(exclude={"origin"}), seed
        track = simulate(scenario, 1, ["traffic"], automation="passive", duration=12).traffic
        assert np.isfinite(track[["x", "y", "speed"]]).all(axis=None), seed
        counts["run"] += 1
        counts["checked"] += target == path and check_the_start(trees[path].getroot(), scenario)
    print(counts)
    assert min(counts.values()) > ROUNDS / 15
