"""`assess`: monitors and their baselines across the whole hazard suite, under one budget."""
