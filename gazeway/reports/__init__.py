"""The page builder, and the style of figures."""
