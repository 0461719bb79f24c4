"""`replay`: a trial in a window or as a video."""
