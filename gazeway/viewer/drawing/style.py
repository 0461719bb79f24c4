"""The viewer's colours and type. Every colour that carries a meaning comes from the shared palette."""

from functools import cache, lru_cache
from pathlib import Path

import pygame

from gazeway.core import palette
from gazeway.data.areas import GAZE_AREAS


@lru_cache(4096)
def mix(colour: str, other: str, share: float) -> str:
    """`colour` with a `share` of `other`."""
    return "#{:02X}{:02X}{:02X}".format(*pygame.Color(colour).lerp(other, share))


def argb(colour: str, opacity: float = 1.0) -> int:
    return round(255 * opacity) << 24 | int(colour[1:], 16)


BLACK, WHITE = "#000000", palette.PAPER
PAGE = mix(palette.INK, BLACK, 0.4)
CARD = palette.INK
TRACK = mix(CARD, palette.GREY, 0.14)
RULE = mix(CARD, palette.GREY, 0.3)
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
ALERT_COLOURS = (FAINT, CAUTION, DANGER, CAUTION, DANGER)  # by alert code
AREA_COLOURS = (*(palette.AREA_COLOURS[name] for name in GAZE_AREAS), TRACK)  # by area code; the last is unknown

ASPHALT, MARKING, BARRIER = "#3A4048", palette.MIST, "#AAB2BA"


@cache
def font(size: int, bold: bool) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(font.cache_clear)  # other code in the process may shut pygame down
    return pygame.font.Font(Path(__file__).with_name("fonts") / f"Inter-{'SemiBold' if bold else 'Regular'}.otf", size)


@lru_cache(2048)
def lettering(words: str, size: int, colour: str, bold: bool, room: int | None) -> pygame.Surface:
    """One line of text. To fit in `room` pixels it shrinks a little, and is then cut short."""
    words = " ".join(words.replace("\0", " ").split())[:200]
    least = max(round(0.7 * size), 1)
    while room is not None and len(words) > 1 and font(size, bold).size(words)[0] > room:
        size, words = (size - 1, words) if size > least else (size, words[:-2] + "…")
    return font(size, bold).render(words, True, colour)
