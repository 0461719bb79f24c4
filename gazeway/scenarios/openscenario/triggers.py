"""The triggers and variables of a translation: their names, their order, and which of them are needed."""

import keyword
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from gazeway.scenarios.compiler import RESERVED_NAMES
from gazeway.scenarios.fields import MAX_EXPRESSION
from gazeway.scenarios.openscenario.formulas import Condition, Formula, Number, observed, written
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.schema import MAX_NAMED
from gazeway.sim.events import EVENTS

Step: TypeAlias = dict[str, Any]  # an action of the scenario language

LONGEST_NAME = 40
MAX_DRAFTS = 10 * MAX_NAMED


class Names:
    """Makes names of the scenario language from a file's, each of them once."""

    def __init__(self) -> None:
        self._taken = {*RESERVED_NAMES, *EVENTS, *keyword.kwlist}
        self._uses: dict[str, int] = {}

    def new(self, wanted: str, prefix: str = "", suffix: str = "") -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")[:LONGEST_NAME]
        name = first = prefix + (stem if stem[:1].isalpha() else f"n{stem}") + suffix
        while name in self._taken:
            self._uses[first] = self._uses.get(first, 1) + 1
            name = f"{first}_{self._uses[first]}"
        self._taken.add(name)
        return name


def step(do: str, **keys: Any) -> Step:
    """A key that is None, or an `only_if` that is always true, is left out."""
    given = {key: value for key, value in keys.items() if value is not None and (key, value) != ("only_if", True)}
    return {"do": do} | {key: written(value) for key, value in given.items()}


def assign(variable: Formula, value: Number, only_if: Condition = True) -> Step:
    return step("set", variable=variable, value=value, only_if=only_if)


@dataclass
class TriggerDraft:
    node: Node
    when: Any
    steps: list[Step]
    options: dict[str, bool]


@dataclass
class Triggers:
    names: Names = field(default_factory=Names)
    variables: dict[str, Any] = field(default_factory=dict)
    _drafts: dict[str, TriggerDraft] = field(default_factory=dict)
    _ordering: set[str] = field(default_factory=set)

    def variable(self, wanted: str, value: float = 0, orders: bool = False) -> Formula:
        """One that stays out of `trials`. If it `orders`, the triggers that set it come before those that read it."""
        name = self.names.new(wanted, prefix="_")
        self.variables[name] = written(value)
        if orders:
            self._ordering.add(name)
        return observed(name)

    def add(self, name: str, node: Node, when: Condition, steps: Sequence[Step] = (), **options: bool) -> None:
        node.within("the number of triggers", len(self._drafts), 0, MAX_DRAFTS)
        node.within("the number of actions", len(steps), 0, MAX_NAMED)
        node.within("the length of its condition", len(str(when)), 0, 2 * MAX_EXPRESSION)
        self._drafts[name] = TriggerDraft(
            node, written(when), list(steps), {key: on for key, on in options.items() if on}
        )

    def tables(self, others: Iterable[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The variables and triggers that move something, or that those or the `others` depend on."""
        needed = self._needed(others)
        triggers: dict[str, Any] = {}
        for name in self._in_order([name for name in self._drafts if name in needed]):
            draft = self._drafts[name]
            draft.node.within("the number of triggers", len(triggers) + 1, 0, MAX_NAMED)
            draft.node.within("the length of its condition", len(str(draft.when)), 0, MAX_EXPRESSION)
            steps = [each for each in draft.steps if each["do"] != "set" or each["variable"] in needed]
            triggers[name] = {"when": draft.when, **draft.options} | ({"actions": steps} if steps else {})
        return {name: value for name, value in self.variables.items() if name in needed}, triggers

    def _needed(self, others: Iterable[Any]) -> set[str]:
        uses: dict[str, list[Any]] = {name: [draft.when] for name, draft in self._drafts.items()}
        waiting = _names_in(others)
        for name, draft in self._drafts.items():
            for each in draft.steps:
                if each["do"] == "set":
                    uses.setdefault(each["variable"], []).extend([name, *each.values()])
                else:
                    uses[name].extend(each.values())
                    waiting += [name] * (draft.when is not False)
        needed = set()
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                waiting += _names_in(uses.get(name, ()))
        return needed

    def _in_order(self, names: list[str]) -> list[str]:
        """As written, but each after those that it waits for, so that a chain of them takes no time."""
        sources = {name: [name] for name in names}
        for name in names:
            for each in self._drafts[name].steps:
                if each.get("variable") in self._ordering:
                    sources.setdefault(each["variable"], []).append(name)
        ordered = []
        seen = set()
        waiting = [(name, False) for name in reversed(names)]
        while waiting:
            name, is_ready = waiting.pop()
            if is_ready:
                ordered.append(name)
            elif name not in seen:
                seen.add(name)
                awaited = [source for used in _names_in([self._drafts[name].when]) for source in sources.get(used, ())]
                waiting += [(name, True), *((source, False) for source in reversed(awaited))]
        return ordered


def _names_in(values: Iterable[Any]) -> list[str]:
    return [name for value in values if isinstance(value, str) for name in re.findall(r"(?<![\w.])[^\W\d]\w*", value)]
