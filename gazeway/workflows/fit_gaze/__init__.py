"""`fit-gaze`: a gaze model from recordings."""
