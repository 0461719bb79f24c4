import re
import runpy
from functools import reduce
from importlib import import_module
from operator import getitem
from pathlib import Path

import pytest
from importlinter.cli import lint_imports

from gazeway.agents.state import Belief, Driver
from gazeway.sim.cars import Car
from gazeway.sim.events import EVENTS, Clock

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def test_a_folder_imports_only_from_those_below_it():
    assert lint_imports(str(ROOT / "pyproject.toml"), no_cache=True) == 0


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for code in examples(page):
        exec(compile(code, name(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_documented_parameters_are_those_of_the_code():
    script = runpy.run_path(ROOT / "scripts" / "update_driver_docs.py")
    page = script["PAGE"].read_text(encoding="utf-8")
    assert script["parameters"]() in page
    assert script["trackers"]() in page


def test_the_documented_sensors_are_those_of_the_code(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    script = runpy.run_path(ROOT / "scripts" / "update_sensor_docs.py")
    page = script["PAGE"].read_text(encoding="utf-8")
    assert not [name for name, text in script["tables"]().items() if text not in page]


@pytest.mark.parametrize("package", ["gazeway", "gazeway.analysis", "gazeway.estimators"])
def test_the_reference_has_every_public_name(package):
    reference = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs" / "reference").glob("*.md"))
    names = [name for name in import_module(package).__all__ if not name.endswith("Like")]  # those are type aliases
    assert not [name for name in names if f"::: {package}.{name}\n" not in reference]


def test_the_documented_events_and_fields_of_a_mechanism_are_those_of_the_code():
    events = (ROOT / "docs" / "datasets.md").read_text(encoding="utf-8").split("### Events")[1].split("##")[0]
    assert set(re.findall(r"`(\w+)`", events)) - {"kind"} == set(EVENTS)
    page = (ROOT / "docs" / "reference" / "mechanisms.md").read_text(encoding="utf-8")
    records = {"clock": Clock, "cars": Car, "driver": Driver, "beliefs": Belief}
    for first, path in re.findall(r"`(clock|cars|driver|beliefs)(?:\[\d\])?\.([\w.]+)`", page):
        assert reduce(getitem, path.split("."), records[first].dtype).names is None
    for module, function in re.findall(r"^\| `(gazeway[\w.]+)` \| `(\w+)\(", page, re.MULTILINE):
        assert hasattr(import_module(module), function)
