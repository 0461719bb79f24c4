"""Rewrite the tables of docs/driver-parameters.md and docs/validation.md from the code.

python scripts/update_driver_docs.py [DATA_DIR]    # with DATA_DIR, the laws and the scorecard too
"""

import re
import sys
from pathlib import Path

from gazeway.agents.parameters import Parameters
from gazeway.core.settings import fields_of
from gazeway.sim.tracker import TRACKERS, TrackerModel
from gazeway.validation.scorecard.rows import RowKind, display
from gazeway.validation.validate import LAWS, validate

PAGE = Path(__file__).parents[1] / "docs" / "driver-parameters.md"
VALIDATION = PAGE.with_name("validation.md")


def table(rows):
    def cell(value):
        return f"{value:.3g}" if isinstance(value, float | int) else value

    lines = [rows[0], ["---"] * len(rows[0]), *(map(cell, row.values()) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def parameters():
    fields = {name: field for name, (_, field) in fields_of(Parameters).items()}
    spreads = {name: fields.pop(f"{name}_spread") for name in list(fields) if f"{name}_spread" in fields}
    rows = []
    for name, field in fields.items():
        spread = ""
        if name in spreads:
            spread = f"{spreads[name].default:g}, {spreads[name].json_schema_extra['standing'].partition(':')[0]}"
        about = {"Meaning": field.description, "Standing": field.json_schema_extra["standing"]}
        rows.append({"Parameter": f"`{name}`", "Value": field.default, "Spread": spread, **about})
    return table(rows)


def trackers():
    rows = []
    for name, (_, field) in fields_of(TrackerModel).items():
        values = {kind: preset.get(name, field.default) for kind, preset in TRACKERS.items()}
        values = {f"`{kind}`": "never" if value >= 1e6 else value for kind, value in values.items()}
        about = {"Meaning": field.description, "Standing of `lab`": field.json_schema_extra["standing"]}
        rows.append({"Parameter": f"`{name}`", **values, **about})
    return table(rows)


def laws(rows):
    statements = {law.name: law.statement for law in LAWS}
    return table(
        [
            {"Law": f"`{row.name}`", "Says": statements[row.name], "Cells": len(row.cells), "Broken": row.simulated}
            for row in rows
        ]
    )


def write_tables(path, **tables):
    page = path.read_text(encoding="utf-8")
    for name, text in tables.items():
        page = re.sub(f"(?<=<!-- {name} -->\n).*(?=<!-- /{name} -->)", lambda _, text=text: text, page, flags=re.DOTALL)
    path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    write_tables(PAGE, parameters=parameters(), trackers=trackers())
    if sys.argv[1:]:
        rows = validate(sys.argv[1])
        scorecard = table([display(row) for row in rows if row.kind != RowKind.LAW])
        write_tables(VALIDATION, scorecard=scorecard, laws=laws([row for row in rows if row.kind == RowKind.LAW]))
