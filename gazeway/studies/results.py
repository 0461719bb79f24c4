"""What `reproduce` returns."""

from gazeway.core.results import Result, optional


class ComparedScore(Result):
    """A published score, beside its counterparts on simulated drivers. One that does not apply is None."""

    method: str
    published: float | str | None  # a range is text
    same_protocol: float | None
    held_out: float | None
    shuffled_labels: float | None  # the published protocol, where an honest score is chance


class Reproduction(Result):
    """What all studies give. Each adds fields of its own, in a subclass."""

    scenario: str
    drivers: int
    comparison: list[ComparedScore]
    report: str | None = optional()
