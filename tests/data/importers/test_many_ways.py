"""One recording, saved in many ways, gives the same values or a question whose answer then gives them."""

import bz2
import csv
import gzip
import io
import lzma
import random
import re

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import UserError

ROWS = 60
NOISE = np.random.default_rng(0).normal(size=(4, ROWS))
IS_LOST = np.arange(ROWS) % 15 >= 13
RECORDING = pd.DataFrame(
    {
        "driver": np.repeat(["Sum", "Zoë Müller"], ROWS // 2),
        "time": np.tile(np.arange(ROWS // 2) * 0.125, 2),
        "area": np.where(IS_LOST, None, np.where(np.arange(ROWS) % 10 < 7, "front", "task")),
        "gaze_yaw": np.where(IS_LOST, np.nan, 20 * NOISE[0]),
        "gaze_pitch": np.where(IS_LOST, np.nan, 8 * NOISE[1]),
        "speed": 28 + NOISE[2],
        "steering": 15 * NOISE[3],
    }
)
HEADINGS = {"driver": ["driver", "Participant"], "time": ["time", "Timestamp"], "area": ["area", "AOI"]}
UNITS = {"time": {"s": 1, "ms": 1e3, "us": 1e6}, "speed": {"m/s": 1, "km/h": 3.6, "mph": 1 / 0.44704}}
ANGLE_UNITS = {"deg": 1, "rad": np.pi / 180}
COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def cells_of(choose):
    """The headings and rows as text, and the answers to what the reader may ask."""
    mark = choose([".", ".", ","])
    groups = choose([False, False, True])
    lost = choose(["", "NA", "NaN", "-9999", "0"])
    angle_unit = choose(list(ANGLE_UNITS))
    units = {name: choose(list(factors)) for name, factors in UNITS.items()}
    units |= {"gaze_yaw": angle_unit, "gaze_pitch": angle_unit}

    def number(value):
        text = f"{value:{',' * groups}.6f}".rstrip("0").rstrip(".")
        return lost if np.isnan(value) else text.translate(str.maketrans(".,", ",.")) if mark == "," else text

    columns = {}
    for name, values in RECORDING.items():
        heading = choose(HEADINGS.get(name, [name]))
        if name in units:
            values = values * UNITS.get(name, ANGLE_UNITS)[units[name]]
            heading += choose(["", " ({})", " [{}]"]).format(units[name])
        columns[choose([heading, heading.upper()])] = values.map(number) if values.dtype == float else values.fillna("")
    columns["note"] = [choose(["", "", 'a 7" screen', "wet, windy; dark"]) for _ in range(ROWS)]
    table = pd.DataFrame(columns).sample(frac=1, axis=1, random_state=choose(range(99)))
    table = choose([table, table, table[::-1], table.sample(frac=1, random_state=0)])
    answers = {"decimal": "comma" if mark == "," else "point", "units": units, "missing": {"gaze_yaw": 0}}
    return [list(table), *table.to_numpy().tolist()], answers


def save(rows, folder, choose):
    text = io.StringIO()
    ending = choose(["\n", "\r\n", "\r"])
    text.write(choose(["", f"Spring study, second wave{ending}{ending}", f"# exported 2024-03-01{ending}"]))
    quoting = choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=choose(",;\t|"), lineterminator=ending, quoting=quoting).writerows(rows)
    text.write(ending * choose([0, 2]))
    compression = choose(list(COMPRESSORS))
    path = folder / f"log{choose(['.csv', '.txt', '.dat'])}{compression}"
    path.write_bytes(
        COMPRESSORS[compression](text.getvalue().encode(choose(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    )
    return path


def load_answering(path, answers):
    options = {}
    while True:
        try:
            return gazeway.load(path, **options)
        except UserError as error:
            asked = re.search(r"--(decimal|unit|missing) (\w+)", str(error))
            assert asked, error
            option = "units" if asked[1] == "unit" else asked[1]
            before = dict(options)
            if option == "units":
                options["units"] = options.get("units", {}) | {asked[2]: answers["units"][asked[2]]}
            else:
                options[option] = answers[option]
            assert options != before, error


@pytest.mark.parametrize("seed", range(30))
def test_the_values_do_not_depend_on_how_they_were_saved(seed, tmp_path):
    choose = random.Random(seed).choice
    rows, answers = cells_of(choose)
    samples = load_answering(save(rows, tmp_path, choose), answers).samples
    assert samples["driver"].tolist() == RECORDING["driver"].tolist()
    assert samples["area"].astype(object).fillna("").tolist() == RECORDING["area"].fillna("").tolist()
    numbers = list(RECORDING.select_dtypes(float))
    np.testing.assert_allclose(samples[numbers], RECORDING[numbers], atol=1e-4)
