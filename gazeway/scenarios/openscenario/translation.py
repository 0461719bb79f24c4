"""An OpenSCENARIO file as the content of a scenario file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gazeway.scenarios.fields import MAX_DURATION
from gazeway.scenarios.openscenario.catalogues import Catalogues
from gazeway.scenarios.openscenario.distributions import ScenarioSource
from gazeway.scenarios.openscenario.entities import Entities
from gazeway.scenarios.openscenario.formulas import all_of, any_of, written
from gazeway.scenarios.openscenario.network import RoadNetwork
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.stage import Staging
from gazeway.scenarios.openscenario.start import Start
from gazeway.scenarios.openscenario.storyboard import Storyboard
from gazeway.scenarios.openscenario.triggers import Triggers, step
from gazeway.scenarios.openscenario.variables import Variables
from gazeway.scenarios.schema import FORMAT_VERSION

SUFFIX = ".xosc"
EGO_SETTING = "ego.entity"
HAZARD_HORIZON = 8.0  # s to a collision, about as long as in the bundled hazards
HAZARD_AFTERMATH = 7.0  # s after that collision would have come
SPARE_TIME = 120.0  # s that a trial has after all that its file names, if that sets no time to stop
GAINING = 0.5  # m/s by which the ego must be faster than another, for their meeting to be part of the action
MOST_SCREENS = 10  # lane changers whose swerve can count as showing a hazard


class Translation(NamedTuple):
    content: dict[str, Any]
    settings: dict[str, Any]  # those that were not the file's own
    files: list[Path]  # all that were read


def is_openscenario(source: object) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() == SUFFIX


def translate(path: Path, settings: Mapping[str, Any]) -> Translation:
    """`settings` may name the file's parameters. A distribution must come to one combination of values."""
    source = ScenarioSource(path)
    assigned = {key: value for key, value in settings.items() if key in source.types}
    combinations = source.combinations(assigned)
    if source.distribution and len(combinations) > 1:
        varied = [
            name for name in combinations[0] if any(each.get(name) != combinations[0][name] for each in combinations)
        ]
        raise source.distribution.refusal(
            f"has {len(combinations):,} combinations. Run them with `gazeway sweep`, or --set {', '.join(varied)}."
        )
    scenario = source.scenario.declaring(combinations[0] | assigned)
    others = {key: value for key, value in settings.items() if key not in assigned and key != EGO_SETTING}
    content = _content(scenario, settings.get(EGO_SETTING), others.get("duration"))
    source.reading.check_all_read()
    origin = {"file": path.name, "parameters": dict(scenario.parameters), "notes": list(source.reading.notes)}
    head = {"format": FORMAT_VERSION, "name": path.stem}
    return Translation(head | content | {"origin": origin}, others, list(source.reading.files))


def _content(scenario: Node, ego: str | None, set_duration: object) -> dict[str, Any]:
    header = scenario.child("FileHeader")
    road_network = scenario.child("RoadNetwork")
    network = RoadNetwork(road_network.child("LogicFile"))
    road_network.ignore_children("SceneGraphFile", note="is a 3D model, which has no effect.")
    road_network.ignore_children("UsedArea")
    road_network.optional("TrafficSignals")  # an empty one
    scenario.ignore_children("MonitorDeclarations")
    triggers = Triggers()
    catalogues = Catalogues(scenario)
    entities = Entities(scenario.child("Entities"), catalogues, triggers.names, ego)
    node = scenario.child("Storyboard")
    start = Start(node.child("Init"), network, entities, catalogues, header.whole("revMinor"))
    stage = Staging(start, catalogues, triggers)
    ego_table = stage.ego_table()
    storyboard = Storyboard(node, stage, Variables(scenario, triggers))
    actors = stage.actor_tables()
    needed = _action_length(storyboard, ego_table["speed"], actors)
    duration = storyboard.stop() or _longest(storyboard, ego_table["speed"])
    seconds = set_duration if isinstance(set_duration, int | float) else duration
    needed = min(needed, seconds * max(ego_table["speed"], stage.aimed_speed))
    _add_road_end(stage, road_network.child("LogicFile"), needed)
    _add_hazards(stage, actors, node)
    variables, trigger_tables = triggers.tables(value for table in actors.values() for value in table.values())
    return {
        "description": header.element.attributes.get("description", "")[:1000],
        "duration": written(duration),
        "trigger_timing": "nearest",
        "variables": variables,
        "road": stage.road.table(road_network.child("LogicFile")),
        "ego": ego_table,
        "driver": {"haste_spread": 0},  # the file sets the speed, so all drivers aim for it
        "actors": actors,
        "triggers": trigger_tables,
    }


