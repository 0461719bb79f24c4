"""Untrusted XML, read with the line of each element. It may declare no entities, and its size is limited."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from gazeway.core.errors import UserError

MAX_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_ELEMENTS = 200_000


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    file: Path
    line: int
    children: list["Element"] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}: <{self.tag}>"

    def find_all(self, *tags: str) -> Iterator["Element"]:
        """At any depth, and itself too."""
        if self.tag in tags:
            yield self
        for child in self.children:
            yield from child.find_all(*tags)


def read_xml(path: Path) -> Element:
    """The root element. It is shared with other readers of the same content, so nothing may change it."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    with path.open("rb") as file:
        content = file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB, the limit for an XML file.")
    return _parse(content, path)


@lru_cache(maxsize=16)  # a sweep reads the same files for each cell
def _parse(content: bytes, path: Path) -> Element:
    parser = expat.ParserCreate(namespace_separator=" ")
    open_elements = [Element("", {}, path, 0)]
    count = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        own = {key: value for key, value in attributes.items() if " " not in key}  # not xsi:schemaLocation
        element = Element(name.rpartition(" ")[2], own, path, parser.CurrentLineNumber)
        if len(open_elements) > MAX_DEPTH or count > MAX_ELEMENTS:
            raise UserError(f"{element.where} is past the limit of {MAX_ELEMENTS:,} elements, nested {MAX_DEPTH} deep.")
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_entities(*_: object) -> NoReturn:
        raise UserError(f"{path}, line {parser.CurrentLineNumber}: <!DOCTYPE> could declare entities. Remove it.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: open_elements.pop()
    parser.StartDoctypeDeclHandler = refuse_entities
    try:
        parser.Parse(content, True)
    except UserError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two are from an unknown encoding
        raise UserError(f"{path}, line {parser.CurrentLineNumber}: This is not XML ({error}).") from None
    return open_elements[0].children[0]
