"""Laws of common sense that a driver must obey over their whole range. Their limits are assumed."""
