"""Whether a fitted model looks around as the recorded drivers do."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import (
    OFF_ROAD,
    OUR_AREAS,
    WHOLES,
    AreaSet,
    GlanceSequence,
    GlanceSummary,
    PooledGlances,
    window_glances,
)
from gazeway.analysis.sequences.behaviours import MOST_STEPS, sample_of
from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.analysis.sequences.glance_lengths import stays
from gazeway.analysis.sequences.hmm import HMM, sample_paths
from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.records import Array
from gazeway.core.results import Result
from gazeway.data.glances import GlanceDefinition, find_glances
from gazeway.data.schemas import KEYS

TOLERANCE = 0.1  # of the real rate, and of the real mean length
LONG_TOLERANCE = 0.1  # of all looks away, for the share that lasts over 2 s
_MOST_REPEATS = 1000  # of each recorded trial


class LooksAway(Result):
    """ISO 15007's measures of glances off the road, as `gazeway measures` gives them."""

    real: GlanceSummary  # in the recordings
    generated: GlanceSummary  # in trials of the same lengths, drawn from the model
    generated_with_losses: GlanceSummary  # with gaze lost wherever the real trials lose it
    agree: bool  # whether `generated` is as `real`
    verdict: str  # in words


class GlanceLengths(NamedTuple):
    """The seconds of each whole glance, by side: `road` and `away`."""

    real: dict[str, Array]
    generated: dict[str, Array]


def real_and_generated(model: GazeModel, paths: ScanPaths, seed: int = 0) -> GlanceLengths:
    """The glances in `paths`, and in paths drawn from the model with the same lengths and the same missing samples."""
    real, repeated, generated = _generate_like(model, paths, seed)
    return GlanceLengths(stays(real, model.rate), stays(_with_losses_of(repeated, generated), model.rate))


def compare_looks_away(
    model: GazeModel, paths: ScanPaths, real: GlanceSummary, definition: GlanceDefinition, seed: int = 0
) -> LooksAway:
    """Measure trials drawn from the model, as long as those in `paths`, against the `real` ones."""

    def measured(drawn: ScanPaths) -> GlanceSummary:
        return pooled_looks_away([find_glances(_intervals(drawn, model.rate), definition)], OUR_AREAS)

    _, repeated, drawn = _generate_like(model, paths, seed)
    generated = measured(drawn)
    with_losses = measured(_with_losses_of(repeated, drawn))
    faults = _faults(generated, real)
    sentences = [
        f"The model does not match the recordings: its drivers look away {', and '.join(faults)}."
        if faults
        else f"The model's drivers look away as often and as long as the real ones, to within {TOLERANCE:.0%}.",
        f"Real: {_in_words(real)}.",
        f"Generated: {_in_words(generated)}.",
    ]
    if faults and not _faults(with_losses, real):
        sentences.append(
            f"Gaze is lost for {np.mean(paths.codes == MISSING):.0%} of the recorded time, which cuts glances into "
            f"more and shorter ones. With the same losses the model does match: {_in_words(with_losses)}."
        )
    return LooksAway(
        real=real, generated=generated, generated_with_losses=with_losses, agree=not faults, verdict=" ".join(sentences)
    )


def _faults(generated: GlanceSummary, real: GlanceSummary) -> list[str]:
    """How the generated drivers look away, where that is not as the real ones do."""
    checks = (  # the measure, by how much it may miss, and the words for too little and too much
        ("glance_rate", TOLERANCE * real.glance_rate, "too seldom", "too often"),
        ("glance_mean", TOLERANCE * real.glance_mean, "too briefly", "for too long"),
        ("long_glance_share", LONG_TOLERANCE, "too rarely for over 2 s", "too often for over 2 s"),
    )
    return [
        too_much if generated[measure] > real[measure] else too_little
        for measure, allowed, too_little, too_much in checks
        if abs(generated[measure] - real[measure]) > allowed
    ]


def pooled_looks_away(tables: Iterable[pd.DataFrame], areas: AreaSet) -> GlanceSummary:
    """The measures of the glances off the road in tables that `find_glances` gave."""
    pooled = PooledGlances(len(WHOLES))
    for glances in tables:
        row = glances.groupby(list(KEYS), sort=False, observed=True).ngroup().to_numpy()
        timeline = GlanceSequence(row, glances["start"].to_numpy(), glances["end"].to_numpy(), areas.codes(glances))
        trials = glances.assign(row=row).groupby("row", as_index=False).agg({"start": "min", "end": "max"})
        found = window_glances(timeline, trials, areas)
        pooled.add(found.wholes, found.known_time)
    return pooled.summary(OFF_ROAD)


def _in_words(looks: GlanceSummary) -> str:
    if not looks.glance_count:
        return "no look away"
    return (
        f"{looks.glance_rate:.1f} a minute, of {looks.glance_mean:.2f} s on average, "
        f"{looks.long_glance_share:.0%} of them over 2 s"
    )


def _generate_like(model: GazeModel, paths: ScanPaths, seed: int) -> tuple[ScanPaths, ScanPaths, ScanPaths]:
    """A sample of `paths`; the same, repeated up to MOST_STEPS; and as many generated paths of those lengths."""
    random = np.random.default_rng(seed)
    real = paths.take(sample_of(np.arange(len(paths)), paths, random))
    repeated = ScanPaths.join([real] * max(1, min(MOST_STEPS // len(real.codes), _MOST_REPEATS)))
    return real, repeated, sample_paths(HMM(*model.as_hmm()), repeated.lengths, model.areas, random)


def _with_losses_of(real: ScanPaths, generated: ScanPaths) -> ScanPaths:
    return replace(generated, codes=np.where(real.codes == MISSING, real.codes, generated.codes))


def _intervals(paths: ScanPaths, rate: float) -> pd.DataFrame:
    """Paths as a glances table, with a trial for each."""
    edges = np.union1d(paths.offsets, np.flatnonzero(np.diff(paths.codes)) + 1)
    first = edges[:-1]
    return pd.DataFrame(
        {
            "driver": 0,
            "trial": np.searchsorted(paths.offsets, first, side="right"),
            "start": first / rate,
            "end": edges[1:] / rate,
            "area": pd.Categorical.from_codes(paths.codes[first], pd.Index(paths.alphabet)),
        }
    )
