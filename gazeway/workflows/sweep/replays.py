"""The command that shows a trial of a sweep's cell in the viewer."""

import json
import shlex
from pathlib import Path

from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec
from gazeway.workflows.closed_loop.runs import RunResult
from gazeway.workflows.sweep.grid import Cell

NO_ALERTS = 1e-9  # per hour; at 0, `replay` would look for the monitor's rate itself


def replay_command(
    scenario: object, settings: Cell, monitor: MonitorSpec, result: RunResult, **options: object
) -> str | None:
    """Of its hardest crash, or else its closest call. None if the cell was given by objects that have no name."""
    trials = result.trials
    worst = trials.loc[trials["impact_speed"].fillna(-trials["min_ttc"]).fillna(-float("inf")).idxmax()]
    options |= {
        "driver": int(worst["driver"]),
        "trial": int(worst["trial"]) if result.plan.scenario.trials > 1 else None,
    }
    if not monitor.is_silent:
        options["monitor"] = monitor.name
        settings = {
            **settings,
            "driver.past_alerts_per_hour": result.plan.scenario.driver.past_alerts_per_hour or NO_ALERTS,
        }
    if not isinstance(scenario, str | Path) or not isinstance(options.get("gaze") or "", str | Path):
        return None
    try:
        pairs = [f"{key}={_as_typed(value)}" for key, value in settings.items()]
    except TypeError:
        return None
    words = ["gazeway", "replay", str(scenario), *(word for pair in pairs for word in ("--set", pair))]
    for name, value in options.items():
        words += (
            [] if value is None or value is False else [f"--{name}"] if value is True else [f"--{name}", str(value)]
        )
    return shlex.join(words)


def _as_typed(value: object) -> str:
    """As `--set` reads it."""
    if isinstance(value, dict):
        raise TypeError
    if isinstance(value, str) and value[:1].isalpha() and value not in ("true", "false", "inf", "nan"):
        return value
    return repr(value).removesuffix(".0") if type(value) is float else json.dumps(value)
