"""Schwarz et al. 2023: gaze behaviours before a silent failure of the automation."""
