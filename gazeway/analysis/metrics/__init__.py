"""Measures of glances, eye movements and steering."""
