"""A <Storyboard> as triggers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from gazeway.core.errors import unknown
from gazeway.core.time import STEP
from gazeway.scenarios.fields import MAX_DURATION
from gazeway.scenarios.openscenario.actions import Actions
from gazeway.scenarios.openscenario.conditions import FIRST_STEP, Conditions, Test, stopping_time
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import Condition, Formula, all_of, any_of, compare, negated, observed
from gazeway.scenarios.openscenario.motions import Mover
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.parts import KINDS, STATES, StoryPart
from gazeway.scenarios.openscenario.stage import Staging
from gazeway.scenarios.openscenario.start import innermost
from gazeway.scenarios.openscenario.triggers import Step, assign, step
from gazeway.scenarios.openscenario.variables import Variables

Claim: TypeAlias = tuple[Entity, str]  # an entity, and its speed or its steering

MAX_PARTS = 2000
MAX_EVENTS = 200  # of one manoeuvre
_PRIORITIES = ("override", "overwrite", "parallel", "skip")
_CHANGEABLE = ("StoryboardElementStateCondition", "ByEntityCondition", "VariableCondition")


class Storyboard:
    """Each entity's speed and steering have a variable that holds the number of the action that last took them."""

    def __init__(self, node: Node, stage: Staging, variables: Variables) -> None:
        self.node = node
        self.stage = stage
        self.triggers = stage.triggers
        self.actions = Actions(stage, variables)
        self.conditions = Conditions(stage, variables, self._state_test)
        self._parts: list[StoryPart] = []
        self._numbers: dict[StoryPart, int] = {}  # of the actions, in the file's order
        self._claimants: dict[Claim, list[StoryPart]] = defaultdict(list)
        self._holders: dict[Claim, Formula] = {}
        self._overrides: dict[StoryPart, Formula] = {}  # how many overriding events each manoeuvre has started
        self._read_parts()
        self._find_live()
        self._translate_actions()
        for part in sorted(self._parts, key=lambda part: part.kind != "event"):
            if part.is_live:
                {"act": self._act, "event": self._event, "action": self._action}.get(part.kind, self._container)(part)

    def stop(self) -> float | None:
        """Add the trigger that ends a trial, and return the time by which the file stops in any case."""
        times = []
        others = []
        trigger = self.node.optional("StopTrigger")
        for group in trigger.children("ConditionGroup") if trigger else ():
            condition = self.conditions.of_group(group)
            if (time := stopping_time(group)) is None:
                others.append(condition)
            else:
                times.append(max(time, 2 * STEP))
        if trigger and any(others):
            self.triggers.add(self.triggers.names.new("stop", "_"), trigger, any_of(others), [step("end")])
        return self.node.within("its end, in seconds,", min(times), 0, MAX_DURATION) if times else None

    def _of(self, kind: str) -> Iterator[StoryPart]:
        return (part for part in self._parts if part.kind == kind)

    def _part(self, kind: str, node: Node, parent: StoryPart | None, name: str | None = None) -> StoryPart:
        node.within("the number of storyboard elements", len(self._parts), 0, MAX_PARTS)
        names = self.triggers.names
        own = node.text("name") if name is None else name
        key = names.new(own, "" if kind == "event" and name is None else "_") if kind in ("act", "event") else ""
        part = StoryPart(kind, node, own, parent, key, names.new(own, "_", "_ends"), names.new(own, "_", "_stops"))
        self._parts.append(part)
        if parent:
            parent.children.append(part)
        return part

    def _read_parts(self) -> None:
        init = self._part("event", self.node.child("Init"), None, "init")
        for actors, action in self.stage.start.later:
            self._part("action", action, init, "init").actors = actors
        for node in self.node.children("Story"):
            story = self._part("story", node.declaring(), None)
            for act_node in story.node.children("Act"):
                act = self._part("act", act_node, story)
                for group in act_node.children("ManeuverGroup"):
                    self._read_group(self._part("maneuverGroup", group, act), act)

    def _read_group(self, group: StoryPart, act: StoryPart) -> None:
        actors = self._actors(group.node.child("Actors"), act)
        for node in group.node.children("CatalogReference", "Maneuver"):
            maneuver = self._part("maneuver", self.stage.catalogues.entry(node, "Maneuver"), group)
            for event_node in maneuver.node.children("Event"):
                event = self._part("event", event_node, maneuver)
                event_node.within("the number of events", len(maneuver.children), 0, MAX_EVENTS)
                event_node.word("priority", _PRIORITIES)
                event.most_runs = _most_runs(event_node)
                event_node.child("Action")
                for action in event_node.children("Action"):
                    self._part("action", innermost(action.only()), event, action.text("name")).actors = actors
        events = list(group.below("event"))
        if _most_runs(group.node) > 1 and len(events) > 1:
            raise group.node.refusal("runs more than once, which is supported only if it holds one event.")
        for event in events:
            event.most_runs *= _most_runs(group.node)

    def _actors(self, node: Node, act: StoryPart) -> list[Entity]:
        actors = [one for each in node.children("EntityRef") for one in self.stage.entities.all_in(each)]
        if node.flag("selectTriggeringEntities"):
            groups = act.node.listed("StartTrigger", "ConditionGroup")
            holders = [
                one
                for group in groups
                for each in group.children("Condition")
                for one in each.children("ByEntityCondition")
            ]
            triggering = {entity for holder in holders for entity in self.conditions.triggering(holder)}
            if triggering and (len(triggering) > 1 or len(groups) > 1):
                raise node.refusal("selects its actors among several triggering entities. Name them instead.")
            actors += triggering
        return list(dict.fromkeys(actors))

    def _find_live(self) -> None:
        """Parameters can switch a part off. What it holds is then not translated, and cannot be refused."""
        changes_parameters = any(part.node.tag == "ParameterAction" for part in self._of("action"))
        changeable = (*_CHANGEABLE, "ParameterCondition") if changes_parameters else _CHANGEABLE
        for part in self._parts:
            part.is_live = part.parent is None or part.parent.is_live
            part.is_prompt = part.parent is None or part.parent.is_prompt
            trigger = part.node.optional("StartTrigger") if part.kind in ("act", "event") and part.is_live else None
            if trigger and trigger.element.children:
                is_known = [not any(each.find_all(*changeable)) for each in trigger.element.children]
                start = any_of(self._known_part(group, changeable) for group in trigger.children("ConditionGroup"))
                part.is_live = start is not False
                part.is_prompt &= start in (True, FIRST_STEP) and all(is_known)
                if not part.is_live:
                    part.node.ignore("never starts.")

    def _known_part(self, group: Node, changeable: Iterable[str]) -> Condition:
        """The group without its conditions on what only a trial can tell."""
        group.child("Condition")
        known = [each for each in group.children("Condition") if not any(each.element.find_all(*changeable))]
        return all_of(self.conditions.of_condition(each) for each in known)

    def _translate_actions(self) -> None:
        live = [part for part in self._of("action") if part.is_live]
        for action in live:
            self.actions.foresee(action.node, action.actors)
        for action in live:
            since = observed(f"{_parent(action).key}.since")
            action.motions = self.actions.translate(action.node, action.actors, since, action.is_prompt)
            self._numbers[action] = len(self._numbers) + 1
            for claim in _claims([action]):
                self._claimants[claim].append(action)
                if claim not in self._holders:
                    self._holders[claim] = self.triggers.variable(f"{claim[0].name}_{claim[1]}_action")
        for part in self._parts:
            act = part.above("act")
            stop = act.node.optional("StopTrigger") if act else None
            part.can_be_stopped = bool(stop and stop.element.children)
            if part.kind in ("event", "action"):
                event = part if part.kind == "event" else _parent(part)
                is_replaced = part.kind == "action" and any(len(self._claimants[each]) > 1 for each in _claims([part]))
                is_stoppable = part.can_be_stopped or is_replaced or bool(_overriders(event))
                part.can_be_stopped = is_stoppable and any(map(_takes_time, part.below("action")))

    def _state_test(self, node: Node) -> Test:
        kind = node.word("storyboardElementType", KINDS)
        path = node.text("storyboardElementRef").split("::")
        named = [part for part in self._of(kind) if part.path[0] != "init" or part.above("story")]
        found = [part for part in named if part.name == "::".join(path) or _is_within(path, part.path)]
        if not found:
            raise node.refusal(str(unknown(kind, "::".join(path), [part.name for part in named])))
        if len(found) > 1:
            raise node.refusal(f"could mean {len(found)} elements. Write the name as {'::'.join(found[0].path)}.")
        return found[0].test(node.word("state", STATES))

    def _start_condition(self, part: StoryPart, act: str | None = None) -> Condition:
        trigger = part.node.optional("StartTrigger")
        start = self.conditions.of_trigger(trigger, act) if trigger and trigger.element.children else True
        if trigger and not trigger.element.children:
            trigger.note("is empty, and is taken to hold at once, as in esmini.")
        if start is False:
            part.node.note("never starts.")
        return all_of([start, negated(part.act_is_stopped)])

    def _act(self, act: StoryPart) -> None:
        self.triggers.add(act.key, act.node, self._start_condition(act))
        if stop := act.node.optional("StopTrigger"):
            when = self.conditions.of_trigger(stop)
            self.triggers.add(act.stops, stop, when, self._interrupt(act, ()))
        self._container(act)

    def _container(self, part: StoryPart) -> None:
        is_open = all_of([compare(part.starts, ">", 0), negated(part.act_is_stopped)])
        self.triggers.add(part.ends, part.node, all_of([is_open, *(each.is_complete for each in part.children)]))
        if part.can_be_stopped and part.kind != "act":
            self.triggers.add(part.stops, part.node, all_of([part.act_is_stopped, compare(part.endings, "==", 0)]))

    def _event(self, event: StoryPart) -> None:
        act = event.above("act")
        act_key = act.key if act and not act.is_prompt else None
        when = [f"{act_key}.count" if act_key else True, self._start_condition(event, act_key)]
        steps: list[Step] = []
        if event.most_runs > 1:
            when += [
                compare(event.starts, "<", event.most_runs),
                negated(event.is_running),
                compare(event.stoppings, "==", 0),
            ]
        if event.parent and event.node.text("priority") == "skip":
            when += [negated(other.is_running) for other in event.parent.children if other is not event]
        if event.parent and _is_overriding(event):
            others = [other for other in event.parent.children if other is not event]
            lasting = {claim for other in others for claim in _claims(filter(_takes_time, other.children))}
            steps += self._interrupt(event.parent, set(self._holders) - lasting | set(_claims(event.children)))
            steps.append(assign(self._overrides_in(event.parent), self._overrides_in(event.parent) + 1))
        is_overridden = self._watch_overrides(event, steps)
        for action in event.children:
            steps += [assign(self._holders[claim], self._numbers[action]) for claim in _claims([action])]
            steps += [each for _, motion in action.motions for each in motion.steps]
        repeats = event.most_runs > 1
        self.triggers.add(event.key, event.node, all_of(when), steps if all(when) else [], every_step=repeats)
        is_cut_short = event.can_be_stopped and any_of([event.act_is_stopped, is_overridden])
        is_over = [negated(action.is_running) for action in event.children]
        self._finish(event, all_of([*is_over, negated(is_cut_short)]), is_cut_short, repeats)

    def _overrides_in(self, maneuver: StoryPart) -> Formula:
        if maneuver not in self._overrides:
            self._overrides[maneuver] = self.triggers.variable(f"{maneuver.name}_overrides")
        return self._overrides[maneuver]

    def _watch_overrides(self, event: StoryPart, steps: list[Step]) -> Condition:
        """Whether another event has overridden this one since its `steps` ran."""
        if not event.parent or not _overriders(event):
            return False
        before = self.triggers.variable(f"{event.name}_overrides")
        steps.append(assign(before, self._overrides_in(event.parent)))
        cut = (f"({each.stops}.since <= {event.key}.since)" for each in event.children if each.can_be_stopped)
        return all_of([compare(self._overrides_in(event.parent), ">", before), any_of(cut)])

    def _interrupt(self, part: StoryPart, spared: Iterable[Claim]) -> list[Step]:
        """Stop those actions of `part` that are under way, except on the `spared` claims."""
        actions = [each for each in part.below("action") if each.is_live]
        spared = set(spared)
        steps = []
        for claim in _claims(filter(_takes_time, actions)):
            if claim not in spared:
                holder = self._holders[claim]
                is_ours = all_of(
                    [
                        compare(holder, ">=", self._numbers[actions[0]]),
                        compare(holder, "<=", self._numbers[actions[-1]]),
                    ]
                )
                steps += [Mover(self.stage, claim[0], 0).held(claim[1], is_ours, part.node), assign(holder, 0, is_ours)]
        return steps

    def _action(self, action: StoryPart) -> None:
        repeats = _parent(action).most_runs > 1
        holds = not action.can_be_stopped or all_of(
            compare(self._holders[claim], "==", self._numbers[action]) for claim in _claims([action])
        )
        self._finish(action, all_of([holds, *(motion.done for _, motion in action.motions)]), negated(holds), repeats)
        for phase in (each for _, motion in action.motions for each in motion.phases):
            name = self.triggers.names.new(action.name, "_", "_goes_on")
            when = all_of([action.is_running, holds, phase.when])
            self.triggers.add(
                name,
                action.node,
                when,
                phase.steps,
                every_step=phase.every_step,
                repeat=repeats and not phase.every_step,
            )

    def _finish(self, part: StoryPart, ends: Condition, stops: Condition, repeats: bool) -> None:
        self.triggers.add(part.ends, part.node, all_of([part.is_running, ends]), every_step=repeats)
        if part.can_be_stopped:
            self.triggers.add(part.stops, part.node, all_of([part.is_running, stops]), every_step=repeats)


def _parent(part: StoryPart) -> StoryPart:
    assert part.parent is not None
    return part.parent


def _most_runs(node: Node) -> int:
    return node.within("maximumExecutionCount", node.whole("maximumExecutionCount", 1), 1, 2**32)


def _claims(actions: Iterable[StoryPart]) -> list[Claim]:
    claims = (
        (entity, control)
        for each in actions
        for entity, motion in each.motions
        if entity
        for control in motion.controls
    )
    return list(dict.fromkeys(claims))


def _takes_time(action: StoryPart) -> bool:
    return any(motion.done is not True for _, motion in action.motions)


def _is_overriding(event: StoryPart) -> bool:
    return event.is_live and event.node.text("priority") in ("override", "overwrite")


def _overriders(event: StoryPart) -> list[StoryPart]:
    return [
        other
        for other in (event.parent.children if event.parent else ())
        if other is not event and _is_overriding(other)
    ]


def _is_within(names: list[str], path: list[str]) -> bool:
    """Whether `names` end as `path` does, and the others are among its earlier ones, in order."""
    earlier = iter(path[:-1])
    return names[-1] == path[-1] and all(name in earlier for name in names[:-1])
