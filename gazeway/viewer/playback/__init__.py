"""A trial as frames at any moment, and what each means in words."""
