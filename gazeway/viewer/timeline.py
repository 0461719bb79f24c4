"""A trial over time: events and phases, glances, speed and pedals, and the estimate against the truth."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from pygame import Rect

from gazeway.agents.state import STAGES
from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS
from gazeway.viewer import shapes, style
from gazeway.viewer.canvas import Canvas
from gazeway.viewer.frames import Reel
from gazeway.viewer.story import KM_H

Span = tuple[float, float]

_AREA_WORDS = ("road", *(name.replace("_", " ") for name in GAZE_AREAS[1:]), "")
_MODE_WORDS = ("manual", "cruise control", "automated")
_PHASE_WORDS = (*_MODE_WORDS, *STAGES[2:], "")
_PHASE_COLOURS = (
    *(style.mix(style.TRACK, style.FAINT, share) for share in (0.1, 0.25, 0.25, 0.5, 0.65, 0.5, 0.65)),
    style.TRACK,
)
_FIRST_LABELLED = ("collision", "hazard", "takeover_request", "alert", "takeover", "brake")
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 18000)  # s
# Each row's height, and the channels of which it needs one.
_ROWS = {
    "Phase": (15, ("automation",)),
    "Gaze": (19, ("area", "gaze_yaw")),
    "Tracker": (5, ("measured_area",)),
    "Speed": (36, ("speed", "brake", "throttle")),
    "Risk": (36, ("estimate", "distracted", "awareness")),
}
_EVENTS, _AXIS, _GAP = 24, 30, 3


def _rows(reel: Reel) -> dict[str, int]:
    return {name: height for name, (height, needs) in _ROWS.items() if reel.channels.keys() & set(needs)}


def _runs(codes: Array) -> Iterator[tuple[int, int, int]]:
    """(first, stop, code) of each stretch of equal codes; NaN counts as -1."""
    codes = np.nan_to_num(codes, nan=-1).astype(int)
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    return zip(edges[:-1], edges[1:], codes[edges[:-1]].tolist(), strict=True)


class Timeline:
    """The chart reads one value a pixel, so drawing it takes no longer for an hour than for a minute."""

    @staticmethod
    def height(reel: Reel) -> int:
        return _EVENTS + _AXIS + sum(height + _GAP for height in _rows(reel).values())

    def __init__(self, canvas: Canvas, area: Rect, reel: Reel) -> None:
        self.canvas, self.area, self.reel = canvas, area, reel
        unit, squeeze = canvas.unit, area.h / self.height(reel)
        self._chart = Canvas(area.size, unit)
        self._plot = Rect(72 * unit, _EVENTS * squeeze, area.w - 86 * unit, area.h - (_EVENTS + _AXIS) * squeeze)
        self._rows, y = {}, float(self._plot.y)
        for name, height in _rows(reel).items():
            self._rows[name] = Rect(self._plot.x, round(y), self._plot.w, round(height * squeeze))
            y += (height + _GAP) * squeeze
        self._whole = Rect(self._plot.x, area.h - 9 * squeeze, self._plot.w, max(4 * squeeze, 2))
        self._top_speed = float(np.fmax.reduce(speed.values, initial=1)) if (speed := reel.channels.get("speed")) else 1
        self._span: Span = (math.nan, math.nan)

    def time_at(self, x: float, whole: bool) -> float:
        """The time under a pixel of the chart, or of the bar beneath it that stands for the `whole` trial."""
        span = (self.reel.start, self.reel.end) if whole else self._span
        return float(np.interp(x - self.area.x, (self._plot.left, self._plot.right), span))

    def on_whole_bar(self, y: float) -> bool:
        return y - self.area.y > self._whole.top - 6 * self.canvas.unit

    def draw(self, time: float, span: Span) -> None:
        if span != self._span:
            self._span = span
            self._draw_chart()
        canvas, unit = self.canvas, self.canvas.unit
        canvas.surface.blit(self._chart.surface, self.area)
        x, top = self.area.x + self._x(time), self.area.y + self._plot.top
        canvas.fill(
            shapes.box(0, 0, 2 * unit, self._plot.h + 2) + np.array([x, top + self._plot.h / 2 - 1]), style.TEXT
        )
        knob = (self.area.x + self._x(time, whole=True), self.area.y + self._whole.y + self._whole.h / 2)
        canvas.fill(shapes.oval(*knob, 4.5 * unit), style.TEXT)

    def _x(self, time: float, whole: bool = False) -> float:
        start, end = (self.reel.start, self.reel.end) if whole else self._span
        return self._plot.x + self._plot.w * min(max((time - start) / max(end - start, 1e-9), 0), 1)

    def _values(self, name: str) -> Array:
        """A channel's value at each pixel."""
        times = np.interp(np.arange(self._plot.w) + 0.5, (0, self._plot.w), self._span)
        channel = self.reel.channels.get(name)
        return np.where(times <= self.reel.end, channel.over(times) if channel else np.nan, np.nan)

    def _draw_chart(self) -> None:
        chart = self._chart
        chart.surface.fill(style.CARD)
        chart.round_corners(chart.surface.get_rect())
        drawers: dict[str, Callable[[Rect], None]] = {
            "Phase": self._draw_phases,
            "Gaze": self._draw_gaze,
            "Tracker": lambda row: self._strip(row, self._values("measured_area"), style.AREA_COLOURS, ()),
            "Speed": self._draw_speed,
            "Risk": self._draw_risk,
        }
        for name, row in self._rows.items():
            chart.surface.fill(style.TRACK, row)
            with chart.inside(row):
                drawers[name](row)
            if name != "Tracker":
                words = "Pointer" if name == "Gaze" and self.reel.pointer else name
                chart.text(words, 11, style.SOFT, midleft=(14 * chart.unit, row.centery))
        self._draw_events()
        self._draw_axis()

    def _strip(self, row: Rect, codes: Array, colours: Sequence[str], words: Sequence[str]) -> None:
        chart = self._chart
        for first, stop, code in _runs(codes):
            patch = chart.surface.fill(colours[code], (row.x + first, row.y, stop - first, row.h))
            if words and patch.w > 24 * chart.unit:
                pale = int(colours[code][3:5], 16) > 150
                letters = chart.letters(words[code], 10, style.PAGE if pale else style.TEXT)
                if letters.width + 6 * chart.unit < patch.w:
                    chart.surface.blit(letters, letters.get_rect(midleft=(patch.x + 4 * chart.unit, patch.centery)))

    def _draw_gaze(self, row: Rect) -> None:
        if "area" in self.reel.channels:
            self._strip(row, self._values("area"), style.AREA_COLOURS, _AREA_WORDS)
        else:
            self._line(row, 0.5 + self._values("gaze_yaw") / 120, style.GAZE)

    def _draw_phases(self, row: Rect) -> None:
        stage, mode = self._values("stage"), self._values("automation")
        phases = np.where(stage >= 2, stage + 1, np.where((mode >= 0) & (mode < len(_MODE_WORDS)), mode, np.nan))
        self._strip(row, phases, _PHASE_COLOURS, _PHASE_WORDS)
        self._shade(
            Rect(row.topleft, (row.w, max(2 * self._chart.unit, 2))), self._values("hazard") > 0, style.DANGER, 1
        )

    def _draw_speed(self, row: Rect) -> None:
        self._shade(row, self._values("throttle"), palette.GREEN, 0.6)
        self._shade(row, self._values("brake"), style.DANGER, 0.85)
        self._line(row, self._values("speed") / self._top_speed, style.SOFT)
        speed = f"speed, up to {self._top_speed * KM_H:.0f} km/h"
        self._key(
            row, speed=(speed, style.SOFT), throttle=("throttle", palette.GREEN), brake=("brake", style.DANGER_TEXT)
        )

    def _draw_risk(self, row: Rect) -> None:
        self._shade(row, self._values("distracted"), style.FAINT, 0.3)
        self._line(row, 1 - self._values("awareness"), style.BELIEF, 1.2)
        self._line(row, self._values("estimate"), style.ESTIMATE, 2.2)
        foot = Rect(row.x, row.bottom - 3 * self._chart.unit, row.w, 4 * self._chart.unit)
        self._shade(foot, self._values("alert") > 0, style.CAUTION, 1)
        self._key(
            row,
            estimate=("estimate", style.ESTIMATE),
            awareness=("unawareness", style.BELIEF),
            distracted=("distracted (shaded)", style.SOFT),
        )

    def _shade(self, row: Rect, shares: Array, colour: str, opacity: float) -> None:
        shares = np.clip(np.nan_to_num(shares.astype(float)), 0, 1)
        columns = np.flatnonzero(shares)
        bars = shapes.bars(row.x + columns, row.x + columns + 1, row.bottom - shares[columns] * row.h, row.bottom)
        self._chart.fill(bars, colour, opacity)

    def _line(self, row: Rect, shares: Array, colour: str, width: float = 1.6) -> None:
        margin = 2.5 * self._chart.unit
        y = row.bottom - margin - np.clip(shares, 0, 1) * (row.h - 2 * margin)
        points = np.stack([row.x + np.arange(row.w), y], axis=1)[:: max(round(3 * self._chart.unit), 1)]
        self._chart.fill(shapes.strokes(points, width * self._chart.unit), colour)

    def _key(self, row: Rect, **entries: tuple[str, str]) -> None:
        chart, x = self._chart, row.x + 2 * self._chart.unit
        for channel, (words, colour) in entries.items():
            if channel in self.reel.channels:
                place = chart.letters(words, 10, colour).get_rect(midleft=(x + 3 * chart.unit, row.centery))
                chart.card(place.inflate(6 * chart.unit, 0), style.CARD, 3, 0.8)
                x = chart.text(words, 10, colour, topleft=place.topleft).right + 5 * chart.unit

    def _draw_events(self) -> None:
        """Every event gets a tick. Names go to the weightiest first, while there is room."""
        chart, plot, unit = self._chart, self._plot, self._chart.unit
        events = [(time, kind) for time, kind in self.reel.events if self._span[0] <= time <= self._span[1]]
        events.sort(key=lambda event: (*_FIRST_LABELLED, event[1]).index(event[1]))
        taken: list[Rect] = []
        for time, kind in events:
            x, colour = round(self._x(time)), _event_colour(kind)
            letters = chart.letters(kind.replace("_", " "), 11, colour, kind in _FIRST_LABELLED[:4], plot.w / 3)
            y = plot.top - 11 * unit
            places = (letters.get_rect(midleft=(x + 4 * unit, y)), letters.get_rect(midright=(x - 3 * unit, y)))
            free = [p for p in places if p.right < self.area.w and p.inflate(4 * unit, 0).collidelist(taken) < 0]
            named = bool(free) and Rect(x, y, 1, 1).collidelist(taken) < 0
            if named:
                taken.append(chart.surface.blit(letters, free[0]))
            rise = round((16 if named else 4) * unit)
            chart.surface.fill(colour, (x, plot.top - rise, max(round(unit), 1), rise))

    def _draw_axis(self) -> None:
        chart, (start, end), bar = self._chart, self._span, self._whole
        step = next((tick for tick in _TICKS if (end - start) / tick < self._plot.w / (70 * chart.unit)), end - start)
        for count in range(math.ceil(start / step), math.floor(end / step) + 1):
            place = (self._x(count * step), (self._plot.bottom + bar.top) / 2 - 2 * chart.unit)
            chart.text(f"{round(count * step, 1):.10g} s", 10, style.FAINT, center=place)
        chart.card(bar, style.TRACK)
        chart.fill(shapes.bars(self._x(start, True), self._x(end, True), bar.top, bar.bottom), style.FAINT, 0.7)
        for time, kind in self.reel.events:
            if kind in _FIRST_LABELLED[:2]:
                chart.surface.fill(style.DANGER, (self._x(time, True) - 1, bar.top - 1, 3, bar.h + 2))


def _event_colour(kind: str) -> str:
    return style.DANGER_TEXT if kind in _FIRST_LABELLED[:3] else style.CAUTION if kind == "alert" else style.SOFT
