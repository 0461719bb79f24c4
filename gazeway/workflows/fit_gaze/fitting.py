"""Fit a gaze model to recordings, and check it on drivers that it has not seen."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.measured_parts import areas_in
from gazeway.analysis.sequences.behaviours import MOST_STEPS, GazeFit, fit_behaviours
from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.analysis.sequences.glance_lengths import ks_distance
from gazeway.analysis.sequences.hmm_fitting import compare_state_counts
from gazeway.analysis.sequences.scan_paths import MISSING, habitual_glances, habitual_paths
from gazeway.core.errors import UserError, check_choice
from gazeway.core.output import Output
from gazeway.core.progress import say
from gazeway.core.records import Array
from gazeway.data.areas import ROAD_AREAS
from gazeway.data.glances import ISO_15007, GlanceDefinition
from gazeway.data.loading import load
from gazeway.data.people import people_of
from gazeway.workflows.arguments import DataLike
from gazeway.workflows.fit_gaze.checks import compare_looks_away, pooled_looks_away, real_and_generated
from gazeway.workflows.fit_gaze.summary import FIGURES, OWN_DATA, BehaviourSummary, GazeSummary, StateCount

DEFAULT_RATES = {"chained": 10.0, "paper": 4.0}  # Hz, by form
_HELD_OUT = 1 / 4  # of the drivers or trials
_FEWEST_TO_SPLIT = 20  # windows; with fewer, the model is checked on its own data


class GazeMismatchWarning(UserWarning):
    """A fitted gaze model does not look away as the recorded drivers do."""


@dataclass(frozen=True)
class FittedGaze:
    model: GazeModel
    summary: GazeSummary


def fit_gaze(
    data: DataLike,
    out: str | Path | None = None,
    *,
    form: str = "chained",
    behaviours: int = 4,
    states: int | str | None = None,
    rate: float | None = None,
    window: float | None = None,
    linkage: str = "ward",
    glance: GlanceDefinition = ISO_15007,
    overwrite: bool = False,
    seed: int = 0,
) -> FittedGaze:
    """Fit gaze behaviours and their HMMs. With `out`, save the model there and a report beside it.

    Parameters
    ----------
    data
        A dataset, or the path of one or of recordings.
    out
        A .json file for the model.
    form
        "chained", which gives glances realistic lengths, or "paper", the free states of Schwarz et al. (2023).
    behaviours
        The number of behaviours, at most.
    states
        The states of each area (chained), or of each behaviour (paper). With "paper", "auto" takes the count that best
        tells the behaviours of unseen drivers apart.
    rate
        Steps a second: by default 10, or 4 for "paper".
    window
        The seconds in a window that is clustered: by default 30, or the median trial if that is shorter.
    linkage
        As for `gazeway.analysis.cluster_paths`.
    glance
        What counts as a glance.
    overwrite
        Whether an earlier model and report may be replaced.
    seed
        The random seed.

    Returns
    -------
    FittedGaze
        The model, which `gaze=` takes anywhere, and a summary with its checks.

    Warns
    -----
    GazeMismatchWarning
        If the model's drivers do not look away as often and as long as the recorded ones.

    Examples
    --------
    >>> fitted = gazeway.fit_gaze("my_glances.csv", "gaze.json")  # doctest: +SKIP
    >>> data = gazeway.generate("highway", gaze=fitted)  # doctest: +SKIP
    """
    check_choice("form", form, DEFAULT_RATES)
    if isinstance(states, str) and (states, form) != ("auto", "paper"):
        raise UserError(f"states must be a whole number, or 'auto' with --form paper; not {states!r}.")
    if glance.transition == "neither":
        raise UserError(
            "A simulated driver always looks somewhere. Give each transition to the next or previous glance."
        )
    files = {} if out is None else _result_files(Path(out))
    data = load(data)
    output = Output.files(list(files.values()), overwrite, data.sources) if files else None
    rate = DEFAULT_RATES[form] if rate is None else rate
    paths, keys = habitual_paths(data, rate, glance)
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
    state_counts: list[StateCount] = []
    if form == "paper" and held_out.any():
        state_counts = compare_states(whole, held_out, seed)
        accuracy = pd.DataFrame(state_counts).groupby("states")["accuracy"].mean().dropna()
        if states == "auto" and len(accuracy):
            count = int(accuracy.idxmax())
            whole = fit(paths, states=count, window=window)

    say(f"Checking it on {checked_on}")
    checked = fit(paths.take(~held_out), states=count, window=whole.model.window) if held_out.any() else whole
    lengths = real_and_generated(checked.model, paths.take(held_out) if held_out.any() else paths, seed)
    notes = f"Fitted by gazeway fit-gaze to {len(paths)} trials of {keys['driver'].nunique()} drivers."
    model = replace(whole.model, notes=notes)
    real_looks = pooled_looks_away(habitual_glances(data, glance), areas_in(data))
    summary = GazeSummary(
        form=form,
        rate=rate,
        window=model.window,
        glance=vars(glance).copy(),
        drivers=keys["driver"].nunique(),
        trials=len(paths),
        hours=len(paths.codes) / rate / 3600,
        missing=float(np.mean(paths.codes == MISSING)),
        windows=len(whole.windows),
        clustered_windows=len(whole.clustering.sample),
        fitted_to_sample=len(paths.codes) > MOST_STEPS,
        behaviours=_describe(model),
        looks_away=compare_looks_away(model, paths, real_looks, glance, seed),
        checked_on=checked_on,
        ks={side: ks_distance(lengths.real[side], lengths.generated[side]) for side in lengths.real},
        state_counts=state_counts,
    )
    if output:
        from gazeway.workflows.fit_gaze.report import gaze_report  # Matplotlib is slow to import

        report = gaze_report(whole, summary, lengths, glance)
        figures = {files[name].name: svg for name, svg in report.svgs.items()}
        output.write({files["model"].name: model.as_json(), files["report"].name: report.html(), **figures})
        summary.model = str(files["model"])
        summary.report = str(files["report"])
    if not summary.looks_away.agree:
        warnings.warn(summary.looks_away.verdict, GazeMismatchWarning, stacklevel=2)
    return FittedGaze(model, summary)


def hold_out(keys: pd.DataFrame, source: Array, seed: int) -> tuple[Array, str]:
    """A mask of the trials of a quarter of the drivers, or failing that of a quarter of the trials, and its name."""
    for groups, name in ((pd.factorize(keys["person"])[0], "drivers"), (np.arange(len(keys)), "trials")):
        usable = np.random.default_rng(seed).permutation(np.unique(groups[source]))
        held_out = np.isin(groups, usable[: math.ceil(_HELD_OUT * len(usable))])
        if np.sum(~held_out[source]) >= _FEWEST_TO_SPLIT:
            return held_out, f"unseen {name}"
    return np.zeros(len(keys), bool), OWN_DATA


def compare_states(fit: GazeFit, held_out: Array, seed: int) -> list[StateCount]:
    """BIC and held-out balanced accuracy for each behaviour and number of states, on the clustered windows."""
    say("Comparing numbers of states")
    sample = fit.clustering.sample
    windows = fit.windows.take(sample)
    labels = fit.clustering.labels[sample]
    rows = compare_state_counts(windows, labels, held_out[fit.source[sample]], seed=seed)
    return [
        StateCount(behaviour=fit.model.names[row.cluster], states=row.states, bic=row.bic, accuracy=row.accuracy)
        for row in rows
    ]


def _result_files(out: Path) -> dict[str, Path]:
    if out.is_dir() or out.suffix.lower() != ".json":
        raise UserError(f"--out must name a .json file, such as gaze.json; not {out}.")
    figures = {f"{name}.svg": out.with_name(f"{out.stem}-{name}.svg") for name in FIGURES}
    return {"model": out, "report": out.with_suffix(".html"), **figures}


def _describe(model: GazeModel) -> list[BehaviourSummary]:
    road = np.isin(model.areas, ROAD_AREAS)
    return [
        BehaviourSummary(
            name=each.name, share=float(each.share), on_road=float(each.area_shares() @ road), states=len(each.start)
        )
        for each in model.behaviours
    ]
