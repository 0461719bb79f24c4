"""The viewer: `playback` turns a trial into frames, `drawing` paints them, and `input` holds the windows."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # its greeting would corrupt the output of --json
