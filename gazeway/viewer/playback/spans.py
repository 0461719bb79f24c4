"""Stretches of a trial's time."""

from collections.abc import Sequence

from gazeway.viewer.playback.frames import Playback

Span = tuple[float, float]  # start and end, in s

PAGE_LEAD_IN = 0.25  # of a new page lies before the playhead


def whole_of(playbacks: Sequence[Playback]) -> Span:
    """From the first start to the last end."""
    return min(playback.start for playback in playbacks), max(playback.end for playback in playbacks)


def page_holding(time: float, page: Span, whole: Span) -> Span:
    """The span that a timeline shows.

    Parameters
    ----------
    time
        The playhead.
    page
        The span shown so far.
    whole
        The trial's span, which no page reaches beyond.

    Returns
    -------
    Span
        `page` while it holds `time`, and otherwise one as long that has `time` near its start.
    """
    start, end = page
    if whole[0] <= start <= time <= end <= whole[1]:
        return page
    length = min(end - start, whole[1] - whole[0])
    if not start <= time <= end:
        start = time - PAGE_LEAD_IN * length
    start = min(max(start, whole[0]), whole[1] - length)
    return start, min(start + length, whole[1])
