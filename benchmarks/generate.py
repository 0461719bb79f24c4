"""Writing datasets against envpool's stepping on one core; with a number of hours, also the peak memory of that many.

pip install envpool highway-env psutil
python benchmarks/generate.py [HOURS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
from environments import batch_timer, envpool_highway

import gazeway
from gazeway.core.time import STEP

VEHICLES = 8
DRIVERS_PER_HOUR = 30  # of the scenario `highway`


def written(scenario, drivers, **options):
    """Simulated seconds written for each second of CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        data = gazeway.generate(scenario, drivers, out=folder, workers=1, **options)
        return data.manifest["counts"]["seconds"] / (time.process_time() - start)


def compare_with_envpool():
    step = batch_timer(envpool_highway(1024, VEHICLES), 1024, 1, 50)

    def stepped():
        start = time.process_time()
        return step() * STEP / (time.process_time() - start)

    eight = {"vehicles": VEHICLES}
    cases = {
        "highway, 1 hour": lambda: written("highway", DRIVERS_PER_HOUR, settings=eight),
        "highway, 10 hours": lambda: written("highway", 10 * DRIVERS_PER_HOUR, settings=eight),
        "takeover, 200 drivers": lambda: written("takeover", 200),
        "lead-braking study, 4 drivers": lambda: written("lead-braking", 4, study=True),
    }
    written("highway", 1)
    for name, ours in cases.items():
        own, peer = map(statistics.median, zip(*((ours(), stepped()) for _ in range(3)), strict=True))
        print(f"{name}: {own:,.0f} simulated s/s, envpool {peer:,.0f}: {own / peer:.1f} times")


def peak_memory(hours):
    """The command on all cores, with the resident memory of all its processes summed."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--drivers", str(hours * DRIVERS_PER_HOUR), "--set", f"vehicles={VEHICLES}", "--out", folder]
        run = psutil.Popen([sys.executable, "-m", "gazeway", "generate", "highway", *options])
        peak = 0
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children(recursive=True)]))
            time.sleep(0.05)
        if run.returncode:
            raise subprocess.CalledProcessError(run.returncode, run.args)
        start = time.process_time()
        gazeway.load(folder).trial(hours * DRIVERS_PER_HOUR // 2, 0).read("samples")
        opening = time.process_time() - start
    print(f"{hours} hours on {psutil.cpu_count()} cores: peak {peak / 1e9:.2f} GB; one trial opens in {opening:.3f} s")


if __name__ == "__main__":
    compare_with_envpool()
    for hours in sys.argv[1:]:
        peak_memory(int(hours))
