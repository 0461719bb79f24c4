"""Phrases that several reports share."""


def alerts_an_hour(rate: float) -> str:
    count = round(rate)
    return f"{count} alert{'' if count == 1 else 's'} an hour"


def fewer_or_more(reduction: float, interval: tuple[float, float], what: str) -> str:
    """A reduction, or in place of a negative one the rise: `49% more errors (95% interval 26% to 78%)`."""
    low, high = interval
    if reduction >= 0:
        return f"{reduction:.0%} fewer {what} (95% interval {low:z.0%} to {high:z.0%})"
    return f"{-reduction:.0%} more {what} (95% interval {-high:z.0%} to {-low:z.0%})"
