"""The replay window: what its keys and its mouse do."""

from collections.abc import Callable

import pygame

from gazeway.core.errors import UserError
from gazeway.core.time import STEP
from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.canvas import Canvas, Size
from gazeway.viewer.drawing.help_card import draw_help
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.drawing.timeline import AREA_PATCHES, Timeline
from gazeway.viewer.input.window import Window, asks_to_close
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.moments import clip_of
from gazeway.viewer.playback.spans import PAGE_LEAD_IN, page_holding, whole_of

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64)
LONG_STEP = 5.0  # s
WHEEL_ZOOM = 0.8  # of the timeline's span is left after each notch
PAGE = 30.0  # s of timeline
LEAST_PAGE = 2.0  # s
NOTICE_TIME = 3.0  # s
KEYS = {
    "Space": "pause or play",
    "← →": "step 0.1 s; with Shift, 5 s",
    "↑ ↓": "faster, slower",
    "E": "next event; with Shift, the previous",
    "N": "next trial; with Shift, the previous",
    "C": "next crash; with Shift, the previous",
    "Home, End": "start or end of the trial",
    "Drag": "scrub, on the timeline or the bar beneath it",
    "Wheel, + −": "zoom the timeline",  # noqa: RUF001
    "H": "show or hide this help",
    "Esc, Q": "quit",
}
_FOOTNOTE = "Yellow is the gaze. A blue outline is where the driver believes a vehicle is; it fades with doubt."

# Takes a direction and whether to seek a crash, and raises UserError if there is no such trial.
Browse = Callable[[int, bool], list[Playback]]


class ReplayWindow:
    """Plays one or two `playbacks` from `start` seconds, by default from shortly before the critical moment."""

    def __init__(self, playbacks: list[Playback], size: Size, browse: Browse, start: float | None = None) -> None:
        self.size = size
        self.browse = browse
        self.speed = 1.0
        self.shows_help = False
        self.closed = False
        self._notice = ""
        self._notice_left = 0.0
        self._dragged: tuple[Timeline, bool] | None = None
        self._open(playbacks, start)

    def _open(self, playbacks: list[Playback], start: float | None = None) -> None:
        self.playbacks = playbacks
        self.painter = Painter(self.size, playbacks)
        self.playing = True
        self.whole = whole_of(playbacks)
        self.time = clip_of(playbacks)[0] if start is None else max(start, self.whole[0])
        page_start = self.time - PAGE_LEAD_IN * PAGE
        self.page = page_holding(self.time, (page_start, page_start + PAGE), self.whole)

    def run(self) -> None:
        """Show the window until it is closed."""
        window = Window("Gazeway replay", self.size)
        pygame.key.set_repeat(300, 40)
        try:
            while not self.closed:
                for event in pygame.event.get():
                    self.handle(event)
                self.resize(window.size)
                self.advance(window.show(self.picture()))
        finally:
            pygame.key.set_repeat(0)
            window.close()

    def resize(self, size: Size) -> None:
        """Lay the picture out for another size."""
        if size != self.size:
            self.size = size
            self.painter = Painter(size, self.playbacks)
            self._dragged = None

    def advance(self, seconds: float) -> None:
        """Let so much real time pass."""
        self._notice_left -= seconds
        if self.playing and not (self.shows_help or self._dragged):
            self.seek(self.time + seconds * self.speed)
            self.playing = self.time < self.whole[1]

    def seek(self, time: float) -> None:
        """Move the playhead."""
        self.time = min(max(time, self.whole[0]), self.whole[1])
        self.page = page_holding(self.time, self.page, self.whole)

    def picture(self) -> Canvas:
        """The present picture."""
        state = [] if self.playing else ["paused"]
        speed = [] if self.speed == 1 else [f"speed × {self.speed:g}"]  # noqa: RUF001
        canvas = self.painter.paint(self.time, self.page, " · ".join([*state, *speed, "H for help"]))
        if self._notice_left > 0:
            whole = canvas.surface.get_rect()
            canvas.tag(self._notice, 16, style.PAGE, style.TEXT, whole, center=whole.center)
        if self.shows_help:
            draw_help(canvas, "Replay", KEYS, _FOOTNOTE, {patch.words: patch.colour for patch in AREA_PATCHES.values()})
        return canvas

    def handle(self, event: pygame.Event) -> None:
        """Act on one event."""
        if asks_to_close(event):
            self.closed = True
        elif event.type == pygame.KEYDOWN:
            self._press(event.key, shift=bool(event.mod & pygame.KMOD_SHIFT))
        elif event.type == pygame.MOUSEWHEEL:
            self._zoom(WHEEL_ZOOM**event.y)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            for timeline in (pane.timeline for pane in self.painter.panes):
                if timeline and timeline.area.collidepoint(event.pos):
                    self._dragged = timeline, timeline.on_whole_bar(event.pos[1])
        if self._dragged and event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            timeline, on_whole_bar = self._dragged
            self.seek(timeline.time_at(event.pos[0], self.whole if on_whole_bar else self.page))

    def _press(self, key: int, shift: bool) -> None:
        direction = -1 if shift else 1
        match key:
            case pygame.K_SPACE:
                self.seek(self.whole[0] if self.time >= self.whole[1] else self.time)
                self.playing = not self.playing
            case pygame.K_LEFT | pygame.K_RIGHT:
                self.playing = self.playing and shift
                self.seek(self.time + (LONG_STEP if shift else STEP) * (1 if key == pygame.K_RIGHT else -1))
            case pygame.K_UP | pygame.K_DOWN:
                index = SPEEDS.index(self.speed) + (1 if key == pygame.K_UP else -1)
                self.speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]
            case pygame.K_HOME | pygame.K_END:
                self.seek(self.whole[1] if key == pygame.K_END else self.whole[0])
            case pygame.K_PLUS | pygame.K_EQUALS | pygame.K_KP_PLUS:
                self._zoom(0.5)
            case pygame.K_MINUS | pygame.K_KP_MINUS:
                self._zoom(2)
            case pygame.K_e:
                self._jump_to_event(direction)
            case pygame.K_n | pygame.K_c:
                try:
                    self._open(self.browse(direction, key == pygame.K_c))
                except UserError as error:
                    self._notify(str(error))
            case pygame.K_h | pygame.K_F1 | pygame.K_SLASH | pygame.K_QUESTION:
                self.shows_help = not self.shows_help
            case pygame.K_ESCAPE if self.shows_help:
                self.shows_help = False
            case pygame.K_ESCAPE | pygame.K_q:
                self.closed = True

    def _jump_to_event(self, direction: int) -> None:
        times = {
            min(max(time, playback.start), playback.end) for playback in self.playbacks for time, _ in playback.events
        }
        if beyond := [time for time in times if (time - self.time) * direction > 1e-3]:
            self.playing = False
            self.seek(min(beyond, key=lambda time: time * direction))
        else:
            self._notify(f"There is no {'later' if direction > 0 else 'earlier'} event.")

    def _zoom(self, factor: float) -> None:
        """About the playhead, which stays where it is."""
        start, end = self.page
        if end > start:
            factor = max(factor, LEAST_PAGE / (end - start))
            page = (self.time - (self.time - start) * factor, self.time + (end - self.time) * factor)
            self.page = page_holding(self.time, page, self.whole)

    def _notify(self, notice: str) -> None:
        self._notice = notice
        self._notice_left = NOTICE_TIME
