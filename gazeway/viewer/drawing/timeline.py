"""A trial over time: events and phases, glances, speed and pedals, and the estimate against the truth."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import cycle
from typing import NamedTuple

import numpy as np
from pygame import Color, Rect

from gazeway.agents.state import SideTask, TakeoverStage
from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS, UNKNOWN, Area
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.frames import KM_H, Playback
from gazeway.viewer.playback.spans import Span
from gazeway.viewer.playback.traffic import OWN_WIDTH
from gazeway.viewer.playback.wording import area_name, mode_name, spaced


class Patch(NamedTuple):
    """How a stretch of one code looks in a strip."""

    colour: str
    words: str = ""


class Track(NamedTuple):
    height: int  # in the canvas's units
    key: dict[str, Patch]  # the channels that it shows


def _grey(share: float) -> str:
    return style.mix(style.ROW, style.FAINT, share)


AREA_PATCHES = {code: Patch(style.AREA_COLOURS[code], area_name(Area(code))) for code in range(len(GAZE_AREAS))}
_MODE_PATCHES: dict[int, Patch] = {
    mode: Patch(_grey(0.1 if mode == AutomationMode.MANUAL else 0.25), mode_name(mode)) for mode in AutomationMode
}
_TAKING_OVER = [stage for stage in TakeoverStage if stage not in (TakeoverStage.DRIVING, TakeoverStage.SUPERVISING)]
_STAGE_PATCHES: dict[int, Patch] = {
    stage: Patch(_grey(share), spaced(stage.name)) for stage, share in zip(_TAKING_OVER, cycle((0.5, 0.65)))
}
_ROWS = {
    "phase": Track(15, {"automation": Patch(style.SOFT, "Phase")}),
    "gaze": Track(18, {"area": Patch(style.SOFT, "Gaze")}),
    "yaw": Track(24, {"gaze_yaw": Patch(style.GAZE, "Gaze yaw")}),
    "tracker": Track(9, {"measured_area": Patch(style.FAINT, "as tracked")}),
    "speed": Track(
        37,
        {
            "speed": Patch(style.TEXT, "Speed"),
            "throttle": Patch(style.mix(palette.GREEN, style.WHITE, 0.25), "Throttle"),
            "brake": Patch(style.DANGER_TEXT, "Brake"),
        },
    ),
    "lane": Track(26, {"drifting_from": Patch(style.TEXT, "Lateral position")}),
    "risk": Track(
        39,
        {
            "estimate": Patch(style.ESTIMATE, "Estimated risk"),
            "distracted": Patch(style.SOFT, "Truly distracted"),
            "awareness": Patch(style.BELIEF, "True awareness"),
        },
    ),
}
_OVERVIEW_EVENTS = ("collision", "hazard")  # marked on the bar of the whole trial too
_EVENT_COLOURS = dict.fromkeys(
    (*_OVERVIEW_EVENTS, "departed_road", "departed_lane", "takeover_request"), style.DANGER_TEXT
) | {"alert": style.CAUTION}
_LABEL_PRIORITY = (*_EVENT_COLOURS, "takeover", "brake")
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 18000)  # s
_YAW_RANGE = 120  # degrees over a row's height
_PALE_GREEN = 150  # of 255: a colour with more green in it needs dark text
# Lengths in the canvas's units.
_EVENTS_HEIGHT = 24
_AXIS_HEIGHT = 29
_ROW_GAP = 3
_KEY_WIDTH = 104


def _row_heights(playback: Playback) -> dict[str, int]:
    """The rows that have something to show. The yaw stands in for areas."""
    recorded = playback.channels.keys() - ({"gaze_yaw"} if "area" in playback.channels else set())
    return {name: row.height for name, row in _ROWS.items() if recorded & row.key.keys()}


def _runs(codes: Array) -> Iterator[tuple[int, int, int]]:
    """(first, stop, code) of each stretch of equal codes; NaN counts as UNKNOWN."""
    codes = np.nan_to_num(codes, nan=UNKNOWN).astype(int)
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    return zip(edges[:-1], edges[1:], codes[edges[:-1]].tolist(), strict=True)


class Timeline:
    """The chart reads one value a pixel, so drawing it takes no longer for an hour than for a minute."""

    @staticmethod
    def height(playback: Playback) -> int:
        """The height that it would like, in the canvas's units."""
        return _EVENTS_HEIGHT + _AXIS_HEIGHT + sum(height + _ROW_GAP for height in _row_heights(playback).values())

    def __init__(self, canvas: Canvas, area: Rect, playback: Playback, whole: Span) -> None:
        self.canvas = canvas
        self.area = area
        self.playback = playback
        self.whole = whole
        unit = canvas.unit
        scale = area.h / self.height(playback)
        self._chart = Canvas(area.size, unit)
        self._plot = Rect(
            _KEY_WIDTH * unit,
            _EVENTS_HEIGHT * scale,
            area.w - (_KEY_WIDTH + 18) * unit,
            area.h - (_EVENTS_HEIGHT + _AXIS_HEIGHT) * scale,
        )
        self._rows = {}
        y = float(self._plot.y)
        for name, height in _row_heights(playback).items():
            self._rows[name] = Rect(self._plot.x, round(y), self._plot.w, round(height * scale))
            y += (height + _ROW_GAP) * scale
        self._bar = Rect(self._plot.x, area.h - 9 * scale, self._plot.w, max(4 * scale, 2))
        speeds = playback.channels["speed"].values if "speed" in playback.channels else np.zeros(0)
        self._top_speed = float(speeds.max(initial=1, where=np.isfinite(speeds)))
        self._span: Span = (math.nan, math.nan)
        self._area_patches = dict(AREA_PATCHES)
        if (task := playback.channels.get("side_task")) and (task.values == SideTask.PHONE).any():
            self._area_patches[Area.TASK] = AREA_PATCHES[Area.TASK]._replace(words="phone")

    def time_at(self, x: float, span: Span) -> float:
        """The time under a pixel, on the chart or the bar beneath it, given the `span` that it covers."""
        return float(np.interp(x - self.area.x, (self._plot.left, self._plot.right), span))

    def on_whole_bar(self, y: float) -> bool:
        """Whether a pixel row is on the bar of the whole trial, and not on the chart."""
        return y - self.area.y > self._bar.top - 6 * self.canvas.unit

    def draw(self, time: float, span: Span) -> None:
        """The chart over `span`, with the playhead at `time`."""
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
            "gaze": lambda row: self._strip(row, self._values("area"), self._area_patches),
            "yaw": lambda row: self._line(row, 0.5 + self._values("gaze_yaw") / _YAW_RANGE, style.GAZE),
            "tracker": lambda row: self._strip(row, self._values("measured_area"), self._area_patches, named=False),
            "speed": self._draw_speed,
            "lane": self._draw_lateral_position,
            "risk": self._draw_risk,
        }
        for name, row in self._rows.items():
            chart.surface.fill(style.ROW, row)
            with chart.inside(row):
                drawers[name](row)
            self._draw_key(
                row, [entry for channel, entry in _ROWS[name].key.items() if channel in self.playback.channels]
            )
        self._draw_events()
        self._draw_axis()

    def _strip(self, row: Rect, codes: Array, patches: Mapping[int, Patch], named: bool = True) -> None:
        """A patch for each stretch of a code that has one."""
        chart = self._chart
        for first, stop, code in _runs(codes):
            if code not in patches:
                continue
            colour, words = patches[code]
            patch = chart.surface.fill(colour, (row.x + first, row.y, stop - first, row.h))
            if named and patch.w > 24 * chart.unit:
                label = chart.rendered(words, 10, style.PAGE if Color(colour).g > _PALE_GREEN else style.TEXT)
                if label.width + 6 * chart.unit < patch.w:
                    chart.surface.blit(label, label.get_rect(midleft=(patch.x + 4 * chart.unit, patch.centery)))

    def _draw_phases(self, row: Rect) -> None:
        """The stage while a takeover is under way, and otherwise the automation's mode."""
        stage = self._values("stage")
        modes = dict(_MODE_PATCHES)
        if self.playback.passive:
            modes[AutomationMode.AUTOMATED] = modes[AutomationMode.AUTOMATED]._replace(words="passive")
        self._strip(row, np.where(np.isin(stage, _TAKING_OVER), np.nan, self._values("automation")), modes)
        self._strip(row, stage, _STAGE_PATCHES)
        top_edge = Rect(row.topleft, (row.w, max(2 * self._chart.unit, 2)))
        self._shade(top_edge, self._values("hazard") > 0, style.DANGER, 1)

    def _draw_speed(self, row: Rect) -> None:
        self._shade(row, self._values("throttle"), palette.GREEN, 0.6)
        self._shade(row, self._values("brake"), style.DANGER, 0.85)
        self._line(row, self._values("speed") / self._top_speed, style.TEXT, 1.3)

    def _draw_lateral_position(self, row: Rect) -> None:
        """About the lane in which the first drift began. Between the faint lines, no wheel is over a lane line."""
        lane_width = self.playback.road.lane_width
        drifting_from = self.playback.channels["drifting_from"].values
        centre = next(iter(drifting_from[np.isfinite(drifting_from)]), 0.0)
        self._shade(row, np.isfinite(self._values("drifting_from")), style.DANGER, 0.3)
        for limit in (-1, 1):
            self._line(row, np.full(row.w, 0.5 + limit * (lane_width - OWN_WIDTH) / 2 / lane_width), style.FAINT, 0.8)
        self._line(row, 0.5 + (self._values("lateral_position") - centre) / lane_width, style.TEXT, 1.3)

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

    def _draw_key(self, row: Rect, entries: list[Patch]) -> None:
        reworded = {
            "Speed": f"0–{self._top_speed * KM_H:.0f} km/h",  # noqa: RUF001
            "Gaze": "Pointer" if self.playback.pointer else "Gaze",
        }
        unit = self._chart.unit
        step = min(row.h / len(entries), 13 * unit)
        for index, (colour, words) in enumerate(entries):
            place = (row.x - 8 * unit, row.centery + (index - (len(entries) - 1) / 2) * step)
            self._chart.text(reworded.get(words, words), 11 if step > 11 * unit else 10, colour, midright=place)

    def _draw_events(self) -> None:
        """Every event gets a tick. Names go to the most important first, while there is room."""
        chart = self._chart
        plot = self._plot
        unit = self._chart.unit
        events = [(time, kind) for time, kind in self.playback.events if self._span[0] <= time <= self._span[1]]
        events.sort(key=lambda event: (*_LABEL_PRIORITY, event[1]).index(event[1]))
        taken: list[Rect] = []
        for time, kind in events:
            x = round(self._x(time))
            colour = _EVENT_COLOURS.get(kind, style.SOFT)
            label = chart.rendered(kind.replace("_", " "), 11, colour, kind in _EVENT_COLOURS, plot.w / 3)
            y = plot.top - 11 * unit
            places = (label.get_rect(midleft=(x + 4 * unit, y)), label.get_rect(midright=(x - 3 * unit, y)))
            inside = [place for place in places if place.right < self.area.w]
            free = [place for place in inside if place.inflate(12 * unit, 0).collidelist(taken) < 0]
            named = bool(free) and Rect(x - 3 * unit, y, 6 * unit, 1).collidelist(taken) < 0
            if named:
                taken.append(chart.surface.blit(label, free[0]))
            rise = round((16 if named else 4) * unit)
            chart.surface.fill(colour, (x, plot.top - rise, max(round(unit), 1), rise))

    def _draw_axis(self) -> None:
        chart = self._chart
        start, end = self._span
        bar = self._bar
        step = next((tick for tick in _TICKS if (end - start) / tick < self._plot.w / (70 * chart.unit)), end - start)
        for count in range(math.ceil(start / step), math.floor(end / step) + 1):
            place = (self._x(count * step), (self._plot.bottom + bar.top) / 2 - 2 * chart.unit)
            chart.text(f"{round(count * step, 1):.10g} s", 10, style.FAINT, center=place)
        chart.card(bar, style.ROW)
        chart.fill(shapes.bars(self._x(start, True), self._x(end, True), bar.top, bar.bottom), style.FAINT, 0.7)
        for time, kind in self.playback.events:
            if kind in _OVERVIEW_EVENTS:
                chart.surface.fill(style.DANGER, (self._x(time, True) - 1, bar.top - 1, 3, bar.h + 2))
