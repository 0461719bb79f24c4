"""The three published studies, repeated on simulated drivers: a folder for each paper."""
