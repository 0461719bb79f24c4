"""What a person who drives is shown: the driver's view alone, and clearly only where they look."""

import pygame
from pygame import Rect

from gazeway.data.areas import Area
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas, Size
from gazeway.viewer.drawing.cockpit import GAZE_POINT, Cockpit
from gazeway.viewer.drawing.painter import HEADER_HEIGHT, MARGIN, unit_for
from gazeway.viewer.playback.frames import Playback

BLUR_PATCHES = 56  # across the view, outside the area looked at
BLUR_SHADE = (190, 190, 190)  # multiplies the colours there
LEAST_ASPECT = 1.7  # width over height


class DrivingView:
    """A picture of `size` pixels, laid out for the road of `playback`."""

    def __init__(self, size: Size, playback: Playback) -> None:
        self.canvas = Canvas(size, unit_for(size))
        margin = round(MARGIN * self.canvas.unit)
        self._header = Rect(margin, 0, size[0] - 2 * margin, round(HEADER_HEIGHT * self.canvas.unit))
        body = Rect(self._header.bottomleft, (self._header.w, size[1] - self._header.h - margin))
        view = Rect(0, 0, body.w, min(body.h, body.w / LEAST_ASPECT)).move_to(center=body.center)
        self.cockpit = Cockpit(self.canvas, view, playback.road)
        self.canvas.surface.fill(style.PAGE)
        self.cockpit.draw_background()
        self._background = self.canvas.pixels.copy()

    def paint(self, playback: Playback, time: float, pointer: tuple[int, float, float] | None) -> Canvas:
        """The picture at `time`. The `pointer` is its area, yaw and pitch, or None once the drive is over."""
        canvas = self.canvas
        view = self.cockpit.area
        frame = playback.frame(time)
        canvas.pixels[:] = self._background
        self.cockpit.draw_world(frame)
        if pointer:
            self._blur_all_but(*pointer)
        else:
            canvas.tag("The drive is over. Press Esc to save it.", 20, style.PAGE, style.TEXT, view, center=view.center)
        self.cockpit.draw_alert(frame, playback.impact_speed)
        canvas.round_corners(view)
        self._draw_header(playback, time)
        return canvas

    def _draw_header(self, playback: Playback, time: float) -> None:
        canvas = self.canvas
        header = self._header
        title = canvas.text(playback.title, 16, bold=True, max_width=header.w / 3, midleft=header.midleft)
        monitor = f"monitor {playback.monitor} · " if playback.monitor else ""
        note = f"{monitor}the pointer stands for your gaze · H for help"
        place = (title.right + 14 * canvas.unit, title.centery + 1)
        canvas.text(note, 13, style.FAINT, max_width=header.w / 2, midleft=place)
        canvas.text(f"{time:.1f} s", 16, bold=True, midright=header.midright)

    def _blur_all_but(self, area: int, yaw: float, pitch: float) -> None:
        canvas = self.canvas
        cockpit = self.cockpit
        unit = self.canvas.unit
        clear = cockpit.bounds(area)
        sharp = canvas.surface.subsurface(clear).copy()
        view = canvas.surface.subsurface(cockpit.area)
        patches = pygame.transform.smoothscale(view, (BLUR_PATCHES, max(BLUR_PATCHES * view.height // view.width, 2)))
        patches.fill(BLUR_SHADE, special_flags=pygame.BLEND_RGB_MULT)
        pygame.transform.smoothscale(patches, view.size, view)
        with canvas.inside(cockpit.area):
            if area != Area.OTHER:
                canvas.surface.blit(sharp, clear)
                x, y = clear.x + clear.w / 2, clear.y + clear.h / 2
                canvas.fill(shapes.border(x, y, clear.w + 6 * unit, clear.h + 6 * unit, 8 * unit, 4 * unit), style.PAGE)
            canvas.stamp(GAZE_POINT, *cockpit.projection.point(yaw, pitch), unit)
