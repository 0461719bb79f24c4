"""The elements of a storyboard, from stories down to actions, and their states as conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gazeway.scenarios.openscenario.conditions import Test
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import Condition, Number, all_of, any_of, compare, negated, observed, text
from gazeway.scenarios.openscenario.motions import Motion
from gazeway.scenarios.openscenario.nodes import Node

KINDS = ("story", "act", "maneuverGroup", "maneuver", "event", "action")
STATES = ("standbyState", "runningState", "completeState", "startTransition", "endTransition", "stopTransition")


@dataclass(eq=False)
class StoryPart:
    """Its state follows from how often three triggers have fired: those that start it, end it and stop it early."""

    kind: str
    node: Node
    name: str  # in the file
    parent: "StoryPart | None"
    key: str  # of the trigger that starts an act or an event
    ends: str
    stops: str
    children: list["StoryPart"] = field(default_factory=list)
    is_live: bool = True  # its start is possible
    is_prompt: bool = True  # it starts at time 0
    can_be_stopped: bool = False
    most_runs: int = 1
    actors: list[Entity] = field(default_factory=list)
    motions: list[tuple[Entity | None, Motion]] = field(default_factory=list)  # of an action

    def below(self, kind: str) -> Iterator["StoryPart"]:
        """Those of this kind, itself included."""
        if self.kind == kind:
            yield self
        for child in self.children:
            yield from child.below(kind)

    def above(self, kind: str) -> "StoryPart | None":
        return self if self.kind == kind else self.parent.above(kind) if self.parent else None

    @property
    def path(self) -> list[str]:
        return [*(self.parent.path if self.parent else []), self.name]

    @property
    def starts(self) -> Number:
        starter = self.above("event") or self.above("act")
        if not self.is_live or starter is None:
            return float(self.is_live)
        return 1.0 if starter.kind == "act" and starter.is_prompt else observed(f"{starter.key}.count")

    @property
    def endings(self) -> Number:
        return observed(f"{self.ends}.count") if self.is_live else 0.0

    @property
    def stoppings(self) -> Number:
        return observed(f"{self.stops}.count") if self.is_live and self.can_be_stopped else 0.0

    @property
    def act_is_stopped(self) -> Condition:
        act = self.above("act")
        return f"{act.stops}.count" if act and act.can_be_stopped else False

    @property
    def is_running(self) -> Condition:
        return compare(self.starts, ">", self.endings + self.stoppings)

    @property
    def is_complete(self) -> Condition:
        """An action of an event that runs again is complete only until then."""
        if self.kind == "action" and (event := self.above("event")) and event.most_runs > 1:
            return any_of([all_of([compare(self.starts, ">", 0), negated(self.is_running)]), self.act_is_stopped])
        has_ended = compare(self.endings, ">=", self.most_runs)
        return any_of([has_ended, self.act_is_stopped, compare(self.stoppings, ">", 0)])

    def test(self, state: str) -> Test:
        if state == "completeState":
            return Test(self.is_complete, False)
        if state == "runningState":  # what takes no time still runs for a step
            return Test(any_of([self.is_running, _grows(self.starts)]), False)
        if state == "standbyState":
            act = self.above("act")
            is_due = act is None or act is self or compare(act.starts, ">", 0)
            return Test(all_of([is_due, negated(self.is_running), negated(self.is_complete)]))
        count = {"startTransition": self.starts, "endTransition": self.endings, "stopTransition": self.stoppings}[state]
        return Test(_grows(count), False, is_momentary=True)


def _grows(count: Number) -> Condition:
    return count != 0 and f"rises({text(count)}, 0)"
