"""Print the tables on the `default` monitor in docs/closed-loop.md.

    python scripts/score_default_monitor.py [TRIALS]

Seed 0 draws other people than those that the monitor was built on.
"""

import sys

import gazeway
from gazeway.core.progress import say, showing_progress
from gazeway.estimators.monitors.default import VARIANTS
from gazeway.estimators.monitors.rules import RULES
from gazeway.workflows.closed_loop.measures import TITLES, in_words
from gazeway.workflows.stress.conditions import unseen_gaze

THRESHOLDS = (0.2, 0.35, 0.6, 0.7, 0.8, 0.9)  # beside the published limits, at 0.5
CONDITIONS = {
    "`vehicle` tracker": {"tracker": "vehicle"},
    "Blind tracker": {"settings": {"tracker.blind_at": 2}},
    "Frozen tracker": {"settings": {"tracker.freeze_at": 2}},
    "`high-trust` population": {"settings": {"population": "high-trust"}},
    "`heavy-phone` population": {"settings": {"population": "heavy-phone"}},
    "Unseen gaze: long spells": {"gaze": unseen_gaze("long spells")},
    "Unseen gaze: sightseeing": {"gaze": unseen_gaze("sightseeing")},
    "No habituation": {"settings": {"driver.habituation": 0}},
    "The lead swerves four times as often": {"settings": {"swerve_interval": 15}},
}


def table(head, lines):
    print(
        *(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *lines)), sep="\n", end="\n\n", flush=True
    )


def cell(row, measure):
    return in_words(measure, row[measure], row["intervals"][measure])


def monitors_table(rows, measures):
    lines = [[f"`{row['monitor']}`", *(cell(row, name) for name in measures), *alert_cells(row)] for row in rows]
    table(["Monitor", *(TITLES[name] for name in measures), "Alerts per hour", "Needless", "Side task kept"], lines)


def alert_cells(row):
    return f"{row['alerts_per_hour']:.0f}", f"{row['needless_alerts_per_hour']:.0f}", f"{row['side_task_kept']:.0%}"


def crashes_and_alerts(row):
    return f"{row['crash_rate']:.1%} at {row['alerts_per_hour']:.0f}/h"


def fewest_crashes(rows):
    return min(rows, key=lambda row: row["crash_rate"])


def compare(scenario, monitors, trials, **options):
    say(f"{scenario}: {len(monitors)} monitors {options.get('settings', '')}")
    with showing_progress(False):
        return gazeway.compare(scenario, monitors, trials, **options)


def main(trials=3000):
    # The rules' thresholds are picked on other drivers than those that they are scored on.
    swept = [*RULES, *(f"{rule}@{threshold}" for rule in RULES for threshold in THRESHOLDS)]
    *tried, default = compare("silent-failure", [*swept, "default"], trials // 4, seed=1)
    best = fewest_crashes(tried)["monitor"]
    as_sparing = fewest_crashes(row for row in tried if row["alerts_per_hour"] <= 1.2 * default["alerts_per_hour"])
    monitors = ["none", *RULES, best, as_sparing["monitor"], *VARIANTS, "always", "truth"]
    rows = compare("silent-failure", list(dict.fromkeys(monitors)), trials)
    monitors_table(rows, ["crash_rate"])

    rivals = ["none", fewest_crashes(row for row in rows if row["monitor"] in RULES)["monitor"], "default"]
    changed = {name: compare("silent-failure", rivals, trials // 3, **options) for name, options in CONDITIONS.items()}
    table(
        ["Condition", *(f"`{name}`" for name in rivals)],
        [[name, *map(crashes_and_alerts, rows)] for name, rows in changed.items()],
    )

    monitors = ["none", "attend", *VARIANTS, "truth"]
    monitors_table(compare("takeover", monitors, trials // 3), ["safe_share", "crash_rate"])
    monitors_table(compare("lead-braking", monitors, trials // 6), ["response_time", "min_ttc"])


if __name__ == "__main__":
    with showing_progress():
        main(*map(int, sys.argv[1:]))
