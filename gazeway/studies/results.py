"""What `reproduce` returns."""

from gazeway.core.results import Result, optional


class ComparedScore(Result):
    """A published score, beside its counterparts on simulated drivers. One that does not apply is None."""

    method: str  # what is scored
    published: float | str | None  # a range is text
    same_protocol: float | None  # scored as the paper did
    held_out: float | None  # scored on whole drivers or drives that were left out
    shuffled_labels: float | None  # the published protocol, where an honest score is chance


class Reproduction(Result):
    """What all studies give. Each adds fields of its own, in a subclass."""

    scenario: str  # its name
    drivers: int  # how many were simulated
    comparison: list[ComparedScore]  # a row for each score
    report: str | None = optional()  # the path of the report
