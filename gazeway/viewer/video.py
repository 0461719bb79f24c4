"""Painted frames as an MP4, a GIF or a PNG. No display is needed."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import imageio_ffmpeg
import numpy as np
import pygame

from gazeway.core.errors import UserError
from gazeway.core.progress import track
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.playback.spans import Span, page_holding

FRAME_RATES = {".mp4": 30.0, ".gif": 20.0, ".png": 1.0}  # Hz; a GIF's delays are whole hundredths of a second
LONGEST_PAGE = 150.0  # s of timeline
PALETTE_SAMPLES = 24  # frames from which a GIF takes its colours
_H264 = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-crf", "20", "-preset", "veryfast"]


def check_format(path: Path) -> None:
    """Raise a UserError unless the suffix names a format that can be written."""
    if path.suffix.lower() not in FRAME_RATES:
        raise UserError(f"Cannot tell what to write to {path}. End its name in .mp4, .gif or .png.")


def write_video(painter: Painter, path: Path, times: list[float], rate: float, span: Span) -> None:
    """A frame for each of `times`, with a timeline over `span`.

    Parameters
    ----------
    painter
        Holds the playbacks and the size.
    path
        An .mp4, a .gif, or a .png of the first of `times`.
    times, span
        In seconds of the trial.
    rate
        Frames a second.
    """
    page = (span[0], min(span[1], span[0] + LONGEST_PAGE))

    def encode(shown: Iterable[float], *output: str | Path) -> None:
        size = "{}x{}".format(*painter.canvas.surface.size)
        source = ["-f", "rawvideo", "-pix_fmt", "bgr0", "-s", size, "-r", str(rate), "-i", "-"]
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source, *output]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ffmpeg:
            assert ffmpeg.stdin is not None
            with suppress(BrokenPipeError):  # ffmpeg's own message follows
                for time in shown:
                    ffmpeg.stdin.write(painter.paint(time, page_holding(time, page, span)).pixels.data)
            complaint = ffmpeg.communicate()[1].decode(errors="replace").strip()
        if ffmpeg.returncode:
            raise UserError(f"ffmpeg could not write {path.name}: {complaint}")

    if path.suffix.lower() == ".png":
        picture = painter.paint(times[0], page_holding(times[0], page, span))
        pygame.image.save(pygame.image.frombuffer(picture.rgb().data, picture.surface.size, "RGB"), path)
    elif path.suffix.lower() == ".mp4":
        encode(track(times, f"Writing {path.name}"), *_H264, "-movflags", "+faststart", path)
    else:  # in two passes, since in one ffmpeg would hold every frame in memory
        with TemporaryDirectory() as folder:
            palette = Path(folder, "palette.png")
            encode(np.linspace(times[0], times[-1], PALETTE_SAMPLES), "-vf", "palettegen", palette)
            encode(track(times, f"Writing {path.name}"), "-i", palette, "-lavfi", "paletteuse=dither=none", path)
