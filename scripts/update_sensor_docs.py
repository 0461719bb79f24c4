"""Rewrite the tables of docs/reference/sensors.md from the code.

python scripts/update_sensor_docs.py
"""

import inspect
import re
from pathlib import Path

from update_driver_docs import table, write_tables

from gazeway.data.alerts import Alert
from gazeway.data.areas import Area
from gazeway.data.objects import ObjectKind
from gazeway.data.sensors import CHANNELS, Detection, Sample

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "sensors.md"


def fields(record, meanings):
    names = record.dtype.names
    return table([{"Field": f"`{name}`", "Type": record.dtype[name].name, "Meaning": meanings[name]} for name in names])


def codes(enum):
    return ", ".join(f"{code.value} `{code.name.lower()}`" for code in enum) + ".\n"


def tables():
    comments = dict(re.findall(r"^    (\w+): \w+  # (.*)", inspect.getsource(Detection), re.MULTILINE))
    return {
        "sample": fields(Sample, {name: channel.meaning for name, channel in CHANNELS.items()}),
        "detection": fields(Detection, {"detected": "whether this slot holds an object"} | comments),
        "areas": codes(Area),
        "kinds": codes(ObjectKind),
        "alerts": codes(Alert),
    }


if __name__ == "__main__":
    write_tables(PAGE, **tables())
