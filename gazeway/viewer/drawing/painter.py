"""The one painter of live views, replays and videos: it lays out a picture and paints any moment of its playbacks."""

from collections.abc import Sequence

from pygame import Rect

from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.canvas import Canvas, Size
from gazeway.viewer.drawing.caption_cards import CaptionCards
from gazeway.viewer.drawing.cockpit import Cockpit
from gazeway.viewer.drawing.overhead import Overhead
from gazeway.viewer.drawing.timeline import Timeline
from gazeway.viewer.playback.captions import captions_of
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.spans import Span, whole_of
from gazeway.viewer.playback.threats import find_threat

# Lengths are in the canvas's units: pixels at 1280 by 720.
MARGIN = 12
GAP = 8  # between views
HEADER_HEIGHT = 42
TALLEST_PANE = 1.15  # of its width; any taller would stretch the cabin


def unit_for(size: Size, panes: int = 1) -> float:
    """Type scales with the picture, but in a small one it holds its size for as long as it fits."""
    width, height = size
    return max(min(width / 1280, height / 720), min(0.85, width / (900 if panes == 1 else 1150), height / 520))


class Pane:
    """The views of one playback."""

    def __init__(self, canvas: Canvas, area: Rect, playback: Playback, whole: Span | None) -> None:
        """It has a timeline if that is given the `whole` time to cover."""
        unit = canvas.unit
        gap = round(GAP * unit)
        area = Rect(area.topleft, (area.w, min(area.h, TALLEST_PANE * area.w)))
        rest = area.copy()

        def take_from_bottom(height: float) -> Rect:
            rest.h -= round(height) + gap
            return Rect(rest.x, rest.bottom + gap, rest.w, round(height))

        self.timeline = None
        self.overhead = None
        if whole:
            height = min(Timeline.height(playback) * unit, 0.34 * area.h)
            self.timeline = Timeline(canvas, take_from_bottom(height), playback, whole)
        if playback.traffic is not None:
            height = min(0.29 * rest.h, 0.16 * rest.w + 20 * unit)
            self.overhead = Overhead(canvas, take_from_bottom(height), playback)
        cards_fit_beside = rest.w > 2.05 * rest.h and rest.w > 700 * unit
        if cards_fit_beside:
            width = round(max(0.255 * rest.w, 230 * unit))
            cards = Rect(rest.right - width, rest.y, width, rest.h)
            rest.w -= width + gap
        else:
            cards = Rect(rest.x, rest.y, rest.w, round(min(max(0.11 * rest.w, 70 * unit), 104 * unit)))
            rest.update(rest.x, cards.bottom + gap, rest.w, rest.h - cards.h - gap)
        self.captions = CaptionCards(canvas, cards, gap)
        self.cockpit = Cockpit(canvas, rest, playback.road)
        for view in (self.captions, self.cockpit, self.overhead):
            if view:
                view.draw_background()

    def draw(self, playback: Playback, time: float, span: Span | None) -> None:
        """Every view at `time`, with the timeline over `span`."""
        frame = playback.frame(time)
        threat = find_threat(frame, playback.road.lane_width)
        self.cockpit.draw(frame, threat, playback.impact_speed)
        self.captions.draw(captions_of(playback, frame, threat))
        if self.overhead:
            self.overhead.draw(frame, threat)
        if self.timeline and span:
            self.timeline.draw(time, span)


class Painter:
    """One playback, or two side by side.

    Parameters
    ----------
    size
        Width and height in pixels.
    playbacks
        What to paint. A live view swaps the attribute for later ones of the same scenario.
    timeline
        Whether each has a timeline.
    """

    def __init__(self, size: Size, playbacks: Sequence[Playback], timeline: bool = True) -> None:
        self.playbacks = playbacks
        canvas = Canvas(size, unit_for(size, len(playbacks)))
        self.canvas = canvas
        canvas.surface.fill(style.PAGE)
        margin = round(MARGIN * canvas.unit)
        top = round(HEADER_HEIGHT * canvas.unit)
        width = size[0] // len(playbacks) - 2 * margin
        self.headers = [Rect(margin + index * (width + 2 * margin), 0, width, top) for index in range(len(playbacks))]
        whole = whole_of(playbacks) if timeline else None
        self.panes = [
            Pane(canvas, Rect(header.x, top, width, size[1] - top - margin), playback, whole)
            for header, playback in zip(self.headers, playbacks, strict=True)
        ]
        self._background = canvas.pixels.copy()

    def paint(self, time: float, span: Span | None = None, status: str = "") -> Canvas:
        """The picture at `time`. The timeline covers `span`, and `status` stands beside the clock."""
        canvas = self.canvas
        space = 14 * self.canvas.unit
        whole = whole_of(self.playbacks)
        canvas.pixels[:] = self._background
        for header, pane, playback in zip(self.headers, self.panes, self.playbacks, strict=True):
            pane.draw(playback, time, span or whole)
            y = header.centery
            right: float = header.right
            if pane is self.panes[-1]:
                canvas.text(f"{min(time, whole[1]):.1f} s", 16, bold=True, midright=header.midright)
                right = canvas.text(status, 12, style.SOFT, midright=(right - 5.5 * space, y + 1)).left - space
            title = canvas.text(playback.title, 16, bold=True, max_width=right - header.x, midleft=header.midleft)
            left = title.right + space
            if right - left > 3 * space:
                width = (right - left) // 20 * 20  # coarse, so that a changing status does not make the text jitter
                canvas.text(playback.subtitle, 13, style.FAINT, max_width=width, midleft=(left, y + 1))
        return canvas
