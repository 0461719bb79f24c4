"""The scenario language, its compiler to arrays, and the bundled scenarios."""
