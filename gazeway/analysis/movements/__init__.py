"""Fixations, saccades and smooth pursuit."""
