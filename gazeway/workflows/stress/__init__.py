"""`stress`: where a monitor fails."""
