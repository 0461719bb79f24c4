"""Reproduce the three studies with seed 0, and write their tables in docs/estimators/results.md.

python scripts/score_studies.py [STUDY ...]
"""

import sys

from estimator_results import publish, saving

import gazeway

PUBLISHED_SAVING = (0.83 - 0.69) / (1 - 0.69)  # from Hayashi et al.'s two accuracies
PROTOCOLS = {"same_protocol": "Same protocol", "held_out": "Held out", "shuffled_labels": "Shuffled labels"}


def percent(value):
    return f"{value:.1%}" if isinstance(value, float) else value or ""


def comparison(rows):
    return [
        {"Method": row.method, "Published": percent(row.published)}
        | {heading: percent(row[key]) for key, heading in PROTOCOLS.items()}
        for row in rows
    ]


def findings(rows):
    return [dict(zip(("Finding", "Published", "Here"), map(str, row), strict=True)) for row in rows]


def takeover(result):
    by_subject = result.leave_one_subject_out
    context = saving(result.further_drivers["traffic_context"])
    publish("hayashi", comparison(result.comparison))
    rows = [
        ("Takeovers performed well", *map(percent, result.safe_share.values())),
        ("Accuracy with a whole driver left out", *map(percent, by_subject.values())),
        ("Variables kept", *result.variables_kept.values()),
        (
            "Errors of `glance-svm` that `hayashi` saves",
            f"{PUBLISHED_SAVING:.0%}",
            f"{context}, on 100 further drivers",
        ),
    ]
    publish("hayashi-findings", findings(rows))


def lead_braking(result):
    publish("liang", comparison(result.comparison))
    gains = [
        {"Gain in balanced accuracy, points": row["contrast"]}
        | {heading: f"{100 * row[key]:+.1f}" for key, heading in PROTOCOLS.items()}
        for row in result.findings
    ]
    publish("liang-findings", gains)


def silent_failure(result):
    drives = len(result.responses)
    publish("schwarz", comparison(result.comparison[:1]))
    rows = [
        (
            "Collisions among the slowest to look up",
            "3 of 3",
            f"{result.collisions_among_slowest} of {result.collisions}",
        ),
        ("Drivers who are engaged at the reveal", "0 of 24", f"{result.engaged_before} of {drives}"),
        (
            "Responses in the central 90% of the forecast",
            "as plotted",
            f"{result.within_forecast * drives:.0f} of {drives}",
        ),
    ]
    publish("schwarz-findings", findings(rows))


STUDIES = {"takeover": takeover, "lead-braking": lead_braking, "silent-failure": silent_failure}

if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        STUDIES[name](gazeway.reproduce(name))
