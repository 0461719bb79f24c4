"""The error that a user can mend, and wording shared by its messages."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral


class UserError(ValueError):
    """A mistake in the user's input. The message names the file, row or key, and the remedy."""


def unknown(what: str, name: object, known: Collection[str]) -> UserError:
    """The error for a name that is not among `known`, with the nearest valid one."""
    nearest = get_close_matches(str(name).lower(), list(known), n=1)
    listed = ", ".join(list(known)[:30]) + ", ..." * (len(known) > 30)
    remedy = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {listed}." if known else "There are none."
    return UserError(f"Unknown {what} {name!r}. {remedy}")


def check_choice(what: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        raise unknown(what, name, known)


def check_count(what: str, value: object, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise UserError(f"{what} must be a whole number of 1 or more, not {value!r}.")
    if most is not None and int(value) > most:
        raise UserError(f"{what} is {int(value):,}, which is more than can be run. Give at most {most:,}.")
