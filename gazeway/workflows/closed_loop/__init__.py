"""What the closed-loop commands share: running monitors in the car, their baselines, and their measures."""
