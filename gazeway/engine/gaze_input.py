"""What a user may give as gaze: nothing, a gaze model, an hmmlearn model, a recording, or the path of a file."""

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazeway.agents.gaze_models import manual_gaze, phone_gaze, supervising_gaze
from gazeway.agents.gaze_sources import GazeContext, GazeSource, Recording, pack_models, pack_recordings
from gazeway.analysis.sequences.gaze_model import CategoricalHMM, GazeModel
from gazeway.core.errors import UserError
from gazeway.data.areas import GAZE_AREAS, UNKNOWN
from gazeway.data.people import in_rank_order, people_of, person_name
from gazeway.scenarios import Scenario
from gazeway.scenarios.fields import MAX_DURATION

if TYPE_CHECKING:
    from gazeway.data.dataset import Dataset

SHORTEST = 1e-3  # s of a glance or a model's step
HMM_RATE = 10.0  # Hz, of an hmmlearn model that is given as it is


def gaze_source(scenario: Scenario, gaze: Any, leave_out: Collection[str] = ()) -> GazeSource:
    """Pack `gaze` for the engine. A recording is replayed as its glances, without the people in `leave_out`."""
    if isinstance(gaze, GazeSource):
        return gaze
    if gaze is None and scenario.gaze.glances:
        return pack_recordings({"scenario": [_scripted(scenario.gaze.glances)]})
    if gaze is None:
        return _bundled(scenario.driver.scan_interval, scenario.driver.scan_interval_spread, scenario.driver.phone_stay)
    gaze = getattr(gaze, "model", gaze)  # what fit_gaze returns
    if isinstance(gaze, str | Path) and Path(gaze).suffix.lower() == ".json":
        return gaze_source(scenario, GazeModel.load(gaze))._replace(files=(gaze,))
    if isinstance(gaze, CategoricalHMM):
        if gaze.emissionprob_.shape[1] != len(GAZE_AREAS):
            raise UserError("Name the HMM's symbols and its rate: pass GazeModel.from_hmmlearn(model, areas, rate).")
        gaze = GazeModel.from_hmmlearn(gaze, GAZE_AREAS, HMM_RATE)
    if isinstance(gaze, GazeModel):
        if gaze.rate > 1 / SHORTEST:
            raise UserError(f"The gaze model's rate is {gaze.rate:g} Hz. Give one of at most {1 / SHORTEST:g} Hz.")
        return pack_models([gaze] * len(GazeContext))
    from gazeway.data.loading import load  # an environment without a recording needs no pandas

    data = load(gaze)
    recordings = {name: own for name, own in _recorded(data, gaze).items() if person_name(name) not in leave_out}
    if not recordings:
        raise UserError(f"A monitor was trained on every person in {gaze}. Replay others, or fit a gaze model to them.")
    return pack_recordings(recordings)._replace(files=data.sources)


@lru_cache(maxsize=8)
def _bundled(scan_interval: float, scan_spread: float, phone_stay: float) -> GazeSource:
    models = [manual_gaze(), supervising_gaze(scan_interval, scan_spread), phone_gaze(phone_stay)]
    return pack_models(models)._replace(bundled=True)


def _scripted(glances: list[tuple[float, str]]) -> Recording:
    """Each glance lasts until the next; the first begins at 0 and the last never ends."""
    starts = [0.0, *(start for start, _ in glances[1:]), MAX_DURATION + 1]
    codes = [GAZE_AREAS.index(area) if area in GAZE_AREAS else UNKNOWN for _, area in glances]
    return [(code, end - start) for code, (start, end) in zip(codes, pairwise(starts), strict=True)]


def _recorded(data: "Dataset", source: object) -> dict[str, list[Recording]]:
    """The recordings of each person, by the first name that they go by."""
    from gazeway.data.glances import glances_before_event
    from gazeway.data.schemas import KEYS
    from gazeway.data.tables import in_key_order, trial_spans

    glances = glances_before_event(data)
    if glances.empty or glances["area"].isna().all():
        raise UserError(f"{source} holds no glances to replay. It needs gaze areas, as intervals or as samples.")
    people = people_of(data)
    seconds = (glances["end"] - glances["start"]).clip(lower=SHORTEST)
    looks = list(zip(glances["area"].cat.codes.tolist(), seconds.tolist(), strict=True))
    recordings: dict[str, list[Recording]] = {}
    for (driver, _), (first, stop) in trial_spans(in_key_order(glances[list(KEYS)])).items():
        recordings.setdefault(people[driver], []).append(looks[first:stop])
    spellings = {person_name(driver): str(driver) for driver in reversed(data.drivers)}
    return {spellings.get(person, person): recordings[person] for person in in_rank_order(recordings)}
