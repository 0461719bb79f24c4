"""Recorded rear-end conflicts, rebuilt as scenarios: a real lead, a real approach and the real driver's glances."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.areas import ROAD_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.tables import Name
from gazeway.sim.cars import TOP_SPEED

SPEED_LAG = 0.4  # s by which a recorded speed trails the accelerometer
ACCELEROMETER_GAIN = 0.85  # it over-reads as the body pitches; from regressing speed on its integral
COASTING = 0.7  # s for which the radar extrapolates a track before it drops it
AFTERMATH = 5.0  # s replayed after the real onset
REVERSING = -1.0  # m/s
STRONGEST = 11.0  # m/s² over a second, beyond any car
JUMP = 1.5  # m between two radar samples that their rates do not explain
RULE_LOOMING = 0.2  # 1/s of inverse tau at which the threshold rule answers
RULE_DELAY = 0.4  # s
RATE_SMOOTHING = 0.1  # s, the SD of the filter on the lead's speed
DRIFT_SMOOTHING = 0.7  # s, that on the radar's disagreement with itself
RECENT_SAMPLES = 6  # from which a lost lead's slowing is taken
FEWEST_SAMPLES = 3
CHANNELS = ("speed", "acceleration", "gap", "gap_rate")
NEEDED = (*CHANNELS, "area", "brake_onset")


@dataclass(frozen=True, eq=False)
class RecordedConflict:
    """Series at 10 Hz from time 0. From the real `onset`, the car holds its speed; the lead does as it did."""

    driver: Name
    trial: Name
    onset: float  # s
    time: Array
    speed: Array
    lead_speed: Array
    gap: Array  # NaN until the radar first has the lead
    areas: list[str | None]
    looming_at_onset: float  # 1/s, as recorded
    peak_deceleration: float  # m/s², as recorded
    doubts: tuple[str, ...]  # the plausibility checks that the track fails

    def scenario(self, interruptible: bool = True) -> dict[str, object]:
        first = int(np.argmax(np.isfinite(self.gap)))
        areas = [area or "unknown" for area in self.areas]
        changes = [index for index, area in enumerate(areas) if index == 0 or area != areas[index - 1]]
        lead = {"gap": round(float(self.gap[first]), 2), "speed": round(float(self.lead_speed[first]), 2)}
        return {
            "format": 1,
            "name": f"conflict {self.trial}",
            "description": f"A recorded conflict of driver {self.driver}, who braked at {self.onset:g} s.",
            "duration": round(self.onset + AFTERMATH, 1),
            "road": {"lanes": 1, "curvature": 0},
            "ego": {"profile": self._profile(self.speed)},
            "gaze": {"interruptible": interruptible, "glances": [[_time(index), areas[index]] for index in changes]},
            "actors": {"lead": lead | {"present": first == 0, "profile": self._profile(self.lead_speed)}},
            "triggers": {
                "_lead_tracked": {"when": f"not lead.present and time >= {_time(first)}", "actions": [_PLACE]},
                "conflict": {"when": "lead.ttc < 5", "actions": [{"do": "hazard", "duration": 2 * AFTERMATH}]},
            },
        }

    def _profile(self, speeds: Array) -> list[list[float]]:
        return [[_time(index), round(speed, 3)] for index, speed in enumerate(speeds.tolist())]

    def threshold_rule_onset(self) -> float:
        """The baseline: a fixed delay after the first look at enough looming. Infinite if there is none."""
        looking = pd.Series(self.areas).ffill().fillna("front").isin(ROAD_AREAS).to_numpy()
        due = looking & (self.gap > 0) & (self.speed - self.lead_speed >= RULE_LOOMING * self.gap)
        return float(self.time[due.argmax()] + RULE_DELAY) if due.any() else np.inf


_PLACE = {"do": "place", "actor": "lead"}


def _time(index: int) -> float:
    return round(index * STEP, 1)


def read_conflicts(source: str | Path | Dataset, name: str = "") -> list[RecordedConflict]:
    data = load(source)
    samples = data.read("samples", ["time", *NEEDED]).dropna(axis=1, how="all")
    trials = data.trials.dropna(axis=1, how="all")
    if missing := [name for name in NEEDED if name not in (trials if name == "brake_onset" else samples)]:
        raise UserError(f"{name or source} lacks {', '.join(missing)}. A conflict needs {', '.join(NEEDED)}.")
    onsets = trials.set_index(["driver", "trial"])["brake_onset"]
    drives = samples.groupby(["driver", "trial"])
    return [_rebuild(driver, trial, float(onsets[driver, trial]), rows) for (driver, trial), rows in drives]


def _rebuild(driver: Name, trial: Name, onset: float, rows: pd.DataFrame) -> RecordedConflict:
    recorded_time = rows["time"].to_numpy(float) - rows["time"].iloc[0]
    onset -= rows["time"].iloc[0]
    if min(rows[list(CHANNELS)].count()) < FEWEST_SAMPLES or not 0 <= onset <= recorded_time[-1]:
        raise UserError(
            f"Trial {trial} of driver {driver} has too few samples, or a brake_onset outside them. Remove it."
        )
    time = np.arange(round(max(recorded_time[-1], onset + AFTERMATH) / STEP) + 1) * STEP

    def channel(name: str, lag: float = 0.0) -> Array:
        known = rows[name].notna().to_numpy()
        values = rows[name].to_numpy(float)[known]
        return np.interp(time, recorded_time[known] - lag, values, left=np.nan, right=np.nan)

    acceleration = np.nan_to_num(channel("acceleration"))
    gap = channel("gap")
    gap_rate = channel("gap_rate")
    own_speed = _fused_speed(time, acceleration, channel("speed", SPEED_LAG))
    tracked = np.flatnonzero(np.isfinite(gap + gap_rate))
    if np.isnan(rows["gap"].iloc[-1]):
        tracked = tracked[: max(len(tracked) - round(COASTING / STEP), FEWEST_SAMPLES)]
    lead_speed = _lead_speed(own_speed[tracked], gap[tracked], gap_rate[tracked])
    doubts = _doubts(lead_speed, gap[tracked], gap_rate[tracked])
    lead_speed = _continued(lead_speed, tracked[0], len(time))

    at_onset = round(onset / STEP)
    held_speed = np.r_[own_speed[:at_onset], np.full(len(time) - at_onset, own_speed[at_onset])]
    opening = cumulative_trapezoid((lead_speed - held_speed)[tracked[0] :], dx=STEP, initial=0)
    held_gap = np.r_[np.full(tracked[0], np.nan), max(gap[tracked[0]], 0.1) + opening]
    areas = rows["area"].astype(object)
    areas = areas.where(areas.notna(), None).iloc[np.searchsorted(recorded_time, time + 1e-6) - 1].tolist()
    looming = float(-gap_rate[at_onset] / gap[at_onset])
    return RecordedConflict(
        driver, trial, onset, time, held_speed, lead_speed, held_gap, areas, looming, -acceleration.min(), doubts
    )


def _fused_speed(time: Array, acceleration: Array, speed: Array) -> Array:
    """The accelerometer gives the shape, and the slow speed signal gives its offset and the accelerometer's bias."""
    gained = cumulative_trapezoid(ACCELEROMETER_GAIN * acceleration, time, initial=0)
    known = np.isfinite(speed)
    return np.clip(gained + np.polyval(np.polyfit(time[known], (speed - gained)[known], 1), time), 0, TOP_SPEED)


