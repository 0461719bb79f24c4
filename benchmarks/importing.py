"""The time and memory of importing a study, beside `pandas.read_csv` merely reading its files.

    python benchmarks/importing.py [PEOPLE]

Each person has an hour at 60 Hz with 60 columns, about 100 MB of text; 40 people by default. Each side runs in a
process of its own, and its time is CPU time, start-up included. It needs 200 MB of disk a person, and a Unix system.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

RATE = 60  # Hz
ROWS = 3600 * RATE
COLUMNS = 60
AREAS = ["road", "phone", "road", "left mirror", "road", "instruments"]

READ_CSV = "import sys, pathlib, pandas\nfor file in pathlib.Path(sys.argv[1]).iterdir(): pandas.read_csv(file)"
IMPORT = "from gazeway.cli import main; main()"


def recording(person):
    random = np.random.default_rng(person)
    glance = np.cumsum(random.random(ROWS) < 1 / RATE)
    is_lost = random.random(ROWS) < 0.02
    columns = {
        "participant": np.full(ROWS, f"P{person:02}"),
        "condition": np.full(ROWS, "manual" if person % 2 else "automated"),
        "time": (np.arange(ROWS) / RATE).round(4),
        "AOI": pa.array(np.take(AREAS, glance, mode="wrap"), mask=is_lost),
        "gaze_yaw": pa.array(random.normal(0, 15, ROWS).round(3), mask=is_lost),
        "gaze_pitch": pa.array(random.normal(0, 8, ROWS).round(3), mask=is_lost),
        "speed (km/h)": random.normal(100, 5, ROWS).round(3),
        "steering": random.normal(0, 5, ROWS).round(3),
    }
    others = {f"signal_{number}": random.normal(0, 10, ROWS).round(4) for number in range(COLUMNS - len(columns))}
    return pa.table(columns | others)


def write_study(folder, people):
    folder.mkdir()
    for person in range(1, people + 1):
        csv.write_csv(recording(person), folder / f"P{person:02}.csv", csv.WriteOptions(quoting_style="none"))


def cost(code, *arguments):
    """The CPU time in s, and the peak memory in GB."""
    process = subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"It failed: {code}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


if __name__ == "__main__":
    people = int(sys.argv[1]) if sys.argv[1:] else 40
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch) / "study"
        write_study(study, people)
        print(f"{people} people, {sum(file.stat().st_size for file in study.iterdir()) / 1e9:.2f} GB of text")
        peer_time, peer_memory = cost(READ_CSV, study)
        print(f"pandas.read_csv{peer_time:8.1f} s{peer_memory:7.2f} GB")
        time, memory = cost(IMPORT, "import", study, "--out", Path(scratch) / "data")
        print(f"gazeway import {time:8.1f} s{memory:7.2f} GB{time / peer_time:7.2f} x pandas")
