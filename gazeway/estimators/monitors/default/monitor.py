"""The default monitor, its variants, and the file of its fitted figures."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.errors import check_choice
from gazeway.core.records import Array
from gazeway.core.settings import pack
from gazeway.estimators.monitors.compiled import CompiledMonitor
from gazeway.estimators.monitors.default.dangers import Danger
from gazeway.estimators.monitors.default.policy import DefaultState, OddsInput, Tuning, default_policy

FILE = Path(__file__).with_name("fitted.json")
BOTH = "default"
GAZE_ONLY = "default-gaze-only"
TRAFFIC_ONLY = "default-traffic-only"
VARIANTS = (BOTH, GAZE_ONLY, TRAFFIC_ONLY)


@cache
def bundled_fit() -> dict[str, Any]:
    return json.loads(FILE.read_bytes())


class DefaultMonitor(CompiledMonitor):
    """Alerts when that is likely to prevent a crash, given the dangers that it senses and what the driver has seen.

    It also brakes for what it would hit, and holds back unsafe lane changes. `fallback` is true for a driver whose
    gaze has been lost or frozen for 3 s: the monitor then goes by the traffic alone, and adds regular reminders.

    Parameters
    ----------
    name : {"default", "default-gaze-only", "default-traffic-only"}
        The variant.
    threshold : float
        Above 0 and below 1. It moves the alerts, and never the interventions.
    fit : dict, optional
        The `policy`, and each variant's `weights`, in place of the bundled ones.
    """

    state = DefaultState
    update = default_policy

    def __init__(self, name: str = BOTH, threshold: float = 0.5, fit: Mapping[str, Any] | None = None) -> None:
        check_choice("monitor", name, VARIANTS)
        super().__init__(threshold)
        self.name = name
        self.fit = fit or bundled_fit()

    def settings(self) -> Array:
        fixed = {"reads_gaze": self.name != TRAFFIC_ONLY, "reads_traffic": self.name != GAZE_ONLY}
        weights = {"weights": self._weights(self.name), "weights_without_gaze": self._weights(TRAFFIC_ONLY)}
        return pack(Tuning, {**self.fit["policy"], **fixed, **weights, "scale": super().settings()})

    def _weights(self, variant: str) -> Array:
        weights = self.fit["weights"][variant]
        return np.array([[weights[danger][name] for name in names_of(OddsInput)] for danger in names_of(Danger)])
