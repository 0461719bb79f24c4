"""The whole job on the bundled models: simulate, train, score on unseen drivers, close the loop, and report."""

import math
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from gazeway.core.output import REPORT, Output
from gazeway.core.parallel import run_jobs
from gazeway.core.progress import say, showing_progress
from gazeway.core.results import Result
from gazeway.core.time import SAMPLES_PER_STEP
from gazeway.data.dataset import Dataset
from gazeway.data.sensors import Detection, Sample
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.estimators.monitors.parser import make_monitor
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios import load_scenario
from gazeway.workflows.assess.assessment import assess
from gazeway.workflows.assess.results import Assessment
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec
from gazeway.workflows.closed_loop.runs import Run, Runner, run_batch
from gazeway.workflows.compare.comparison import compare
from gazeway.workflows.compare.results import Comparison
from gazeway.workflows.demo.report import TITLE, demo_report
from gazeway.workflows.evaluate.evaluation import evaluate
from gazeway.workflows.generate.generation import generate
from gazeway.workflows.replay.replaying import replay
from gazeway.workflows.train import train

ASSESSED = ("default", "euro-ncap")
HAZARDS_PER_TRIAL = 4  # in the assessment, for each trial of silent-failure
MONITORS = ("none", "attend", "euro-ncap", "default")
TRIALS_PER_TRAINING_DRIVER = 10
CLIP_SIZE = (960, 540)
CLIP_RATE = 10  # frames per second
FEWEST_TRAINING_DRIVERS = 12
LEAD_BRAKING_SHARE = 1 / 3  # of the trials, since its trials are longer


class DemoResult(Result):
    """What the demo found."""

    report: str  # the path of the report
    assessment: Assessment  # of `default` and `euro-ncap`
    comparisons: dict[str, Comparison]  # by scenario
    distraction: dict[str, float]  # the new estimator's `drivers`, `balanced_accuracy` and `auc`


def demo(
    out: str | Path = "gazeway-demo",
    seed: int = 0,
    *,
    trials: int = 500,
    workers: int | None = None,
    overwrite: bool = False,
) -> DemoResult:
    """Assess the bundled monitor, train an estimator, put monitors in the car, and write a report.

    Parameters
    ----------
    out
        A folder for report.html.
    seed
        Decides the drivers and the traffic.
    trials
        How many trials each monitor meets in silent-failure. The rest scales with it.
    workers
        The cores to use; by default all.
    overwrite
        Whether a report that is not a demo's may be replaced.

    Returns
    -------
    DemoResult
        The path of the `report`, the `assessment`, the `comparisons` by scenario, and the new estimator's scores.

    Examples
    --------
    >>> gazeway.demo("my-demo").report  # doctest: +SKIP
    'my-demo/report.html'
    """
    page = Path(out) / REPORT
    is_earlier_demo = page.is_file() and f"<title>{TITLE}</title>".encode() in page.read_bytes()
    runner = Runner(trials, seed, workers)
    output = Output.report(page.parent, overwrite or is_earlier_demo)
    closed_loop = partial(compare, seed=seed, workers=workers)

    say("1/6 Compiling the simulator and the estimators. Only the first run waits for this.")
    list(run_jobs(_compile, ["simulator", "estimators"], workers))

    say(f"2/6 Assessing {' and '.join(ASSESSED)} in {HAZARDS_PER_TRIAL * trials:,} hazards, beside the baselines.")
    with showing_progress(False):
        assessment = assess(ASSESSED, HAZARDS_PER_TRIAL * trials, seed, draws=0, workers=workers)

    drivers = max(trials // TRIALS_PER_TRAINING_DRIVER, FEWEST_TRAINING_DRIVERS)
    say(f"3/6 Simulating {2 * drivers} drivers, to train a distraction estimator on half and score it on the others.")
    with showing_progress(False):
        training_seed = seed ^ 1  # other people than the monitors meet
        data = generate("lead-braking", 2 * drivers, training_seed, tables=["samples", "truth"], workers=workers)
        estimator = train("distraction", data.select(data.drivers[:drivers]), seed=seed)
        evaluation = evaluate(estimator, data.select(data.drivers[drivers:]), seed=seed)

    say("4/6 Putting monitors in the car in silent-failure, lead-braking and takeover.")
    with showing_progress(False):
        comparisons = {"silent-failure": closed_loop("silent-failure", MONITORS, trials)}
        monitors: dict[str, MonitorLike] = {"none": "none", "new estimator": estimator, "default": "default"}
        comparisons["lead-braking"] = closed_loop("lead-braking", monitors, math.ceil(trials * LEAD_BRAKING_SHARE))
        comparisons["takeover"] = closed_loop("takeover", ["none", "default"], trials)

    say("5/6 Drawing a near-miss.")
    with showing_progress(False):
        clip = _near_miss(comparisons["silent-failure"], runner.seed)

    say("6/6 Writing the report.")
    output.write({REPORT: demo_report(assessment, comparisons, evaluation, clip, seed).html()})
    scores = {name: evaluation[name] for name in ("drivers", "balanced_accuracy", "auc")}
    return DemoResult(report=str(page), assessment=assessment, comparisons=comparisons, distraction=scores)


def _compile(part: str) -> None:
    """Fill the cache on disk. Numba compiles one thing at a time in a process, so each part has its own."""
    if part == "simulator":
        run_batch(Run(make_plan(load_scenario("highway")), monitor_spec("truth")), np.zeros((1, 2), int), 0)
        return
    samples = Sample.zeros(1, SAMPLES_PER_STEP)
    for monitor in map(make_monitor, (*MONITORS, "timer", "eyes-off", "fcw", "blind-spot")):
        monitor.reset(np.ones(1, bool))
        monitor.act(samples, Detection.zeros(1, 1))


def _near_miss(comparison: Comparison, seed: int) -> bytes | None:
    """A GIF of the clearest case of a driver who crashes with no monitor and not with `default`, if there is one."""
    monitored = comparison.trials["default"]
    scenario = load_scenario("silent-failure")
    saved = monitored[comparison.trials["none"]["collided"] & ~monitored["collided"]]
    # With no alert before the hazard, the two runs are alike up to it.
    saved = saved.sort_values(["alerts", "min_ttc"], ascending=[True, False]).head(1)
    if saved.empty:
        return None
    manifest = {"synthetic": True, "seed": seed, "settings": scenario.model_dump(mode="json")}
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder) / "near-miss.gif"
        data = Dataset(record(make_plan(scenario), saved[["driver", "trial"]], seed), manifest)
        replay(data, video=video, monitor="default", clip=True, size=CLIP_SIZE, fps=CLIP_RATE)
        return video.read_bytes()
