"""Score the default distraction estimator against the published methods, on unseen simulated drivers.

python scripts/score_distraction.py [--train 20] [--test 20] [--seed 0]

Every model is trained once, on the study's drives with the usual driver. It is then scored on other people, also with
load that acts differently and with a worse tracker. Last, the default alone is scored on each short scenario.
"""

import argparse

import pandas as pd

import gazeway
from gazeway.estimators.scoring import predictions, scores
from gazeway.scenarios import load_scenario
from gazeway.studies.liang_2007.lead_braking import at_same_moments, compare_with_default, stage_contenders

TABLES = ["samples", "truth"]
SHORT_SCENARIOS = ("lead-braking", "silent-failure", "takeover")


def conditions() -> dict[str, dict]:
    driver = load_scenario("lead-braking").driver

    def scaled(**factors: float) -> dict:
        return {f"driver.{name}": factor * getattr(driver, name) for name, factor in factors.items()}

    return {
        "as trained": {},
        "load 0.6 times as strong": scaled(susceptibility=0.6),
        "load 1.5 times as strong": scaled(susceptibility=1.5),
        "load builds and fades half as fast": scaled(load_rise=2, load_fade=2),
        "load does not narrow fixations": scaled(load_narrowing=0),
        "vehicle tracker": {"tracker": "vehicle"},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=20, help="drivers to learn from")
    parser.add_argument("--test", type=int, default=20, help="drivers to score")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    def drivers(scenario: str, count: int, unseen: bool, **options: object) -> gazeway.Dataset:
        seed = arguments.seed + unseen
        return gazeway.generate(scenario, drivers=count, seed=seed, tables=TABLES, workers=1, **options)

    known = drivers("lead-braking", arguments.train, False, study=True)
    fitted = {name: each.fit(known) for name, each in stage_contenders().items()}
    for condition, settings in conditions().items():
        data = drivers("lead-braking", arguments.test, True, study=True, settings=settings)
        examples = {}  # the two published methods share their windows
        for each in fitted.values():
            if (key := (each.method == "default", each.window)) not in examples:
                examples[key] = each.examples(data)
        predicted = {
            name: predictions([(each, examples[each.method == "default", each.window])])
            for name, each in fitted.items()
        }
        found = compare_with_default(at_same_moments(predicted))
        ours, theirs = (found["scores"][name] for name in ("default", found["baseline"]))
        low, high = found["interval"]
        print(
            f"{condition}: default {ours['accuracy']:.1%} (Brier {ours['brier']:.3f}), {found['baseline']} "
            f"{theirs['accuracy']:.1%}, commoner answer {ours['majority_baseline']:.1%}; "
            f"{found['reduction']:.0%} fewer errors ({low:.0%} to {high:.0%})",
            flush=True,
        )

    short = {}
    for scenario in SHORT_SCENARIOS:
        default = gazeway.train("distraction", drivers(scenario, 10 * arguments.train, False))
        short[scenario] = scores(
            predictions([(default, default.examples(drivers(scenario, 10 * arguments.test, True)))])
        )
    print(pd.DataFrame(short).T[["accuracy", "majority_baseline", "auc", "brier"]].astype(float).round(3))


if __name__ == "__main__":
    main()
