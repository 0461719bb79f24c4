"""Elements with their parameters in scope. A reading records what it has read, and refuses whatever is left over."""

import math
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from gazeway.core.errors import UserError, unknown
from gazeway.scenarios.openscenario import values
from gazeway.scenarios.openscenario.values import Scalar
from gazeway.scenarios.openscenario.xml_files import Element, read_xml

Read = TypeVar("Read")

MAX_VISITS = 200_000  # of elements, since many references can name one entry of a catalogue
MAX_PARAMETERS = 1000  # in one list
_WITHOUT_BEARING = ("name", "mass", "role", "z", "dz", "p", "r")  # attributes that a flat road has no use for


class BrokenConstraint(UserError):
    """A parameter's value that the file itself rules out."""


@dataclass
class FileReading:
    files: dict[Path, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)  # what has no effect, or differs
    roots: dict[Element, None] = field(default_factory=dict)  # all that lies in them must be read
    visits: int = 0
    attributes_read: dict[Element, set[str]] = field(default_factory=dict)
    ignored: set[Element] = field(default_factory=set)

    def open(self, path: Path, tag: str) -> "Node":
        self.files[path] = None
        root = Node(read_xml(path), ChainMap(), self)
        if root.tag != tag:
            raise root.refusal(f"stands where <{tag}> is expected.")
        return root

    def check_all_read(self) -> None:
        for root in self.roots:
            self.check_read(root)

    def check_read(self, element: Element) -> None:
        if element in self.ignored:
            return
        if element not in self.attributes_read:
            raise UserError(f"{element.where} is not supported here, or is one too many.")
        for name in element.attributes.keys() - self.attributes_read[element] - set(_WITHOUT_BEARING):
            raise UserError(f"{element.where} has the attribute {name}, which is not supported here.")
        for child in element.children:
            self.check_read(child)


