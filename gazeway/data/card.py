"""The data card: a page in each dataset's folder that says what it is, what it holds and what it is not good for."""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from gazeway.data.schemas import COLUMNS, HIDDEN_TABLES, KEYS

CARD = "README.md"
SPARE_CARD = "DATA_CARD.md"  # where the user has made README.md their own

_SYNTHETIC = """\
**This dataset is synthetic.** Gazeway {package_version} simulated every row; nobody was recorded.

To make it again: `gazeway generate manifest.json --out FOLDER`, with the same version of Gazeway.

`trials.split` is `train` or `test`, and all trials of a person share it. Keep people apart in any split of your own:
where there is a column `replayed_driver`, that is the person.
"""
_LIMITS = """\
## Limits of the simulated driver

- The driver is a model, built from published mechanisms. Some parameters are fitted to human data and others are
  assumed. `gazeway validate` lists the figures that it has been checked against.
- Labels are the model's own state, so they are cleaner than any label of a person. An estimator can learn the model's
  regularities: a score here is not a score on people.
- Drivers differ only in the model's traits. They do not tire or drink, and they drive only on highways.
- The cabin's geometry and the eye trackers' errors are assumed, not measured on a product.
- Hazards are far more frequent than on real roads, so crash rates compare conditions and predict no real rate.
"""
_POINTER = """\
**A pointer stood for the gaze; this is not eye tracking.** A person drove in `gazeway drive`, and showed where they
looked with a mouse, keys or a stick.
"""
_ADDED = {
    "gaze_source": "pointer, where a mouse, keys or a stick stood for the gaze",
    "finished": "false if the person ended the drive early",
    "pointer_yaw": "degrees, left positive; not an eye measure",
    "pointer_pitch": "degrees, up positive; not an eye measure",
    "split": "train or test, by person",
    "event_start": "s, when the recorded conflict began",
    "clock_start": "s on the recording device's clock when the trial began",
    "brake_onset": "s, when the driver began to brake",
    "own_area": "the area under the recording's own name",
    "eye_yaw": "degrees relative to the head, left positive",
    "eye_pitch": "degrees relative to the head, up positive",
    "gaze_x": "gaze on the screen from its left edge, in the source's pixels or fractions",
    "gaze_y": "gaze on the screen from its top edge, in the source's pixels or fractions",
    "scene_x": "gaze in the head camera's picture from its left edge, in the source's pixels or fractions",
    "scene_y": "gaze in the head camera's picture from its top edge, in the source's pixels or fractions",
    "gap": "m to the vehicle ahead",
    "gap_rate": "m/s, negative while closing",
}


def data_card(manifest: Mapping[str, Any], columns: Mapping[str, Sequence[str]]) -> str:
    counts = manifest["counts"]
    synthetic = manifest.get("synthetic")
    hours = counts.get("seconds", 0) / 3600
    lines = ["# Gazeway dataset", "", f"{counts.get('trials', 0):,} trials, {hours:,.2f} hours.", ""]
    lines += [_SYNTHETIC.format(**manifest), _LIMITS] if synthetic else []
    lines += [_POINTER] if manifest.get("gaze_source") == "pointer" else []
    if balance := [name for name in counts if counts.get(f"{name}.known")]:
        lines += ["## Class balance", "", "| Column | True | Of | Share |", "|---|---|---|---|"]
        for name in balance:
            known = counts[f"{name}.known"]
            lines.append(f"| `{name}` | {counts[name]:,} | {known:,} | {counts[name] / known:.1%} |")
        lines.append("")
    lines += ["## Tables", "", "Each is a folder of Parquet files. The pair `driver`, `trial` identifies a trial.", ""]
    for table, names in columns.items():
        hidden = " Labels and hidden state: never an input to a prediction." if table in HIDDEN_TABLES else ""
        lines += [
            f"### {table}",
            "",
            f"{counts[table]:,} rows.{hidden}",
            "",
            "| Column | Meaning and unit |",
            "|---|---|",
        ]
        other = "a variable of the scenario, as drawn" if synthetic else "as in the source"
        meanings = _ADDED | COLUMNS[table]
        lines += [f"| {_code(name)} | {meanings.get(name, other)} |" for name in names if name not in KEYS] + [""]
    settings = {
        key: value for key, value in manifest.items() if key not in ("counts", "shards", "tables", "most_critical")
    }
    return _signed("\n".join([*lines, "## Settings", "", "```json", json.dumps(settings, indent=1), "```", ""]))


def is_unedited(card: str) -> bool:
    return card == _signed(card.rpartition("\n<!--")[0])


def _signed(text: str) -> str:
    return f"{text}\n<!-- Checksum {zlib.crc32(text.encode()):08x}: once edited, this page is never replaced. -->\n"


def _code(name: str) -> str:
    """A user's name as a code span that cannot end early or break its table."""
    return "`" + " ".join(name.replace("`", "'").replace("|", "\\|").split()) + "`"
