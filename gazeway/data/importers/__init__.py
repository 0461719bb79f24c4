"""From recordings as their tools saved them to a dataset. `recordings.read_recordings` is the way in."""
