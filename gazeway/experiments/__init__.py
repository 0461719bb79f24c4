"""Whole jobs, one for each command, and their reports."""
