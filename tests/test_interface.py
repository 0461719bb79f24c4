"""The public names: visible, typed, documented, and the same on the command line."""

import doctest
import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pytest
import typer
from rich.text import Text
from typer.testing import CliRunner

import gazeway
from gazeway.cli import app
from gazeway.cli.tables import print_table

FUNCTIONS = [name for name in dir(gazeway) if inspect.isfunction(getattr(gazeway, name))]
COMMANDS = typer.main.get_command(app).commands


def test_the_names_are_listed_before_anything_heavy_is_imported():
    code = "import sys, gazeway; print(*dir(gazeway)); print(*sys.modules)"
    names, modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.splitlines()
    assert {"compare", "Dataset", "UserError"} <= set(names.split())
    assert not {"pandas", "sklearn", "pygame", "numba", "scipy"} & set(modules.split())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_types_and_describes_each_parameter(name):
    function = getattr(gazeway, name)
    signature = inspect.signature(function)
    parameters, returns = inspect.getdoc(function).split("Parameters\n---")[1].split("Returns\n---")
    described = {
        word for line in re.findall(r"^\S[^:\n]*", parameters, re.MULTILINE) for word in re.findall(r"\w+", line)
    }
    assert described == set(signature.parameters)
    assert "Examples\n---" in returns
    named = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    assert not [each.name for each in named if each.annotation in (Any, each.empty)]
    assert signature.return_annotation not in (Any, dict[str, Any], signature.empty)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_of_a_function_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = doctest.DocTestFinder().find(getattr(gazeway, name), extraglobs={"gazeway": gazeway})
    assert not doctest.DocTestRunner().run(example).failed


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_a_library_function_and_prints_json(name):
    assert {"import": "import_recordings"}.get(name, name.replace("-", "_")) in FUNCTIONS  # `import` is a keyword
    assert any("--json" in parameter.opts for parameter in COMMANDS[name].params)


def test_the_help_lists_every_command_under_its_job():
    modules = {path.stem for path in Path(gazeway.cli.__file__).parent.glob("*.py")} - {"__init__", "common", "tables"}
    assert {name.strip("_").replace("_", "-") for name in modules} == set(COMMANDS)
    shown = CliRunner().invoke(app, ["--help"]).output
    assert shown.index("Test a driver monitor") < shown.index(" stress ") < shown.index("Simulate and watch drives")


def test_no_class_name_is_used_twice():
    sources = (path.read_text(encoding="utf-8") for path in Path(gazeway.__file__).parent.rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert not [name for name, count in names.items() if count > 1]


def test_a_printed_table_has_no_nan_and_no_exponent(capsys):
    print_table([{"mean": float("nan"), "total": 12345.6}])
    assert capsys.readouterr().out.split()[-2:] == ["n/a", "12,346"]


def test_a_narrow_terminal_cuts_no_name_or_number(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("FORCE_COLOR", "1")
    row = {"Monitor": "always-lane-change-warning"} | {f"measure_number_{n}": f"-4{n}% (-132 to -3)" for n in range(4)}
    print_table([row])
    lines = Text.from_ansi(capsys.readouterr().out).plain.splitlines()
    assert max(map(len, lines)) <= 60
    assert not [text for text in (*row, *row.values()) if not any(text in line for line in lines)]
    assert sum(row["Monitor"] in line for line in lines) == 4
