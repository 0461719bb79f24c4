"""Score the `default` monitor and its rivals on seed 0, and write the results into docs/assessment.md.

python scripts/build_default_monitor.py --leave-one-out FOLDER
python scripts/score_default_monitor.py FOLDER
"""

import argparse
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gazeway
from gazeway.core.progress import showing_progress
from gazeway.core.records import Array
from gazeway.data.alerts import NO_ALERT
from gazeway.estimators import BaseMonitor, make_monitor
from gazeway.estimators.monitors.default.monitor import GAZE_ONLY, TRAFFIC_ONLY, DefaultMonitor
from gazeway.scenarios.suite import SUITE_HAZARDS
from gazeway.workflows.assess.bench import SuiteBench
from gazeway.workflows.assess.drives import Contender
from gazeway.workflows.assess.report import advantage_table, ranking_table, share_in_words
from gazeway.workflows.assess.results import Assessment, Budget
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec
from gazeway.workflows.closed_loop.runs import Runner

PAGE = Path(__file__).parents[1] / "docs" / "assessment.md"
TRIALS = 32_000
DRAW_TRIALS = 3000  # about a hundred crashes
RULES = ("attend", "euro-ncap", "addw", "r171", "openpilot", "adaptive-fcw")
RULE_EFFORT = (0.03, 1.0)
LEFT_OUT_DRIVES = 600  # for each threshold
COMBINED = "adaptive-fcw with blind-spot"


class Combined(BaseMonitor):
    """The strongest simple rival that has the actions of `default`."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.ahead = make_monitor("adaptive-fcw").at_threshold(threshold)
        self.beside = make_monitor("blind-spot")

    def at_threshold(self, threshold: float) -> "Combined":
        return Combined(threshold)

    def reset(self, mask: Array) -> None:
        self.ahead.reset(mask)
        self.beside.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        beside = self.beside.act(samples, objects)
        return np.where(beside == NO_ALERT.value, self.ahead.act(samples, objects), beside)


def markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def margins_in_draws(rows: Assessment) -> str:
    left: dict[str, list[float]] = {}
    for line in rows.draws:
        left.setdefault(str(line["monitor"]), []).append(1 - float(line["crashes_prevented"]))
    own = np.array(left.pop("default"))
    other_gaze = np.array(left["default with another driver's gaze"])
    best = np.min([shares for name, shares in left.items() if "another driver" not in name], axis=0)
    gains = {"the draw's best rival": 1 - own / best, "itself with another driver's gaze": 1 - own / other_gaze}
    print({name: np.sort(gain).round(2).tolist() for name, gain in gains.items()})
    return f"Over the {len(own)} draws, of {DRAW_TRIALS:,} hazards each, `default` left " + ", and ".join(
        f"{gain.min():.0%} to {gain.max():.0%} fewer crashes than {name} (median {np.median(gain):.0%})"
        for name, gain in gains.items()
    )


def rivals(trials: int) -> list[dict[str, str]]:
    bench = SuiteBench(Runner(trials), {})
    names = ("default", TRAFFIC_ONLY, GAZE_ONLY, *RULES)
    contenders = bench.fit({name: Contender(monitor_spec(name)) for name in names}, Budget())
    scores, _ = bench.score(contenders, dict.fromkeys(names, RULE_EFFORT) | dict.fromkeys(names[:2], (1.0, 1.0)))
    return [
        {
            "Monitor": f"`{name}`",
            "Threshold": f"{contenders[name].spec.threshold or 0.5:.2f}",
            "Crashes prevented": share_in_words(own.summary(), "crashes_prevented"),
            "Alerts/h": f"{own.summary()['alerts_per_hour']:.1f}",
            "Side task kept": f"{own.summary()['side_task_kept']:.0%}",
            "`default` has fewer by": share_in_words(scores["default"].advantage(name, own), "fewer_crashes"),
        }
        for name, own in scores.items()
    ]


def left_out(folder: Path, trials: int) -> list[str]:
    """The share that `default` prevents in each hazard, when fitted without it."""
    fits = {name: json.loads((folder / f"{name}.json").read_text()) for name in SUITE_HAZARDS}
    contenders = {name: Contender(monitor_spec(DefaultMonitor(fit=fit))) for name, fit in fits.items()}
    shares = []
    for name, contender in (
        SuiteBench(Runner(trials), {}, ordinary_drives=LEFT_OUT_DRIVES).fit(contenders, Budget()).items()
    ):
        bench = SuiteBench(Runner(trials // len(SUITE_HAZARDS)), {}, hazards=[name])
        scores, _ = bench.score({name: contender}, {name: (1.0, 1.0)})
        shares.append(share_in_words(scores[name].summary(), "crashes_prevented"))
    return shares


def results(folder: Path, trials: int) -> str:
    rows = gazeway.assess({"default": "default", COMBINED: Combined}, trials, draw_trials=DRAW_TRIALS)
    default, combined = rows[:2]
    print(markdown(ranking_table(rows)), markdown(advantage_table(rows)), sep="\n\n", flush=True)
    hazards = [
        {
            "Hazard": f"`{own.hazard}`",
            "Crash rate with no monitor": f"{own.unmonitored_crash_rate:.1%}",
            "`default` prevents": share_in_words(own, "crashes_prevented"),
            "Fitted without that hazard": without,
            COMBINED: share_in_words(rival, "crashes_prevented"),
        }
        for own, rival, without in zip(default.hazards, combined.hazards, left_out(folder, trials), strict=True)
    ]
    parts = [
        f"{trials:,} hazards, of which {rows[2].crash_rate:.1%} end in a crash with no monitor, and "
        f"{rows.ordinary_hours:.0f} hours of ordinary driving. The two collision warnings are also run together, as "
        "the strongest simple rival that has the actions of `default`.",
        markdown(ranking_table(rows)),
        f"That share is net of the {default.crashes_caused:.0%} that come only with `default`. It prevents "
        f"{default.severity_prevented:.0%} of the severity, and leaves {default.side_task_kept:.0%} of the side task. "
        "It gives "
        f"{default.alerts_per_hazard:.1f} alerts and {default.interventions_per_hazard:.1f} interventions for each "
        f"hazard, and {default.urgent_share:.0%} of its alerts in ordinary driving are urgent.",
        markdown([line for line in advantage_table(rows) if line["Monitor"] == "default"]),
        f"{margins_in_draws(rows)}.",
        markdown(hazards),
        "The variants of `default` and the published rules, in the same trials, each at the threshold that "
        "fits the budget. A rule's published limits are those of 0.5.",
        markdown(rivals(trials)),
    ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="of the monitors that were each fitted without one hazard")
    parser.add_argument("--trials", type=int, default=TRIALS)
    options = parser.parse_args()
    with showing_progress():
        text = results(options.folder, options.trials)
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(r"(?s)(?<=<!-- results -->\n).*(?=<!-- /results)", lambda _: f"{text}\n", page), "utf-8")
