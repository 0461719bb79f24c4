"""A module or folder for each command, with its report beside it."""
