"""A power analysis in words, for the terminal and the report."""

import math

from gazeway.workflows.power.results import ContrastPower, PowerAnalysis


def amount(result: PowerAnalysis, value: float, sign: str = "") -> str:
    if math.isnan(value):
        return "n/a"
    return f"{value:{sign}.1%}" if result.is_yes_or_no else f"{value:{sign}#.3g}".rstrip(".")


def with_interval(result: PowerAnalysis, value: float, interval: list[float], sign: str = "") -> str:
    low, high = interval
    ends = f" ({amount(result, low, sign)} to {amount(result, high, sign)})" if low < high else ""
    return amount(result, value, sign) + ends


def verdict(result: PowerAnalysis, contrast: ContrastPower) -> str:
    if math.isnan(contrast.difference):
        return f"{contrast.contrast} cannot be tested, as one side never has a {result.measure}."
    if not contrast.sd and not contrast.effect:
        return f"{contrast.contrast} cannot be tested, as it is 0 in every simulated person."
    if contrast.effect_from == "none":
        return f"{contrast.contrast} has no clear effect in the model. To plan for one, give --effect."
    owner = "your" if contrast.effect_from == "user" else "the model's"
    effect = f"{owner} effect of {amount(result, contrast.effect, '+')}"
    if contrast.needed is None:
        most = contrast.participants[-1]
        return f"{contrast.contrast} has {contrast.power[-1]:.0%} power with {most} participants, for {effect}."
    count = f"{'only' if contrast.needed == contrast.participants[0] else 'about'} {contrast.needed}"
    return f"{contrast.contrast} needs {count} participants for {result.target:.0%} power, with {effect}."


def missing_values(result: PowerAnalysis) -> str:
    """A warning where some trials have no value; else nothing."""
    usable = min(each.usable_share for each in result.contrasts)
    missing = max(each.missing_share for each in result.cells)
    if not missing:
        return ""
    return (
        f"Up to {missing:.0%} of a cell's trials have no {result.measure}, as when no hazard or no response comes. "
        f"That leaves up to {1 - usable:.0%} of the participants out of a test, and the numbers allow for it."
    )


def contrasts_in_words(result: PowerAnalysis) -> list[dict[str, str]]:
    return [
        {
            "Contrast": each.contrast,
            "Participants": str(each.needed or (f"over {each.participants[-1]}" if each.effect else "n/a")),
            "For an effect of": amount(result, each.effect, "+") if each.effect else "none",
            "Model's difference": with_interval(result, each.difference, each.interval, "+"),
            "Cohen's d": "n/a" if math.isnan(each.cohens_d) else f"{each.cohens_d:+.2f}",
            "Kind": each.kind,
        }
        for each in result.contrasts
    ]
