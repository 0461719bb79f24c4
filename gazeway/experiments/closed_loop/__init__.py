"""What `compare`, `stress` and `demo` share: running monitors in the car, their bounds, and their measures."""
