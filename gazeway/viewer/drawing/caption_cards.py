"""Captions as cards."""

import math
from itertools import pairwise

from pygame import Rect

from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.captions import Caption, Topic

TOPIC_COLOURS = {
    Topic.GAZE: style.GAZE,
    Topic.BELIEF: style.BELIEF,
    Topic.WORLD: style.FAINT,
    Topic.MONITOR: style.ESTIMATE,
}
_ROW_EDGES = (0, 0.29, 0.66, 1)  # shares of the width; the belief needs the most room
_GAUGE_SHARE = 0.24  # of a card's text width


class CaptionCards:
    """Three cards, `gap` pixels apart: stacked in a tall area, and in a row in a wide one."""

    def __init__(self, canvas: Canvas, area: Rect, gap: int) -> None:
        self.canvas = canvas
        if area.w > 3 * area.h:
            edges = [area.x + round(share * (area.w + gap)) for share in _ROW_EDGES]
            self.cards = [Rect(left, area.y, right - left - gap, area.h) for left, right in pairwise(edges)]
        else:
            edges = [area.y + round(number * (area.h + gap) / 3) for number in range(4)]
            self.cards = [Rect(area.x, top, area.w, bottom - top - gap) for top, bottom in pairwise(edges)]
        card = self.cards[0]
        self._headline_size = min(card.h / 4.0, card.w / 10.5, 27 * canvas.unit) / canvas.unit

    def draw_background(self) -> None:
        """The empty cards."""
        for card in self.cards:
            self.canvas.card(card)

    def draw(self, captions: list[Caption]) -> None:
        """One caption on each card."""
        for card, caption in zip(self.cards, captions, strict=True):
            self._draw_caption(card, caption)

    def _draw_caption(self, card: Rect, caption: Caption) -> None:
        canvas = self.canvas
        size = self._headline_size
        em = size * canvas.unit
        x = card.x + 0.68 * em
        label_y = card.centery - 1.12 * em
        width = card.w - 1.3 * em
        gauge_width = 0 if math.isnan(caption.level) else _GAUGE_SHARE * width
        colour = TOPIC_COLOURS[caption.topic]
        detail_colour = style.DANGER_TEXT if caption.warning else style.SOFT
        canvas.text(caption.label, max(0.46 * size, 10), colour, True, width - 1.1 * gauge_width, midleft=(x, label_y))
        canvas.text(caption.headline, size, style.TEXT, True, width, midleft=(x, card.centery - 0.05 * em))
        detail_place = (x, card.centery + 1.05 * em)
        canvas.text(caption.detail, max(0.62 * size, 12), detail_colour, caption.warning, width, midleft=detail_place)
        if gauge_width:
            left = x + width - gauge_width
            for share, shade in ((1.0, style.RULE), (caption.level, colour)):
                length = round(gauge_width * min(max(share, 0), 1))
                canvas.fill(shapes.box(left + length / 2, label_y, length, 6 * canvas.unit, 3 * canvas.unit), shade)
