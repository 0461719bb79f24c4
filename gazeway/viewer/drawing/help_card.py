"""The card that explains a window's keys."""

from pygame import Rect

from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.canvas import Canvas


def draw_help(canvas: Canvas, title: str, keys: dict[str, str], footnote: str, colours: dict[str, str]) -> None:
    """A card of keys and what they do, and of colours and what they mean, over the dimmed picture."""
    unit = canvas.unit
    whole = canvas.surface.get_rect()
    canvas.card(whole, style.PAGE, 0, 0.72)
    step = 27 * unit
    card = Rect(0, 0, (700 if colours else 560) * unit, step * (len(keys) + 4.2)).move_to(center=whole.center)
    canvas.card(card.inflate(2, 2), style.RULE, 12)
    canvas.card(card, style.CARD, 12)
    x, y = card.x + 28 * unit, card.y + 1.3 * step
    canvas.text(title, 20, bold=True, midleft=(x, y))
    for row, (key, meaning) in enumerate(keys.items()):
        canvas.text(key, 14, style.GAZE, True, midleft=(x, y + (row + 1.4) * step))
        canvas.text(meaning, 14, style.SOFT, midleft=(x + 170 * unit, y + (row + 1.4) * step))
    for row, (meaning, colour) in enumerate(colours.items()):
        place = canvas.text(meaning, 13, style.SOFT, midleft=(x + 540 * unit, y + (0.9 * row + 1.4) * step))
        swatch = Rect(0, 0, 14 * unit, 14 * unit).move_to(midright=(place.x - 8 * unit, place.centery))
        canvas.card(swatch.inflate(2, 2), style.RULE, 4)
        canvas.card(swatch, colour, 3)
    canvas.text(footnote, 12, style.FAINT, max_width=card.w - 56 * unit, midleft=(x, card.bottom - step))