@dataclass(eq=False)
class Node:
    element: Element
    parameters: ChainMap[str, Scalar]
    reading: FileReading

    def __post_init__(self) -> None:
        self.reading.attributes_read.setdefault(self.element, set())
        self.reading.visits += 1
        if self.reading.visits > MAX_VISITS:
            raise self.refusal(f"is past the limit of {MAX_VISITS:,} elements, counting those of catalogues.")

    @property
    def tag(self) -> str:
        return self.element.tag

    def refusal(self, reason: str) -> UserError:
        return UserError(f"{self.element.where} {reason}")

    def unsupported(self) -> UserError:
        return self.refusal("is not supported. docs/openscenario.md lists what is.")

    def note(self, text: str) -> None:
        self.reading.notes[f"{self.element.file.name}, line {self.element.line}: <{self.tag}> {text}"] = None

    def ignore(self, note: str = "") -> None:
        """Pass over all that it holds."""
        self.reading.ignored.add(self.element)
        if note:
            self.note(note)

    def ignore_children(self, *tags: str, note: str = "") -> None:
        for child in self.children(*tags):
            child.ignore(note)

    def children(self, *tags: str) -> list["Node"]:
        return [replace(self, element=each) for each in self.element.children if each.tag in tags]

    def optional(self, *tags: str) -> "Node | None":
        return next((replace(self, element=each) for each in self.element.children if each.tag in tags), None)

    def child(self, *tags: str) -> "Node":
        found = self.optional(*tags)
        if found is None:
            held = ", ".join(f"<{each.tag}> (line {each.line})" for each in self.element.children[:5]) or "nothing"
            raise self.refusal(f"needs {' or '.join(f'<{tag}>' for tag in tags)}, and holds {held}.")
        return found

    def listed(self, container: str, tag: str) -> list["Node"]:
        """The members of a list that may be left out."""
        found = self.optional(container)
        return found.children(tag) if found else []

    def only(self) -> "Node":
        """The one child of an element that is a choice."""
        if len(self.element.children) != 1:
            raise self.refusal(f"must hold one element, and holds {len(self.element.children)}.")
        return replace(self, element=self.element.children[0])

    def has(self, name: str) -> bool:
        return name in self.element.attributes

    def skip(self, *names: str) -> None:
        """Attributes that change nothing."""
        self.reading.attributes_read[self.element].update(names)

    def read(self, name: str, convert: Callable[[Scalar], Read], default: Read | None = None) -> Read:
        self.skip(name)
        if not self.has(name):
            if default is None:
                raise self.refusal(f"needs the attribute {name}.")
            return default
        text = self.element.attributes[name]
        try:
            return convert(values.resolve(text, self.parameters))
        except UserError as error:
            raise self.refusal(f'{name}="{text:.100}": {error}') from None

    def value(self, name: str) -> Scalar:
        return self.read(name, lambda value: value)

    def text(self, name: str, default: str | None = None) -> str:
        return self.read(name, values.as_text, default)

    def flag(self, name: str, default: bool | None = None) -> bool:
        return self.read(name, values.as_flag, default)

    def whole(self, name: str, default: int | None = None) -> int:
        return self.read(name, values.as_whole, default)

    def number(self, name: str, default: float | None = None, low: float = -math.inf, high: float = math.inf) -> float:
        return self.within(name, self.read(name, values.as_number, default), low, high)

    def limit(self, name: str) -> float:
        """An upper bound, which may be left out or infinite."""
        return math.inf if self.text(name, "INF").strip().upper() == "INF" else self.number(name, low=0)

    def word(self, name: str, known: Collection[str], default: str | None = None) -> str:
        word = self.text(name, default)
        if word not in known:
            raise self.refusal(f"has {name}={word!r:.60}. Supported: {', '.join(known)}.")
        return word

    def comparison(self) -> str:
        return values.RULES[self.word("rule", values.RULES)]

    def obeyed_by(self, value: Scalar) -> bool:
        """Whether `value` meets this element's `rule` and `value`."""
        comparison = self.comparison()
        return self.read("value", lambda other: values.obeys(value, comparison, other))

    def path(self, name: str) -> Path:
        """A file or folder, from the folder of the element's own file."""
        text = self.text(name).replace("\\", "/")
        if text.startswith("//") or "://" in text or len(text) > 1000 or max(map(len, text.split("/"))) > 200:
            raise self.refusal(f"has {name}={text!r:.60}. Give the path of a local file.")
        return self.element.file.parent / text

    def within(self, what: str, value: Any, low: float, high: float) -> Any:
        """`value`, unless it is a number outside these limits."""
        if isinstance(value, int | float) and not low <= value <= high:
            raise self.refusal(f"gives {what} as {value:g}. It can be from {low:g} to {high:g}.")
        return value

    def declaring(self, assigned: Mapping[str, Any] | None = None) -> "Node":
        """The same element with its own parameters in scope. `assigned` values replace the declared ones."""
        node = replace(self, parameters=self.parameters.new_child())
        own = node.parameters.maps[0]
        declarations = node.listed("ParameterDeclarations", "ParameterDeclaration")
        self.within("the number of parameters", len(declarations), 0, MAX_PARAMETERS)
        for declaration in declarations:
            name = declaration.declared_name
            if name in own:
                raise declaration.refusal(f"declares {name} a second time.")
            own[name] = declaration._declared_value((assigned or {}).get(name))
        for name in (assigned or {}).keys() - own.keys():
            raise self.refusal(f"is given a value that it does not declare. {unknown('parameter', name, own)}")
        for declaration in declarations:
            declaration._check_constraints(own[declaration.declared_name])
        return node

    @property
    def declared_name(self) -> str:
        return self.element.attributes.get("name", "").removeprefix("$")

    def _declared_value(self, assigned: Any) -> Scalar:
        declared = self.word("parameterType", values.TYPES)
        if assigned is None:
            return self.read("value", lambda value: values.as_type(value, declared))
        self.skip("value")
        try:
            if not isinstance(assigned, int | float | str):
                raise UserError("Give a number, a word, true or false.")
            value = values.resolve(assigned, self.parameters) if isinstance(assigned, str) else assigned
            return values.as_type(value, declared)
        except (UserError, OverflowError) as error:
            raise self.refusal(f"{self.declared_name} cannot be {assigned!r:.60}: {error}") from None

    def _check_constraints(self, value: Scalar) -> None:
        groups = [group.children("ValueConstraint") for group in self.children("ConstraintGroup")]
        verdicts = [[each.obeyed_by(value) for each in group] for group in groups]
        if groups and not any(map(all, verdicts)):
            allowed = ", or ".join(
                " and ".join(f"{each.comparison()} {each.text('value')}" for each in group) for group in groups
            )
            raise BrokenConstraint(
                f"{self.element.where} {self.declared_name} is {values.as_text(value)}. The file allows {allowed}."
            )
