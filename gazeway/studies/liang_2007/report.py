"""The page that `reproduce lead-braking` writes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.reports.wording import fewer_or_more
from gazeway.workflows.evaluate.report import draw_calibration, draw_roc

HEADS = {"same_protocol": "Same protocol", "held_out": "Held out", "shuffled_labels": "Shuffled labels"}


def lead_braking_report(result: Mapping[str, Any], models: pd.DataFrame, predicted: Mapping[str, Any]) -> Report:
    extent = "" if result["full"] else " Each driver took a third of the settings, on a coarse grid; --full runs all."
    report = Report(
        "Detecting cognitive distraction: Liang, Reyes and Lee (2007)",
        f"{result['drivers']} simulated drivers made six drives of 15 minutes, four with a spoken stock ticker, and "
        f"{result['models']:,} models were fitted to them.{extent} The published values are of people, so a higher or "
        "lower score here says nothing about which method is better on people.",
    )
    report.text(
        "The study defines distraction in four ways. STAGE: the ticker is running. DRIVE: it runs at some time in the "
        "drive. STEER and RT: the driver's steering error, or their time to release the accelerator, is in their own "
        "upper quartile."
    )
    report.table(
        [
            {"Accuracy of": row["method"], "Published": _percent(row["published"])}
            | {head: _percent(row[name]) for name, head in HEADS.items()}
            for row in result["comparison"]
        ],
        "The published protocol trains and tests on windows drawn at random from one driver, so a test window has "
        "overlapping neighbours in training. Held out: whole drives, or in the last two rows whole drivers. Shuffled: "
        "the published protocol with labels moved between drives, where an honest score is 50%.",
    )
    _add_sweep(report, result, models)
    _add_unseen_drivers(report, result["unseen_drivers"], predicted)
    report.heading("What the ticker does to driving")
    report.table(
        [
            {
                "Drives": f"{row['drives']} {'with' if row['ticker'] else 'without'} the ticker",
                "Accelerator release, s": row["release_time"],
                "Least time to collision, s": row["min_ttc"],
                "Cyclists detected": _percent(row["cyclists_detected"]),
                "Collisions": row["collisions"],
            }
            for row in result["driving"]
        ],
        "Release times are split by whether the ticker was running when the lead braked.",
    )
    report.text(
        "Reconstructed, since the source gives no detail: the eye-movement likelihoods, the choice of C and gamma by "
        "cross-validation among the training windows, and a window's STAGE label, which is that of its end."
    )
    return report


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _add_sweep(report: Report, result: Mapping[str, Any], models: pd.DataFrame) -> None:
    report.heading("Which findings reappear")
    report.table(
        [
            {"Gain in points from": row["contrast"]} | {head: f"{100 * row[name]:+.1f}" for name, head in HEADS.items()}
            for row in result["findings"]
        ],
        "Balanced accuracy. All rows but the first are of SVMs under DRIVE and STAGE. A gain that shuffled labels also "
        "show comes from the protocol; one that survives holding out comes from the driver.",
    )
    svm = models[(models["method"] == "svm") & models["definition"].isin(["drive", "stage"])]
    with report.figure("SVMs under DRIVE and STAGE, by window and overlap.") as figure:
        for axes, (protocol, head) in zip(figure.subplots(1, 3, sharey=True), HEADS.items(), strict=True):
            means = svm[svm["protocol"] == protocol].groupby(["window", "overlap"])["balanced_accuracy"].mean()
            for overlap, line in means.unstack().items():
                axes.plot(line.index.astype(str), line, "o-", markersize=4, label=f"{overlap:.0%}")
            axes.axhline(0.5, color=palette.GREY, linestyle=":", linewidth=1)
            axes.set(title=head, xlabel="Window, s", ylim=(0.45, 1))
        figure.axes[0].set_ylabel("Balanced accuracy")
        figure.axes[1].legend(title="Overlap", ncols=2, loc="upper center")
    report.heading("Definitions and feature sets")
    published = result["published"]
    report.table(
        _means(models.assign(definition=models["definition"].str.upper()), ["definition", "method"]),
        f"Means over drivers and settings. Published d': {published['svm']['d_prime']} for the SVM and "
        f"{published['logistic']['d_prime']} for logistic regression. A β above 1 is conservative.",
    )
    report.table(_means(svm, ["feature_set"]), "SVMs under DRIVE and STAGE.")


def _means(models: pd.DataFrame, keys: list[str]) -> list[dict[str, Any]]:
    rows = []
    for values, own in models.groupby(keys, sort=False):
        means = (
            own.groupby("protocol")[["accuracy", "d_prime", "beta", "majority_baseline"]].mean().reindex(list(HEADS))
        )
        row = {key.replace("_", " ").capitalize(): value for key, value in zip(keys, values, strict=True)}
        for name, head in HEADS.items():
            accuracy, d_prime, beta, _ = means.loc[name]
            row[f"{head}: accuracy, d', β"] = f"{accuracy:.1%}, {d_prime:.2f}, {beta:.2f}"
        rows.append(row | {"Commoner answer": _percent(means.loc["held_out", "majority_baseline"])})
    return rows


def _add_unseen_drivers(report: Report, unseen: Mapping[str, Any], predicted: Mapping[str, Any]) -> None:
    report.heading("One model for unseen drivers")
    errors = fewer_or_more(unseen["reduction"], unseen["interval"], "errors")
    report.text(
        f"On the STAGE label, the default makes {errors} than the best published setting, {unseen['baseline']}."
    )
    report.table(
        [
            {
                "Method": name,
                "Accuracy": _percent(each["accuracy"]),
                "95% interval": " to ".join(map(_percent, each["intervals"]["accuracy"])),
                "AUC": f"{each['auc']:.2f}",
                "d'": f"{each['d_prime']:.2f}",
                "β": f"{each['beta']:.2f}",
                "Brier score": f"{each['brier']:.3f}",
            }
            for name, each in unseen["scores"].items()
        ],
        "Each fold holds out whole drivers, and all methods are scored at the same moments. "
        "Always giving the commoner answer scores "
        f"{unseen['scores']['default']['majority_baseline']:.1%}.",
    )
    with report.figure("The dotted lines mark chance on the left, and perfect calibration on the right.") as figure:
        left, right = figure.subplots(1, 2)
        for name in ("default", unseen["baseline"]):
            draw_roc(left, predicted[name], name)
            draw_calibration(right, predicted[name], name)
        left.legend(loc="lower right")
