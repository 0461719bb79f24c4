"""Gaze areas, the sensor record, table schemas, datasets and importers."""
