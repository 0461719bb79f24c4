"""Untrusted XML, read with the line of each element. It may declare no entities, and its size is limited."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from gazeway.core.errors import UserError

MAX_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_ELEMENTS = 200_000
_DECLARATION = r"\s*<\?xml\s[^>]*\?>"
_LEGACY_ENCODINGS = r"iso8859-\d+|cp\d+|shift_jis|euc_jp|euc_kr|gb\w+|big5|koi8-\w|mac-\w+"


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


def _decoded(content: bytes, path: Path) -> str:
    """Editors change a file's encoding and leave its declaration, so the bytes decide wherever they can."""
    encoding = json.detect_encoding(content)  # by its byte-order mark or its zero bytes, and otherwise UTF-8
    declared = re.match(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""", content[:1000])
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
    with suppress(LookupError, UnicodeDecodeError):
        if declared and re.fullmatch(_LEGACY_ENCODINGS, legacy := codecs.lookup(declared[1].decode()).name):
            return content.decode(legacy)
    raise UserError(
        f"{path}, line {line}: This is not text in UTF-8, or in an encoding that it names. Save it as UTF-8."
    )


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
    text = _decoded(content, path)
    if declaration := re.match(_DECLARATION, text):  # it has been used, and may stand after blank lines
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise UserError(f"{path}, line {parser.CurrentLineNumber}: This is not XML ({error}).") from None
    return open_elements[0].children[0]
