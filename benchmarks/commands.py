"""The CPU time and peak memory of every command and library entry, on a usual input and on a larger one.

python benchmarks/commands.py [--times 10] [--inputs FOLDER] [NAME ...]

"Whole" is a fresh process, as a user meets it. "Work" is the same call in a process that has made it before, so without
imports and the loading of compiled code. All runs use one core. `conflicts` needs $GAZEWAY_DATA. Linux and macOS only.
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1")
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # or every start would compile the libraries' source again
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
CONFLICTS = Path(os.environ.get("GAZEWAY_DATA", ""), "100car", "rear_end_conflicts.csv")
OPENSCENARIO = os.path.relpath(Path(__file__).parents[1] / "examples" / "openscenario" / "cut_in.xosc")


class Case(NamedTuple):
    call: str  # a command line, or the name of a function of this file with its argument
    size: int = 0  # the usual value of {n}, if it has one
    unit: str = ""


# The command that makes each input; {highway} in a case stands for that dataset at the case's size.
INPUTS = {
    "highway": "generate highway --drivers {n} --out {out}",
    "takeover": "generate takeover --drivers {n} --out {out}",
    "braking": "generate lead-braking --drivers {n} --out {out}",
    "failure": "generate silent-failure --drivers {n} --out {out}",
    "drive": "generate highway --drivers 1 --set duration={n} --out {out}",
    "sheets": "export {highway} --table samples --out {out}",
    "tracks": "write_tracks {n} {out}",
}
CASES = {
    "--help": Case("--help"),
    "generate": Case(INPUTS["highway"], 30, "drivers of 2 min"),
    "load": Case("load {highway}", 30, "drivers of 2 min"),
    "export": Case("export {highway} --out {out}", 10, "drivers of 2 min"),
    "import": Case("import {sheets}/samples.csv --out {out}", 10, "drivers of 2 min"),
    "measures": Case("measures {highway} --out {out}.csv", 30, "drivers of 2 min"),
    "estimate": Case("estimate distraction {highway} --out {out}.csv", 30, "drivers of 2 min"),
    "fit-gaze": Case("fit-gaze {highway} --out {out}.json", 30, "drivers of 2 min"),
    **{
        f"{verb} {estimator}": Case(f"{verb} {estimator} {data} --out {out}", 50, "trials")
        for verb, out in (("train", "{out}.json"), ("evaluate", "{out}"))
        for estimator, data in (
            ("awareness", "{takeover}"),
            ("distraction", "{braking}"),
            ("attentiveness", "{failure}"),
        )
    },
    "compare": Case("compare silent-failure --monitor none --monitor default --trials {n}", 200, "trials"),
    "stress": Case("stress silent-failure --monitor default --trials {n} --out {out}", 10, "trials a condition"),
    "sweep": Case("sweep cut-in --vary side_task=none,phone --trials {n} --out {out}", 100, "trials a cell"),
    "power": Case("power cut-in --within side_task=none,phone --people {n} --out {out}", 50, "people"),
    "convert": Case(f"convert {OPENSCENARIO} --out {{out}}.toml"),
    "replay to PNG": Case("replay {drive} --video {out}.png", 120, "s recorded"),
    "replay to MP4": Case("replay {drive} --video {out}.mp4", 3, "s of video"),
    "validate": Case("validate --out {out}"),
    "conflicts": Case("conflicts {tracks} --monitor none --monitor default", 8, "conflicts"),
    "optimal_matching": Case("optimal_matching {n}", 500_000, "pairs of 120 steps"),
    "eye_movements": Case("eye_movements {drive}", 360, "s at 60 Hz"),
    "analysis.measures": Case("windowed_measures {highway}", 30, "drivers of 2 min"),
    "find_glances": Case("find_glances {highway}", 30, "drivers of 2 min"),
    "cluster_paths": Case("cluster_paths {highway}", 30, "drivers of 2 min"),
    "fit_hmm": Case("fit_hmm {highway}", 30, "drivers of 2 min"),
}


def load(folder):
    import gazeway

    data = gazeway.load(folder)
    return [data.read(table) for table in data.tables]


def optimal_matching(pairs):
    import numpy as np

    from gazeway import analysis

    stays = np.random.default_rng(0).integers(4, size=(round((2 * int(pairs)) ** 0.5), 24))
    return analysis.optimal_matching(stays.repeat(5, axis=1).tolist())


def eye_movements(folder):
    import gazeway.analysis

    samples = gazeway.load(folder).read("samples", ["time", "gaze_yaw", "gaze_pitch"])
    return gazeway.analysis.eye_movements(samples["time"], samples["gaze_yaw"], samples["gaze_pitch"])


def windowed_measures(folder):
    import gazeway.analysis

    return gazeway.analysis.measures(folder, window=10, overlap=0.75)


def find_glances(folder):
    import gazeway

    return gazeway.find_glances(gazeway.load(folder).glances)


def windows_of_gaze(folder):
    from gazeway import analysis

    paths, _ = analysis.scan_paths(find_glances(folder), rate=4)
    return paths.windows(120)[0]


def cluster_paths(folder):
    from gazeway import analysis

    return analysis.cluster_paths(windows_of_gaze(folder), clusters=4)


def fit_hmm(folder):
    from gazeway import analysis

    return analysis.fit_hmm(windows_of_gaze(folder), states=3)


def write_tracks(count, out):
    """`count` recorded conflicts, which repeat under new names if there are too few."""
    tracks = {}
    with CONFLICTS.open() as file:
        for row in csv.DictReader(file):
            tracks.setdefault(row["trial"], []).append(row)
    recorded = list(tracks.values())
    with Path(out).open("w", newline="") as file:
        writer = csv.DictWriter(file, row)
        writer.writeheader()
        writer.writerows(row | {"trial": n} for n in range(int(count)) for row in recorded[n % len(recorded)])


FUNCTIONS = {
    each.__name__: each
    for each in (
        load,
        optimal_matching,
        eye_movements,
        windowed_measures,
        find_glances,
        cluster_paths,
        fit_hmm,
        write_tracks,
    )
}


def call(name, *arguments):
    if name in FUNCTIONS:
        FUNCTIONS[name](*arguments)
        return
    from gazeway.cli import main

    sys.argv = ["gazeway", name, *arguments]
    try:
        main()
    except SystemExit as end:
        if end.code:
            raise


def children_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def serve(lines):
    """Make each call in this process, and end with the CPU seconds so far and the peak bytes after each."""
    marks = []
    for line in lines:
        call(*line.split())
        marks.append(time.process_time() + children_seconds())  # the video encoder is a child
    print("\n", *marks, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_RSS_UNIT)


def run(template, sizes, inputs):
    """In one new process: the CPU seconds of the whole and of each call, and the peak MB."""
    with tempfile.TemporaryDirectory() as scratch:
        outs = (Path(scratch, str(number)) for number in range(len(sizes)))
        return spawn([fill(template, size, out, inputs) for size, out in zip(sizes, outs, strict=True)])


def spawn(lines):
    command = [sys.executable, __file__, "--serve", *lines]
    before = children_seconds()
    done = subprocess.run(command, env=os.environ | ONE_CORE | KEEP_BYTECODE, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{lines[-1]} failed:\n{done.stderr}")
    *marks, peak = map(float, done.stdout.splitlines()[-1].split())
    return children_seconds() - before, [later - earlier for earlier, later in pairwise([0, *marks])], peak / 1e6


def fill(template, size, out, inputs):
    """A call at one size, once the inputs that it names have been made."""
    paths = {
        name: inputs / f"{name}-{size}{'.csv' * (name == 'tracks')}" for name in INPUTS if f"{{{name}}}" in template
    }
    for name, path in paths.items():
        if not path.exists():
            spawn([fill(INPUTS[name], size, path, inputs)])
    return template.format(n=size, out=out, **paths)


def row(name, case, times, inputs):
    if not case.size:
        whole, _, memory = run(case.call, [0], inputs)
        return [f"`{name}`", "", f"{whole:.2f}", "", "", "", f"{memory:,.0f}", "", ""]
    _, (_, small, large), most = run(case.call, [case.size, case.size, times * case.size], inputs)
    whole, _, memory = run(case.call, [case.size], inputs)
    seconds = [f"{whole:.1f}", f"{small:.3g}", f"{large:.3g}", f"{large / small:.1f}"]
    return [
        f"`{name}`",
        f"{case.size:,} {case.unit}",
        *seconds,
        f"{memory:,.0f}",
        f"{most:,.0f}",
        f"{most / memory:.1f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="only the rows whose names hold one of these words")
    parser.add_argument("--times", type=int, default=10, help="how much larger the second input is")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    spawn(["--help"])  # writes the bytecode; a row with two sizes fills its own caches
    more = f"{options.times}x"
    print(f"| Call | Usual input | Whole, s | Work, s | Work at {more}, s | Ratio | Peak MB | At {more} | Ratio |")
    print("|---|---" + "|--:" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in CASES.items():
            if any(word in name for word in options.names or [""]) and (name != "conflicts" or CONFLICTS.exists()):
                print("|", " | ".join(row(name, case, options.times, options.inputs or Path(scratch))), "|", flush=True)


if __name__ == "__main__":
    serve(sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else main()
