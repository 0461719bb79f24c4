"""The catalogues that a scenario names, and references into them."""

from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from gazeway.core.errors import unknown
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.xml_files import MAX_BYTES, Element, read_xml

MAX_FILES = 500
_KINDS = ("Vehicle", "Controller", "Pedestrian", "MiscObject", "Environment", "Maneuver", "Trajectory", "Route")


class Catalogues:
    def __init__(self, scenario: Node) -> None:
        locations = scenario.optional("CatalogLocations")
        kinds = locations.children(*(f"{kind}Catalog" for kind in _KINDS)) if locations else []
        self._directories = [each.child("Directory") for each in kinds]
        self._found: dict[str, list[Element]] = {}
        scenario.reading.files.update(dict.fromkeys(self._files))

    @cached_property
    def _files(self) -> list[Path]:
        files: dict[Path, None] = {}
        for directory in self._directories:
            files |= dict.fromkeys(sorted(islice(directory.path("path").glob("*.xosc"), MAX_FILES + 1)))
            if len(files) > MAX_FILES or sum(each.stat().st_size for each in files if each.is_file()) > MAX_BYTES:
                raise directory.refusal(f"is past the limit of {MAX_FILES} catalogues, of {MAX_BYTES // 10**6} MB.")
        return list(files)

    def entry(self, node: Node, *tags: str) -> Node:
        """An element with its parameters in scope, or the entry that it refers to. That must have one of `tags`."""
        if node.tag != "CatalogReference":
            return node.declaring()
        catalogue = node.text("catalogName")
        name = node.text("entryName")
        if catalogue not in self._found:
            self._found[catalogue] = self._entries(node, catalogue)
        entries = {each.attributes.get("name", ""): each for each in self._found[catalogue] if each.tag in tags}
        if name not in entries:
            raise node.refusal(f"finds nothing in {catalogue}. {unknown(' or '.join(tags), name, entries)}")
        assigned = {
            each.element.attributes.get("parameterRef", "").removeprefix("$"): each
            for each in node.listed("ParameterAssignments", "ParameterAssignment")
        }
        for each in assigned.values():
            each.skip("parameterRef")
        node.reading.roots[entries[name]] = None
        return replace(node, element=entries[name]).declaring(
            {key: each.value("value") for key, each in assigned.items()}
        )

    def _entries(self, reference: Node, name: str) -> list[Element]:
        """A catalogue goes by its own name or its file's. Files of that name are tried first, to read no others."""
        for files in ([each for each in self._files if each.stem == name], self._files):
            catalogues = [child for each in files for child in read_xml(each).children if child.tag == "Catalog"]
            if found := [each for each in catalogues if name in (each.attributes.get("name"), each.file.stem)]:
                return [entry for catalogue in found for entry in catalogue.children]
        folders = ", ".join(dict.fromkeys(str(each.path("path")) for each in self._directories)) or "none are named"
        raise reference.refusal(f"names the catalogue {name!r:.60}, which is not in the catalogue folders: {folders}.")
