"""`demo`: the whole job on the bundled models."""
