"""Which actions are translated, which have no effect, and which are refused."""

from dataclasses import dataclass

from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import Number
from gazeway.scenarios.openscenario.motions import MOTIONS, OF_SPEED, Motion, Mover
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import position
from gazeway.scenarios.openscenario.stage import Staging
from gazeway.scenarios.openscenario.trajectories import follow_trajectory
from gazeway.scenarios.openscenario.triggers import step
from gazeway.scenarios.openscenario.variables import Variables

_WITHOUT_EFFECT = {
    "EnvironmentAction": "has no effect: weather, light and the road's grip are not modelled.",
    "AppearanceAction": "has no effect. Brake lights follow the braking, and nobody indicates.",
    "UserDefinedAction": "has no effect.",
    "SetMonitorAction": "has no effect.",
    **dict.fromkeys(("AssignRouteAction", "AcquirePositionAction", "RandomRouteAction"), "has no effect on one road."),
}
_OF_CONTROLLERS = (
    "ControllerAction",
    "ActivateControllerAction",
    "AssignControllerAction",
    "OverrideControllerValueAction",
)
_CHANGING_LANE = ("LaneChangeAction", "TeleportAction", "FollowTrajectoryAction", "LateralDistanceAction")


@dataclass
class Actions:
    stage: Staging
    variables: Variables

    def foresee(self, action: Node, actors: list[Entity]) -> None:
        """Tell the stage what other actions and conditions need to know of this one."""
        stage = self.stage
        if action.tag in _CHANGING_LANE:
            stage.changes_lane.update(actors)
        if action.tag == "FollowTrajectoryAction" and any(action.element.find_all("Timing")):
            stage.follows_path.update(actors)
        if action.tag == "ParameterAction":
            self.variables.declare_changed([action])
        if action.tag == "EntityAction":
            entity = stage.entities.one(action)
            if entity.is_ego:
                raise action.refusal("adds or deletes the ego, which must be there all along.")
            stage.comes_or_goes.add(entity)
            if (added := action.child("AddEntityAction", "DeleteEntityAction")).tag == "AddEntityAction":
                if entity in stage.start.places or entity in stage.added_at:
                    raise added.refusal("adds an entity a second time. Use a TeleportAction.")
                stage.added_at[entity] = position(added.child("Position"), stage)
                stage.check_heading(entity, stage.added_at[entity], added)

    def translate(
        self, action: Node, actors: list[Entity], since: Number, is_prompt: bool
    ) -> list[tuple[Entity | None, Motion]]:
        if action.tag in _WITHOUT_EFFECT:
            action.ignore(_WITHOUT_EFFECT[action.tag])
            return []
        if action.tag in ("VariableAction", "ParameterAction"):
            return [(None, Motion([self.variables.change(action)]))]
        if action.tag == "EntityAction":
            entity = self.stage.entities.one(action)
            do = "place" if action.only().tag == "AddEntityAction" else "remove"
            return [(None, Motion([step(do, actor=entity.name)]))] if entity.kind else []
        if action.tag not in (*MOTIONS, *_OF_CONTROLLERS, "FollowTrajectoryAction", "VisibilityAction"):
            raise action.unsupported()
        if not actors:
            raise action.refusal("has no actor. Name one in its ManeuverGroup's <Actors>.")
        return [(actor, self._private(action, Mover(self.stage, actor, since), is_prompt)) for actor in actors]

    def _private(self, action: Node, mover: Mover, is_prompt: bool) -> Motion:
        entity = mover.entity
        if action.tag in _OF_CONTROLLERS:
            _check_controller(action, entity)
            return Motion()
        if action.tag == "VisibilityAction":
            if not entity.is_ego and (entity.table or not (action.flag("graphics") and action.flag("sensors"))):
                raise action.refusal("is supported only in <Init>.")
            action.ignore("has no effect.")
            return Motion()
        if entity.is_ego and action.tag not in OF_SPEED:
            raise action.refusal("would move the ego, which only its driver does. Only its speed can be set.")
        self.stage.observe(entity, "present", action)
        if entity not in self.stage.start.places and entity not in self.stage.added_at:
            raise action.refusal("moves an entity that is never put on the road. Give it a TeleportAction in <Init>.")
        if action.tag == "FollowTrajectoryAction":
            return follow_trajectory(mover, action, is_prompt)
        return MOTIONS[action.tag](mover, action)


def _check_controller(action: Node, entity: Entity) -> None:
    overrides = [part for each in action.element.find_all("OverrideControllerValueAction") for part in each.children]
    if any(part.attributes.get("active") not in ("false", "0") for part in overrides):
        raise action.refusal("works a vehicle's pedals or wheel, which is not supported.")
    entity.has_controller |= any(action.element.find_all("AssignControllerAction"))
    switches = [
        value
        for each in action.element.find_all(*_OF_CONTROLLERS)
        for key, value in each.attributes.items()
        if key.lower().endswith(("lateral", "longitudinal"))
    ]
    if not entity.is_ego and entity.has_controller and any(value not in ("false", "0") for value in switches):
        raise action.refusal("hands another road user to a controller, whose behaviour the file does not describe.")
    action.ignore("has no effect. The simulated driver has the ego's controls." if entity.is_ego else "has no effect.")
