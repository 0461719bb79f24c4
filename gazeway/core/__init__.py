"""Building blocks: kernels, records, random streams and the user-error type."""
