"""The viewer's colours and type. Every colour that carries a meaning comes from the shared palette."""

from functools import cache, lru_cache
from pathlib import Path

import pygame

from gazeway.core import palette
from gazeway.data.alerts import Alert
from gazeway.data.areas import GAZE_AREAS, UNKNOWN


@lru_cache(4096)
def mix(colour: str, other: str, share: float) -> str:
    """`colour` with a `share` of `other`."""
    return "#{:02X}{:02X}{:02X}".format(*pygame.Color(colour).lerp(other, share))


def argb(colour: str, opacity: float = 1.0) -> int:
    """A colour as 0xAARRGGBB."""
    return round(255 * opacity) << 24 | int(colour[1:], 16)


BLACK = "#000000"
WHITE = palette.PAPER
PAGE = mix(palette.INK, BLACK, 0.4)
CARD = palette.INK
ROW = mix(CARD, palette.GREY, 0.14)  # behind a row of the timeline
RULE = mix(CARD, palette.GREY, 0.3)  # borders
TEXT = WHITE
SOFT = mix(palette.MIST, palette.GREY, 0.4)
FAINT = palette.GREY

GAZE = palette.YELLOW
BELIEF = palette.SKY
DANGER = palette.VERMILION
DANGER_TEXT = mix(DANGER, WHITE, 0.25)
CAUTION = palette.ORANGE
ESTIMATE = palette.PURPLE
OWN_CAR = palette.BLUE
AREA_COLOURS = {code: palette.AREA_COLOURS[name] for code, name in enumerate(GAZE_AREAS)} | {UNKNOWN: ROW}
_MILD_ALERTS = (Alert.REMINDER, Alert.LANE_CHANGE_WARNING)

ASPHALT = "#3A4048"
MARKING = palette.MIST
BARRIER = "#AAB2BA"
LINE_WIDTH = 0.16  # m, of the road's markings
DASH_LENGTH = 3.0  # m
DASH_PERIOD = 12.0  # m

_LONGEST_TEXT = 200  # characters
_LEAST_SHRINKING = 0.7  # of a text's size


def alert_colour(alert: Alert) -> str:
    """Any action of a monitor but the mild ones stands for danger."""
    return CAUTION if alert in _MILD_ALERTS else DANGER


@cache
def font(size: int, bold: bool) -> pygame.font.Font:
    """The bundled typeface, `size` pixels high."""
    pygame.font.init()
    pygame.register_quit(font.cache_clear)  # other code in the process may shut pygame down
    return pygame.font.Font(Path(__file__).with_name("fonts") / f"Inter-{'SemiBold' if bold else 'Regular'}.otf", size)


@lru_cache(2048)
def render_text(words: str, size: int, colour: str, bold: bool, max_width: int | None) -> pygame.Surface:
    """One line of text. To fit in `max_width` pixels it shrinks a little, and is then cut short."""
    words = " ".join(words.replace("\0", " ").split())[:_LONGEST_TEXT]
    least_size = max(round(_LEAST_SHRINKING * size), 1)
    while max_width is not None and len(words) > 1 and font(size, bold).size(words)[0] > max_width:
        if size > least_size:
            size -= 1
        else:
            words = words[:-2] + "…"
    return font(size, bold).render(words, True, colour)
