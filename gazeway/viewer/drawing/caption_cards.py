"""The story's three statements as cards."""

import math

from pygame import Rect

from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.captions import Caption


class CaptionCards:
    """Stacked in a tall area, and in a row in a wide one."""

    def __init__(self, canvas: Canvas, area: Rect, gap: int) -> None:
        self.canvas = canvas
        if area.w > 3 * area.h:
            edges = [area.x + round(share * (area.w + gap)) for share in (0, 0.29, 0.66, 1)]
            self.cards = [Rect(edges[n], area.y, edges[n + 1] - edges[n] - gap, area.h) for n in range(3)]
        else:
            edges = [area.y + round(n * (area.h + gap) / 3) for n in range(4)]
            self.cards = [Rect(area.x, edges[n], area.w, edges[n + 1] - edges[n] - gap) for n in range(3)]
        card = self.cards[0]
        self.size = min(card.h / 4.0, card.w / 10.5, 27 * canvas.unit) / canvas.unit  # of the headline

    def draw_background(self) -> None:
        for card in self.cards:
            self.canvas.card(card)

    def draw(self, lines: list[Caption]) -> None:
        canvas = self.canvas
        size = self.size
        unit = self.canvas.unit
        step = size * unit
        for card, line in zip(self.cards, lines, strict=True):
            x = card.x + 0.68 * step
            y = card.centery
            room = card.w - 1.3 * step
            gauge = 0 if math.isnan(line.level) else 0.24 * room
            label_y = y - 1.12 * step
            canvas.text(line.label, max(0.46 * size, 10), line.colour, True, room - 1.1 * gauge, midleft=(x, label_y))
            canvas.text(line.headline, size, style.TEXT, True, room, midleft=(x, y - 0.05 * step))
            colour = style.DANGER_TEXT if line.warning else style.SOFT
            canvas.text(line.detail, max(0.62 * size, 12), colour, line.warning, room, midleft=(x, y + 1.05 * step))
            for share, shade in ((1.0, style.RULE), (line.level, line.colour)) if gauge else ():
                length = round(gauge * min(max(share, 0), 1))
                canvas.fill(shapes.box(x + room - gauge + length / 2, label_y, length, 6 * unit, 3 * unit), shade)
