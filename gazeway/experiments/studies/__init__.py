"""The three published studies, repeated on simulated drivers."""
