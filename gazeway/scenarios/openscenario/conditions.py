"""A <StartTrigger> or <StopTrigger> as a condition: its groups, edges and delays."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from gazeway.core.time import STEP
from gazeway.scenarios.expressions import MAX_DELAY
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.entity_conditions import ENTITY_CONDITIONS, Watcher
from gazeway.scenarios.openscenario.formulas import Condition, all_of, any_of, compare, observed, text
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.stage import Staging
from gazeway.scenarios.openscenario.variables import Variables
from gazeway.scenarios.openscenario.xml_files import Element

FIRST_STEP = "rises(true, false)"  # the rising edge of "time > 0", with which many files start
_EDGES = {"none": (), "rising": ("rises",), "falling": ("falls",), "risingOrFalling": ("rises", "falls")}


class Test(NamedTuple):
    now: Condition
    before: bool | None = None  # its truth before the start; without it, the first step shows no edge
    is_momentary: bool = False  # it is true for single steps, so it is its own rising edge


@dataclass
class Conditions:
    stage: Staging
    variables: Variables
    state_test: Callable[[Node], Test]  # of a <StoryboardElementStateCondition>
    latest: float = 0.0  # s, of the times that the file names
    delays: dict[Element, float] = field(default_factory=dict)  # s, by condition

    def of_trigger(self, trigger: Node, act: str | None = None) -> Condition:
        """`act` names our trigger that starts the act in which this one is watched, if that does not start at once."""
        return any_of(self.of_group(group, act) for group in trigger.children("ConditionGroup"))

    def of_group(self, group: Node, act: str | None = None) -> Condition:
        group.child("Condition")
        return all_of(self.of_condition(each, act) for each in group.children("Condition"))

    def triggering(self, holder: Node) -> list[Entity]:
        """Those of a <ByEntityCondition>."""
        listed = holder.child("TriggeringEntities")
        listed.child("EntityRef")
        return [one for each in listed.children("EntityRef") for one in self.stage.entities.all_in(each)]

    def of_condition(self, node: Node, act: str | None = None) -> Condition:
        holder = node.child("ByEntityCondition", "ByValueCondition")
        test = self._by_entity(holder) if holder.tag == "ByEntityCondition" else self._by_value(holder.only())
        edges = _EDGES[node.word("conditionEdge", _EDGES)]
        condition = test.now
        if edges and isinstance(condition, bool) and test.before in (None, condition):
            if condition:
                node.note("waits for an edge of something that is true from the start, so it never holds.")
            condition = False
        elif edges and not (test.is_momentary and edges == ("rises",)):
            arguments = text(condition) + ("" if test.before is None else f", {text(test.before)}")
            condition = any_of(f"{edge}({arguments})" for edge in edges)
            if act and not holder.optional("StoryboardElementStateCondition"):
                condition = all_of([condition, f"({act}.since > {STEP})"])  # the first look at it sees no edge
        delay = node.number("delay", low=0, high=MAX_DELAY)
        self.delays[node.element] = delay
        if delay < STEP / 2 or condition is False:
            return condition
        return f"delayed({text(all_of([f'{act}.count' if act else True, condition]))}, {text(delay)})"

    def _by_entity(self, holder: Node) -> Test:
        node = holder.child("EntityCondition").only()
        if node.tag not in ENTITY_CONDITIONS:
            raise node.unsupported()
        rule = holder.child("TriggeringEntities").word("triggeringEntitiesRule", ("any", "all"))
        if not (entities := self.triggering(holder)):
            raise holder.refusal("has no triggering entity.")
        tests = (
            all_of([self.stage.is_present(entity), ENTITY_CONDITIONS[node.tag](Watcher(self.stage, entity), node)])
            for entity in entities
        )
        return Test(any_of(tests) if rule == "any" else all_of(tests))

    def _by_value(self, node: Node) -> Test:
        if node.tag == "SimulationTimeCondition":
            return self._time(node)
        if node.tag in ("ParameterCondition", "VariableCondition"):
            return Test(*self.variables.condition(node))
        if node.tag == "StoryboardElementStateCondition":
            return self.state_test(node)
        raise node.unsupported()

    def _time(self, node: Node) -> Test:
        """Time is read half a step ahead, so the first step already lies after 0."""
        comparison = node.comparison()
        seconds = node.number("value")
        self.latest = max(self.latest, seconds)
        has_come = True if seconds <= 0 else compare(observed("time"), ">=", seconds)
        if comparison in ("==", "!="):
            moment = seconds >= 0 and f"rises({text(has_come)}, false)"
            return Test(moment, False, True) if comparison == "==" else Test(f"(not {text(moment)})", True)
        if comparison in (">", ">="):
            return Test(has_come, node.obeyed_by(0.0))
        return Test(seconds > 0 and compare(observed("time"), "<", seconds), node.obeyed_by(0.0))


def stopping_time(group: Node) -> float | None:
    """The time at which a <ConditionGroup> comes true, if it waits for nothing else."""
    conditions = group.children("Condition")
    clocks = conditions[0].listed("ByValueCondition", "SimulationTimeCondition") if len(conditions) == 1 else []
    if len(clocks) != 1 or conditions[0].text("conditionEdge") == "falling":
        return None
    if clocks[0].comparison() not in (">", ">=", "==") or clocks[0].number("value") <= 0:
        return None
    return clocks[0].number("value") + conditions[0].number("delay")
