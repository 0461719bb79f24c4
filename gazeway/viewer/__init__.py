"""Paints recorded frames with pygame, and reads input."""
