"""Real rear-end conflicts, rebuilt as scenarios and replayed with simulated drivers."""
