"""`generate`: datasets of simulated drivers."""