def _lead_speed(own_speed: Array, gap: Array, gap_rate: Array) -> Array:
    """Own speed plus the radar's rate, lightly smoothed, and corrected so that it adds up to the radar's gap."""
    drift = np.gradient(gap - cumulative_trapezoid(gap_rate, dx=STEP, initial=0), STEP)
    correction = gaussian_filter1d(drift, DRIFT_SMOOTHING / STEP, mode="nearest")
    return gaussian_filter1d(own_speed + gap_rate, RATE_SMOOTHING / STEP, mode="nearest") + correction


def _continued(lead_speed: Array, first: int, length: int) -> Array:
    """Once the radar has lost it, the lead keeps slowing as it last did."""
    recent = lead_speed[-RECENT_SAMPLES:]
    slowing = min((recent[-1] - recent[0]) / max(len(recent) - 1, 1), 0)
    after = lead_speed[-1] + slowing * np.arange(1, length - first - len(lead_speed) + 1)
    return np.clip(np.r_[np.full(first, lead_speed[0]), lead_speed, after], 0, TOP_SPEED)


def _doubts(lead_speed: Array, gap: Array, gap_rate: Array) -> tuple[str, ...]:
    second = round(1 / STEP)
    checks = {
        "the lead reverses": lead_speed.min() < REVERSING,
        "the lead changes speed faster than a car can": (
            abs(lead_speed[second:] - lead_speed[:-second]) > STRONGEST
        ).any(),
        "the radar jumps to another object": (abs(np.diff(gap) - STEP * gap_rate[1:]) > JUMP).any(),
    }
    return tuple(doubt for doubt, failed in checks.items() if failed)
