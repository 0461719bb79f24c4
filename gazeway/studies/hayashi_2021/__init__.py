"""Hayashi et al. 2021: situational awareness in a takeover before an obstacle."""
