"""A finished recorder as Arrow tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from gazeway.agents.state import SCENARIO_TASKS, SIDE_TASKS, STAGES
from gazeway.core.records import Array
from gazeway.core.time import SAMPLE_RATE, SAMPLES_PER_STEP, TICK
from gazeway.data.areas import AREAS, GAZE_AREAS
from gazeway.data.objects import OBJECT_KINDS
from gazeway.data.people import REPLAYED
from gazeway.data.schemas import COLUMNS
from gazeway.data.sensors import CHANNELS
from gazeway.engine.outcomes import SAFE_LATERAL_ACCELERATION, SAFE_TTC
from gazeway.engine.recorder import Recorder, TruthRow
from gazeway.engine.simulation import UNFILLED, Simulation
from gazeway.sim.automation import SCENARIO_MODES

_BLOCK = 8192  # records


def build_tables(simulation: Simulation, recorder: Recorder) -> dict[str, pa.Table]:
    builder = _Builder(simulation, recorder)
    return {name: pa.table(getattr(builder, name)()) for name in COLUMNS if name in recorder.tables}


def _named(codes: Array, names: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(names, pa.string()))


class _Builder:
    def __init__(self, simulation: Simulation, recorder: Recorder) -> None:
        self.plan = simulation.plan
        self.world = simulation.world
        self.recorder = recorder
        self.buffers = recorder.buffers
        self.spans = recorder.buffers.spans

    def keys(self, counts: Array | int) -> dict[str, Array]:
        return {key: np.repeat(self.world.trial_states[key], counts) for key in ("driver", "trial")}

    def rows(self, buffer: Array, firsts: Array, counts: Array, columns: Sequence[str]) -> dict[str, Array]:
        return self.keys(counts) | _gather(buffer, firsts, counts, columns)

    def trials(self) -> dict[str, Array]:
        episodes = self.world.episodes
        scenario = self.plan.scenario
        outcome = episodes["outcome"]
        columns = self.keys(1) | {"scenario": np.full(len(episodes), scenario.name)}
        for name in scenario.variables:
            if not name.startswith("_"):
                columns[name] = self.world.values[:, self.plan.script.values.index(name)]
        if self.plan.recorded_people:
            columns[REPLAYED] = np.array(self.plan.recorded_people)[episodes["driver"]["gaze"]["person"]]
        columns["duration"] = episodes["clock"]["time"]
        columns |= {name: outcome[name] for name in COLUMNS["trials"] if name in (outcome.dtype.names or ())}
        columns["start_automation"] = np.array(SCENARIO_MODES)[outcome["start_automation"]]
        columns["start_side_task"] = np.array(SCENARIO_TASKS)[outcome["start_side_task"]]
        smooth = outcome["peak_lateral_acceleration"] < SAFE_LATERAL_ACCELERATION
        columns["safe"] = smooth & (outcome["min_ttc"] > SAFE_TTC) & ~outcome["stranded"]
        columns["min_ttc"] = np.where(np.isinf(outcome["min_ttc"]), np.nan, outcome["min_ttc"])
        columns["traffic_collisions"] = episodes["flow"]["collisions"]
        return {name: pa.array(np.array(values), from_pandas=True) for name, values in columns.items()}

    def sampled(self, columns: Sequence[str]) -> dict[str, Array]:
        firsts, counts = (self.spans[name] * SAMPLES_PER_STEP for name in ("first_step", "steps"))
        return self.rows(self.buffers.samples, firsts, counts, columns)

    def samples(self) -> dict[str, Array]:
        columns = self.sampled(list(CHANNELS))
        if unfilled := [name for name in CHANNELS if (columns[name][:1] == UNFILLED).any()]:
            raise NotImplementedError(f"Nothing in the simulation fills the sensor channels {unfilled}.")
        whole = {name: columns[name].astype(np.int8) for name, channel in CHANNELS.items() if channel.whole}
        return columns | whole | {"area": _named(columns["area"], GAZE_AREAS)}

    def glances(self) -> dict[str, Array]:
        """A sample stands for the tick that ends with it, so the glances span the trial from 0."""
        samples = self.sampled(["time", "area"])
        time = samples["time"]
        area = samples["area"]
        firsts = np.flatnonzero(np.r_[True, (area[1:] != area[:-1]) | (time[1:] < time[:-1])])
        starts = np.round((time[firsts] - TICK) * SAMPLE_RATE) / SAMPLE_RATE
        keys = {key: samples[key][firsts] for key in ("driver", "trial")}
        return keys | {
            "start": starts,
            "end": time[np.r_[firsts[1:], len(time)] - 1],
            "area": _named(area[firsts], GAZE_AREAS),
        }

    def objects(self) -> dict[str, Array]:
        firsts = self.spans["first_object"]
        counts = self.spans["objects"]
        columns = self.rows(self.buffers.detection_times.view([("time", float)]), firsts, counts, ["time"])
        columns |= _gather(self.buffers.detections, firsts, counts, list(COLUMNS["objects"])[1:])
        return columns | {"kind": _named(columns["kind"], OBJECT_KINDS), "area": _named(columns["area"], AREAS)}

    def traffic(self) -> dict[str, Array]:
        firsts = self.spans["first_object"]
        counts = self.spans["traffic"]
        columns = self.rows(self.buffers.traffic, firsts, counts, list(COLUMNS["traffic"]))
        return columns | {"kind": _named(columns["kind"], OBJECT_KINDS), "area": _named(columns["area"], AREAS)}

    def events(self) -> dict[str, Array]:
        events = self.recorder.events[: self.recorder.event_count]
        events = events[np.argsort(events["episode"], kind="stable")]
        keys = self.keys(np.bincount(events["episode"], minlength=len(self.spans)))
        return keys | {"time": events["tick"] / SAMPLE_RATE, "kind": _named(events["kind"], self.plan.script.events)}

    def truth(self) -> dict[str, Array]:
        names = [name for name in TruthRow.__annotations__ if name != "estimate" or self.recorder.has_estimates]
        columns = self.rows(self.buffers.truth, self.spans["first_step"], self.spans["steps"], names)
        behaviours = (
            ["replay"] * len(self.plan.gaze.behaviours) if self.plan.gaze.replayed else self.plan.gaze.behaviours
        )
        distinct, codes = np.unique(behaviours, return_inverse=True)
        columns["behaviour"] = _named(codes.astype(np.int16)[columns["behaviour"]], distinct.tolist())
        labels = {"area": GAZE_AREAS, "side_task": SIDE_TASKS, "stage": STAGES}
        return columns | {name: _named(columns[name], words) for name, words in labels.items()}


def _gather(buffer: Array, firsts: Array, counts: Array, names: Sequence[str]) -> dict[str, Array]:
    """Fields of each trial's records as columns, a block at a time so that the records stay in the cache."""
    total = int(counts.sum())
    columns = {name: _pooled(total, buffer.dtype[name]) for name in names}
    row = 0
    for first, count in zip(firsts.tolist(), counts.tolist(), strict=True):
        for start in range(first, first + count, _BLOCK):
            block = buffer[start : min(start + _BLOCK, first + count)]
            for name, column in columns.items():
                column[row : row + len(block)] = block[name]
            row += len(block)
    return columns


def _pooled(length: int, dtype: np.dtype) -> Array:
    """An array in Arrow's memory pool, which reuses its pages from one batch to the next."""
    return np.frombuffer(pa.allocate_buffer(length * dtype.itemsize), dtype)