def _longest(storyboard: Storyboard, speed: float) -> float:
    conditions = storyboard.conditions
    storyboard.node.note(
        f"sets no time to stop. A trial ends at the latest {SPARE_TIME:g} s after the times, delays and places in the "
        "file, unless you set duration."
    )
    approach = storyboard.stage.farthest / speed if speed > 1 else 0.0
    return min(round(SPARE_TIME + max(conditions.latest, approach) + sum(conditions.delays.values())), MAX_DURATION)


def _action_length(storyboard: Storyboard, first_speed: float, actors: Mapping[str, Any]) -> float:
    """Metres that a passive ego drives past the story's times and places, what it gains on, and a hazard there."""
    stage = storyboard.stage
    speed = max(first_speed, stage.aimed_speed)
    latest = storyboard.conditions.latest + sum(storyboard.conditions.delays.values())
    lengths = [stage.farthest, speed * latest]
    for actor in actors.values():
        if actor.get("present", True) and speed - actor["speed"] > GAINING:
            lengths.append(speed * actor["x"] / (speed - actor["speed"]))
    return max(lengths) + speed * (HAZARD_HORIZON + HAZARD_AFTERMATH)


def _add_road_end(stage: Staging, node: Node, needed: float) -> None:
    """A trial ends where the road can no longer be represented, so the action must be over by then."""
    behind, what = stage.road.boundary(-1)
    if what and stage.rearmost < behind:
        raise node.refusal(f"has {what} between the ego and a position behind it, which cannot be represented.")
    ahead, what = stage.road.boundary(1)
    if what and stage.farthest > ahead:
        raise node.refusal(f"has {what} between the ego and a position ahead of it, which cannot be represented.")
    if what and needed > ahead:
        raise node.refusal(
            f"has {what} {ahead:.0f} m ahead of the ego, which cannot be represented, and the action takes about "
            f"{needed:.0f} m. Start earlier on the road, or set a shorter duration."
        )
    if what:
        node.note(f"has {what.partition(' (')[0]} {ahead:.0f} m ahead of the ego. A trial ends there at the latest.")
    when = f"ego.distance >= {written(ahead)}"
    stage.triggers.add(stage.triggers.names.new("road_ends", "_"), node, when, [step("end")])


def _add_hazards(stage: Staging, actors: Mapping[str, Any], node: Node) -> None:
    """A hazard begins when an actor is on a collision course and in view, or the one that hides it begins to swerve."""
    triggers = stage.triggers
    horizon = triggers.variable("hazard_horizon", HAZARD_HORIZON)
    swerving = [
        each.name for each in stage.entities.named.values() if each in stage.changes_lane and each.name in actors
    ]
    for name in actors:
        screens = [other for other in swerving if other != name][:MOST_SCREENS]
        unveiling = (f"({other}.changing_lane and {other}.x > 0 and {other}.x < {name}.x)" for other in screens)
        when = all_of(
            ["(not ego.in_hazard)", any_of([f"{name}.visible", *unveiling]), f"collides_within({name}, {horizon})"]
        )
        hazard = step("hazard", duration=horizon + HAZARD_AFTERMATH)
        triggers.add(triggers.names.new(name, "_", "_threatens"), node, when, [hazard])
