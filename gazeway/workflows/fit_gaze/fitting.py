"""Fit a gaze model to recordings, and check it on drivers that it has not seen."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeway.analysis.sequences.behaviours import MOST_STEPS, GazeFit, fit_behaviours, sample_of
from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.analysis.sequences.glance_lengths import ks_distance, stays
from gazeway.analysis.sequences.hmm import HMM, sample_paths
from gazeway.analysis.sequences.hmm_fitting import compare_state_counts
from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths, habitual_paths
from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.progress import say
from gazeway.core.records import Array
from gazeway.data.areas import ROAD_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.people import people_of
from gazeway.workflows.fit_gaze.report import gaze_report

DEFAULT_RATES = {"chained": 10.0, "paper": 4.0}  # Hz, by form
MOST_STATES = 30
_FEWEST_TO_SPLIT = 20  # windows; with fewer, the model is checked on its own data


@dataclass(frozen=True)
class FittedGaze:
    model: GazeModel
    summary: dict[str, Any]  # what `gazeway fit-gaze --json` prints


def fit_gaze(
    data: Dataset | Location,
    out: str | Path | None = None,
    *,
    form: str = "chained",
    behaviours: int = 4,
    states: int | str | None = None,
    rate: float | None = None,
    window: float | None = None,
    linkage: str = "ward",
    overwrite: bool = False,
    seed: int = 0,
) -> FittedGaze:
    """Fit gaze behaviours and their HMMs. With `out`, save the model there and a report beside it.

    `form` is `chained`, with `states` links for each area, or `paper`, with `states` free states for each behaviour.
    In the paper's form, `states="auto"` takes the count that best tells the behaviours of unseen drivers apart.
    """
    check_choice("form", form, DEFAULT_RATES)
    if isinstance(states, str) and (states, form) != ("auto", "paper"):
        raise UserError(f"states must be a whole number, or 'auto' with --form paper; not {states!r}.")
    if isinstance(states, int):
        check_count("states", states, MOST_STATES)
    files = {} if out is None else _result_files(Path(out))
    data = load(data)
    output = Output.files(list(files.values()), overwrite, data.sources) if files else None
    rate = DEFAULT_RATES[form] if rate is None else rate
    paths, keys = habitual_paths(data, rate)
    keys["person"] = keys["driver"].map(people_of(data))
    seen = [area for area, steps in zip(paths.alphabet, paths.counts().sum(axis=0), strict=True) if steps]
    if len(seen) < 2:
        raise UserError(f"The glances name {len(seen)} gaze area, and a model needs two. Check the area column.")
    paths = paths.recoded(paths.alphabet, seen)

    say(f"Fitting {len(paths):,} trials of {keys['driver'].nunique():,} drivers")
    fit = partial(fit_behaviours, rate=rate, form=form, behaviours=behaviours, linkage=linkage, seed=seed)
    count = None if isinstance(states, str) else states
    whole = fit(paths, states=count, window=window)
    held_out, checked_on = hold_out(keys, whole.source, seed)
    state_counts = []
    if form == "paper" and held_out.any():
        state_counts = compare_states(whole, held_out, seed)
        accuracy = pd.DataFrame(state_counts).groupby("states")["accuracy"].mean().dropna()
        if states == "auto" and len(accuracy):
            count = int(accuracy.idxmax())
            whole = fit(paths, states=count, window=window)

    say(f"Checking it on {checked_on}")
    checked = fit(paths.take(~held_out), states=count, window=whole.model.window) if held_out.any() else whole
    real, generated = real_and_generated(checked.model, paths.take(held_out) if held_out.any() else paths, seed)
    notes = f"Fitted by gazeway fit-gaze to {len(paths)} trials of {keys['driver'].nunique()} drivers."
    model = replace(whole.model, notes=notes)
    summary = {
        "form": form,
        "rate": rate,
        "window": model.window,
        "drivers": keys["driver"].nunique(),
        "trials": len(paths),
        "hours": len(paths.codes) / rate / 3600,
        "missing": float(np.mean(paths.codes == MISSING)),
        "windows": len(whole.windows),
        "clustered_windows": len(whole.clustering.sample),
        "fitted_to_sample": len(paths.codes) > MOST_STEPS,
        "behaviours": _describe(model),
        "checked_on": checked_on,
        "ks": {side: ks_distance(real[side], generated[side]) for side in real},
        "state_counts": state_counts,
    }
    if output:
        report = gaze_report(whole, summary, real, generated)
        output.write({files["model"].name: model.as_json(), files["report"].name: report.html()})
    return FittedGaze(model, summary | {name: str(path) for name, path in files.items()})


def hold_out(keys: pd.DataFrame, source: Array, seed: int) -> tuple[Array, str]:
    """A mask of the trials of a quarter of the drivers, or failing that of a quarter of the trials, and its name."""
    for groups, name in ((pd.factorize(keys["person"])[0], "drivers"), (np.arange(len(keys)), "trials")):
        usable = np.random.default_rng(seed).permutation(np.unique(groups[source]))
        held_out = np.isin(groups, usable[: -(-len(usable) // 4)])
        if np.sum(~held_out[source]) >= _FEWEST_TO_SPLIT:
            return held_out, f"unseen {name}"
    return np.zeros(len(keys), bool), "its own data"


def compare_states(fit: GazeFit, held_out: Array, seed: int) -> list[dict[str, Any]]:
    """BIC and held-out balanced accuracy for each behaviour and number of states, on the clustered windows."""
    say("Comparing numbers of states")
    sample = fit.clustering.sample
    windows = fit.windows.take(sample)
    labels = fit.clustering.labels[sample]
    rows = compare_state_counts(windows, labels, held_out[fit.source[sample]], seed=seed)
    return [{"behaviour": fit.model.names[row.pop("cluster")]} | row for row in rows]


def real_and_generated(model: GazeModel, paths: ScanPaths, seed: int = 0) -> tuple[dict[str, Array], dict[str, Array]]:
    """The stays in `paths`, and in paths drawn from the model with the same lengths and the same missing samples."""
    random = np.random.default_rng(seed)
    real = paths.take(sample_of(np.arange(len(paths)), paths, random))
    repeated = ScanPaths.join([real] * max(1, min(MOST_STEPS // len(real.codes), 1000)))
    generated = sample_paths(HMM(*model.as_hmm()), repeated.lengths, model.areas, random)
    generated.codes[repeated.codes == MISSING] = MISSING
    return stays(real, model.rate), stays(generated, model.rate)


def _result_files(out: Path) -> dict[str, Path]:
    if out.is_dir() or out.suffix.lower() != ".json":
        raise UserError(f"--out must name a .json file, such as gaze.json; not {out}.")
    return {"model": out, "report": out.with_suffix(".html")}


def _describe(model: GazeModel) -> list[dict[str, Any]]:
    road = np.isin(model.areas, ROAD_AREAS)
    return [
        {"name": each.name, "share": float(each.share), "on_road": float(each.area_shares() @ road)}
        | {"states": len(each.start)}
        for each in model.behaviours
    ]
