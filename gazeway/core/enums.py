"""Codes are `IntEnum`s, which kernels can use. Tables and scenario files hold their names, in lower case."""

from enum import IntEnum


def names_of(codes: type[IntEnum]) -> tuple[str, ...]:
    """The names, indexed by code."""
    if [code.value for code in codes] != list(range(len(codes))):
        raise TypeError(f"The codes of {codes.__name__} must count up from 0.")
    return tuple(code.name.lower() for code in codes)
