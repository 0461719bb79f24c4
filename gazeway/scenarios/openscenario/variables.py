"""The file's variables, and the parameters that its actions change as versions before 1.2 did."""

from collections.abc import Iterable
from dataclasses import dataclass

from gazeway.core.errors import unknown
from gazeway.scenarios.openscenario import values
from gazeway.scenarios.openscenario.formulas import Condition, Formula, Number, compare
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.triggers import Step, Triggers, assign
from gazeway.scenarios.openscenario.values import Scalar


@dataclass
class Stored:
    formula: Formula
    declared: str  # its type
    first: Scalar


class Variables:
    def __init__(self, scenario: Node, triggers: Triggers) -> None:
        self._triggers = triggers
        self._words: dict[str, int] = {}  # a text is stored as its place here
        self._variables: dict[str, Stored] = {}
        self._parameters: dict[str, Stored] = {}
        for node in scenario.listed("VariableDeclarations", "VariableDeclaration"):
            declared = node.word("variableType", values.TYPES)
            self._variables[node.text("name")] = self._store(node.text("name"), declared, _typed(node, declared))

    def declare_changed(self, actions: Iterable[Node]) -> None:
        """The parameters of these <ParameterAction>s."""
        for action in actions:
            name, first = _parameter(action)
            declared = "boolean" if isinstance(first, bool) else "string" if isinstance(first, str) else "double"
            action.note("reaches conditions only. Elsewhere the parameter keeps its first value.")
            if name not in self._parameters:
                self._parameters[name] = self._store(name, declared, first)

    def _store(self, name: str, declared: str, first: Scalar) -> Stored:
        return Stored(self._triggers.variable(name, self._number(first), orders=True), declared, first)

    def _number(self, value: Scalar) -> float:
        return self._words.setdefault(value, len(self._words)) if isinstance(value, str) else float(value)

    def _find(self, node: Node) -> Stored | None:
        if node.tag.startswith("Parameter"):
            return self._parameters.get(_parameter(node)[0])
        name = node.text("variableRef")
        if name not in self._variables:
            raise node.refusal(str(unknown("variable", name, self._variables)))
        return self._variables[name]

    def change(self, action: Node) -> Step:
        stored = self._find(action)
        assert stored is not None
        change = action.child("SetAction", "ModifyAction")
        value: Number
        if change.tag == "SetAction":
            value = self._number(_typed(change, stored.declared))
        elif isinstance(stored.first, bool | str):
            raise change.refusal(f"does arithmetic on a {stored.declared}.")
        else:
            rule = change.child("Rule").child("AddValue", "MultiplyByValue")
            amount = self._number(_typed(rule, stored.declared))
            value = stored.formula + amount if rule.tag == "AddValue" else stored.formula * amount
        return assign(stored.formula, value)

    def condition(self, node: Node) -> tuple[Condition, bool]:
        """A <VariableCondition> or a <ParameterCondition>, and its truth before the start."""
        stored = self._find(node)
        first = node.obeyed_by(stored.first if stored else _parameter(node)[1])
        if stored is None:
            return first, first
        if isinstance(stored.first, str) and node.comparison() not in ("==", "!="):
            raise node.refusal("can only test a string for equality.")
        other = _typed(node, stored.declared if isinstance(stored.first, bool | str) else "double")
        return compare(stored.formula, node.comparison(), self._number(other)), first


def _typed(node: Node, declared: str) -> Scalar:
    return node.read("value", lambda value: values.as_type(value, declared))


def _parameter(node: Node) -> tuple[str, Scalar]:
    node.skip("parameterRef")
    name = node.element.attributes.get("parameterRef", "").removeprefix("$")
    if name not in node.parameters:
        raise node.refusal(str(unknown("parameter", name, node.parameters)))
    return name, node.parameters[name]
