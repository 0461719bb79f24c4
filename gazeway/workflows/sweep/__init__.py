"""`gazeway sweep`: settings and monitors in every combination, on the same drivers."""
