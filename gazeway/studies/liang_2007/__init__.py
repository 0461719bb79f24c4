"""Liang, Reyes and Lee 2007: cognitive distraction behind a braking lead."""
