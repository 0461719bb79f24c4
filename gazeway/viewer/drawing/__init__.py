"""Painting one frame: the cockpit, the road from above, captions and the timeline."""
