"""Paints recorded frames with pygame, and reads input."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # its greeting would corrupt the output of --json
