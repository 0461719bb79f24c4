"""`measures`: a table of glance, eye and steering measures, and a report that compares conditions."""
