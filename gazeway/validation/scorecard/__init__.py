"""The driver against human figures: each situation runs as an ordinary scenario, and gives rows of the scorecard."""
