"""Speed profiles that a scenario keeps in CSV files."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError

MAX_PROFILE_SIZE = 20_000_000  # bytes


def tables_naming_a_file(content: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The tables of the ego and the actors whose `profile` is a path."""
    actors = content.get("actors")
    for table in (content.get("ego"), *(actors.values() if isinstance(actors, Mapping) else ())):
        if isinstance(table, dict) and isinstance(table.get("profile"), str | Path):
            yield table


def read_profile(path: Path) -> list[tuple[float, float]]:
    """The rows of a CSV file with the columns `time` (s) and `speed` (m/s)."""
    if not path.is_file():
        raise UserError(f"There is no speed profile {path}.")
    if path.stat().st_size > MAX_PROFILE_SIZE:
        raise UserError(f"{path} is over {MAX_PROFILE_SIZE // 10**6} MB, the limit for a speed profile.")
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        try:
            reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
            rows = [(float(row["time"]), float(row["speed"])) for row in reader]
        except KeyError:
            raise UserError(f"{path} needs the columns time (s) and speed (m/s), separated by commas.") from None
        except (ValueError, TypeError, csv.Error):
            raise UserError(f"{path}, line {reader.line_num}: time and speed must be numbers.") from None
    if not rows:
        raise UserError(f"{path} has no rows of time and speed.")
    return rows
