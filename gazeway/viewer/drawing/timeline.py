"""A trial over time: events and phases, glances, speed and pedals, and the estimate against the truth."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from pygame import Rect

from gazeway.agents.state import STAGES, SideTask
from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.captions import KM_H
from gazeway.viewer.playback.frames import Playback

Span = tuple[float, float]

AREA_WORDS = ("road", *(name.replace("_", " ") for name in GAZE_AREAS[1:]), "")
_MODE_WORDS = ("manual", "cruise control", "automated")
_PHASE_WORDS = (*_MODE_WORDS, *STAGES[2:], "")
_PHASE_COLOURS = (
    *(style.mix(style.TRACK, style.FAINT, share) for share in (0.1, 0.25, 0.25, 0.5, 0.65, 0.5, 0.65)),
    style.TRACK,
)
_THROTTLE = style.mix(palette.GREEN, style.WHITE, 0.25)
_FIRST_LABELLED = ("collision", "hazard", "takeover_request", "alert", "takeover", "brake")
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 18000)  # s
# Each row's height, and the channels that it shows with the name and colour of each.
_ROWS = {
    "phase": (15, {"automation": ("Phase", style.SOFT)}),
    "gaze": (18, {"area": ("Gaze", style.SOFT)}),
    "yaw": (24, {"gaze_yaw": ("Gaze yaw", style.GAZE)}),
    "tracker": (9, {"measured_area": ("as tracked", style.FAINT)}),
    "speed": (
        37,
        {"speed": ("Speed", style.TEXT), "throttle": ("Throttle", _THROTTLE), "brake": ("Brake", style.DANGER_TEXT)},
    ),
    "risk": (
        39,
        {
            "estimate": ("Estimated risk", style.ESTIMATE),
            "distracted": ("Truly distracted", style.SOFT),
            "awareness": ("True awareness", style.BELIEF),
        },
    ),
}
_EVENTS = 24
_AXIS = 29
_GAP = 3
_GUTTER = 104


def page_holding(time: float, page: Span, whole: Span) -> Span:
    """`page`, or if `time` has left it the page that has `time` near its start. It never reaches beyond `whole`."""
    length = min(page[1] - page[0], whole[1] - whole[0])
    start = page[0] if page[0] <= time <= page[1] else time - 0.25 * length
    if whole[0] <= page[0] == start and page[1] <= whole[1]:
        return page
    start = min(max(start, whole[0]), whole[1] - length)
    return start, min(start + length, whole[1])


def _rows(playback: Playback) -> dict[str, int]:
    recorded = playback.channels.keys() - ({"gaze_yaw"} if "area" in playback.channels else set())
    return {name: height for name, (height, shown) in _ROWS.items() if recorded & shown.keys()}


def _runs(codes: Array) -> Iterator[tuple[int, int, int]]:
    """(first, stop, code) of each stretch of equal codes; NaN counts as -1."""
    codes = np.nan_to_num(codes, nan=-1).astype(int)
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    return zip(edges[:-1], edges[1:], codes[edges[:-1]].tolist(), strict=True)


class Timeline:
    """The chart reads one value a pixel, so drawing it takes no longer for an hour than for a minute."""

    @staticmethod
    def height(playback: Playback) -> int:
        return _EVENTS + _AXIS + sum(height + _GAP for height in _rows(playback).values())

    def __init__(self, canvas: Canvas, area: Rect, playback: Playback, whole: Span) -> None:
        self.canvas = canvas
        self.area = area
        self.playback = playback
        self.whole = whole
        unit = canvas.unit
        squeeze = area.h / self.height(playback)
        self._chart = Canvas(area.size, unit)
        self._plot = Rect(
            _GUTTER * unit, _EVENTS * squeeze, area.w - (_GUTTER + 18) * unit, area.h - (_EVENTS + _AXIS) * squeeze
        )
        self._rows = {}
        y = float(self._plot.y)
        for name, height in _rows(playback).items():
            self._rows[name] = Rect(self._plot.x, round(y), self._plot.w, round(height * squeeze))
            y += (height + _GAP) * squeeze
        self._bar = Rect(self._plot.x, area.h - 9 * squeeze, self._plot.w, max(4 * squeeze, 2))
        speeds = playback.channels["speed"].values if "speed" in playback.channels else np.zeros(0)
        self._top_speed = float(speeds.max(initial=1, where=np.isfinite(speeds)))
        self._span: Span = (math.nan, math.nan)
        phone = (task := playback.channels.get("side_task")) and (task.values == SideTask.PHONE).any()
        self._area_words = ["phone" if phone and words == "task" else words for words in AREA_WORDS]

    def time_at(self, x: float, span: Span) -> float:
        """The time under a pixel, on the chart or the bar beneath it, given the `span` that it covers."""
        return float(np.interp(x - self.area.x, (self._plot.left, self._plot.right), span))

    def on_whole_bar(self, y: float) -> bool:
        return y - self.area.y > self._bar.top - 6 * self.canvas.unit

    def draw(self, time: float, span: Span) -> None:
        if span != self._span:
            self._span = span
            self._draw_chart()
        canvas = self.canvas
        unit = self.canvas.unit
        canvas.surface.blit(self._chart.surface, self.area)
        x = self.area.x + self._x(time)
        top = self.area.y + self._plot.top
        canvas.fill(
            shapes.box(0, 0, 2 * unit, self._plot.h + 2) + np.array([x, top + self._plot.h / 2 - 1]), style.TEXT
        )
        knob = (self.area.x + self._x(time, whole=True), self.area.y + self._bar.y + self._bar.h / 2)
        canvas.fill(shapes.oval(*knob, 4.5 * unit), style.TEXT)

    def _x(self, time: float, whole: bool = False) -> float:
        start, end = self.whole if whole else self._span
        return self._plot.x + self._plot.w * min(max((time - start) / max(end - start, 1e-9), 0), 1)

    def _values(self, name: str) -> Array:
        """A channel's value at each pixel."""
        times = np.interp(np.arange(self._plot.w) + 0.5, (0, self._plot.w), self._span)
        channel = self.playback.channels.get(name)
        return np.where(times <= self.playback.end, channel.over(times) if channel else np.nan, np.nan)

    def _draw_chart(self) -> None:
        chart = self._chart
        chart.surface.fill(style.CARD)
        chart.round_corners(chart.surface.get_rect())
        drawers: dict[str, Callable[[Rect], None]] = {
            "phase": self._draw_phases,
            "gaze": lambda row: self._strip(row, self._values("area"), style.AREA_COLOURS, self._area_words),
            "yaw": lambda row: self._line(row, 0.5 + self._values("gaze_yaw") / 120, style.GAZE),
            "tracker": lambda row: self._strip(row, self._values("measured_area"), style.AREA_COLOURS, ()),
            "speed": self._draw_speed,
            "risk": self._draw_risk,
        }
        for name, row in self._rows.items():
            chart.surface.fill(style.TRACK, row)
            with chart.inside(row):
                drawers[name](row)
            self._draw_key(
                row, [entry for channel, entry in _ROWS[name][1].items() if channel in self.playback.channels]
            )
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

    def _draw_phases(self, row: Rect) -> None:
        stage = self._values("stage")
        mode = self._values("automation")
        phases = np.where(stage >= 2, stage + 1, np.where((mode >= 0) & (mode < len(_MODE_WORDS)), mode, np.nan))
        self._strip(row, phases, _PHASE_COLOURS, _PHASE_WORDS)
        self._shade(
            Rect(row.topleft, (row.w, max(2 * self._chart.unit, 2))), self._values("hazard") > 0, style.DANGER, 1
        )

    def _draw_speed(self, row: Rect) -> None:
        self._shade(row, self._values("throttle"), palette.GREEN, 0.6)
        self._shade(row, self._values("brake"), style.DANGER, 0.85)
        self._line(row, self._values("speed") / self._top_speed, style.TEXT, 1.3)

    def _draw_risk(self, row: Rect) -> None:
        self._shade(row, self._values("distracted"), style.FAINT, 0.3)
        self._line(row, self._values("awareness"), style.BELIEF, 1.2)
        self._line(row, self._values("estimate"), style.ESTIMATE, 2.2)
        foot = Rect(row.x, row.bottom - 3 * self._chart.unit, row.w, 4 * self._chart.unit)
        self._shade(foot, self._values("alert") > 0, style.CAUTION, 1)

    def _shade(self, row: Rect, shares: Array, colour: str, opacity: float) -> None:
        shares = np.clip(np.nan_to_num(shares.astype(float)), 0, 1)
        columns = np.flatnonzero(shares)
        bars = shapes.bars(row.x + columns, row.x + columns + 1, row.bottom - shares[columns] * row.h, row.bottom)
        self._chart.fill(bars, colour, opacity)

    def _line(self, row: Rect, shares: Array, colour: str, width: float = 1.6) -> None:
        margin = 2.5 * self._chart.unit
        y = row.bottom - margin - np.clip(shares, 0, 1) * (row.h - 2.6 * margin)
        points = np.stack([row.x + np.arange(row.w), y], axis=1)[:: max(round(3 * self._chart.unit), 1)]
        self._chart.fill(shapes.strokes(points, width * self._chart.unit), colour)

    def _draw_key(self, row: Rect, entries: list[tuple[str, str]]) -> None:
        reworded = {
            "Speed": f"0–{self._top_speed * KM_H:.0f} km/h",  # noqa: RUF001
            "Gaze": "Pointer" if self.playback.pointer else "Gaze",
        }
        unit = self._chart.unit
        step = min(row.h / len(entries), 13 * unit)
        for index, (words, colour) in enumerate(entries):
            place = (row.x - 8 * unit, row.centery + (index - (len(entries) - 1) / 2) * step)
            self._chart.text(reworded.get(words, words), 11 if step > 11 * unit else 10, colour, midright=place)

    def _draw_events(self) -> None:
        """Every event gets a tick. Names go to the weightiest first, while there is room."""
        chart = self._chart
        plot = self._plot
        unit = self._chart.unit
        events = [(time, kind) for time, kind in self.playback.events if self._span[0] <= time <= self._span[1]]
        events.sort(key=lambda event: (*_FIRST_LABELLED, event[1]).index(event[1]))
        taken: list[Rect] = []
        for time, kind in events:
            x = round(self._x(time))
            colour = _event_colour(kind)
            letters = chart.letters(kind.replace("_", " "), 11, colour, kind in _FIRST_LABELLED[:4], plot.w / 3)
            y = plot.top - 11 * unit
            places = (letters.get_rect(midleft=(x + 4 * unit, y)), letters.get_rect(midright=(x - 3 * unit, y)))
            free = [p for p in places if p.right < self.area.w and p.inflate(12 * unit, 0).collidelist(taken) < 0]
            named = bool(free) and Rect(x - 3 * unit, y, 6 * unit, 1).collidelist(taken) < 0
            if named:
                taken.append(chart.surface.blit(letters, free[0]))
            rise = round((16 if named else 4) * unit)
            chart.surface.fill(colour, (x, plot.top - rise, max(round(unit), 1), rise))

    def _draw_axis(self) -> None:
        chart = self._chart
        (start, end) = self._span
        bar = self._bar
        step = next((tick for tick in _TICKS if (end - start) / tick < self._plot.w / (70 * chart.unit)), end - start)
        for count in range(math.ceil(start / step), math.floor(end / step) + 1):
            place = (self._x(count * step), (self._plot.bottom + bar.top) / 2 - 2 * chart.unit)
            chart.text(f"{round(count * step, 1):.10g} s", 10, style.FAINT, center=place)
        chart.card(bar, style.TRACK)
        chart.fill(shapes.bars(self._x(start, True), self._x(end, True), bar.top, bar.bottom), style.FAINT, 0.7)
        for time, kind in self.playback.events:
            if kind in _FIRST_LABELLED[:2]:
                chart.surface.fill(style.DANGER, (self._x(time, True) - 1, bar.top - 1, 3, bar.h + 2))


def _event_colour(kind: str) -> str:
    return style.DANGER_TEXT if kind in _FIRST_LABELLED[:3] else style.CAUTION if kind == "alert" else style.SOFT
