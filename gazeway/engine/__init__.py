"""The co-simulation: batch state, the order of one step, and recording."""
