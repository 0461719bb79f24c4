"""The setting `mechanisms`. Code runs only where the user names it in the call, never because a file does."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from gazeway.agents.mechanisms import Mechanism, replaced_parts
from gazeway.agents.r157 import R157
from gazeway.core.errors import UserError, unknown
from gazeway.core.user_code import import_object, is_object_name

BUNDLED_MECHANISMS = {R157.name: R157}
MechanismsLike: TypeAlias = Mechanism | str | Sequence[Mechanism | str]


def chosen_mechanisms(stored: Any, settings: dict[str, Any]) -> tuple[Mechanism, ...]:
    """Those that `settings` names, or else those `stored` in the scenario. Their keys are taken out of `settings`."""
    named = [_named(each) for each in _listed(settings.pop("mechanisms", ()))]
    by_name = {each.name: each for each in named}
    kept = [_restored(each, by_name) for each in _listed(stored)]
    mechanisms = [*kept, *(each for each in named if each.name not in {one.name for one in kept})]
    replaced_parts(mechanisms)
    return tuple(each.with_values(**_own_settings(each, settings)) for each in mechanisms)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given in (None, "", "none") else [given]


def _named(given: object) -> Mechanism:
    if isinstance(given, str) and given not in BUNDLED_MECHANISMS and not is_object_name(given):
        raise UserError(f"{unknown('mechanism', given, BUNDLED_MECHANISMS)} Name your own as module:object.")
    found = BUNDLED_MECHANISMS.get(given) or import_object(given) if isinstance(given, str) else given
    if not isinstance(found, Mechanism):
        raise UserError(f"{given!r} is not a Mechanism. Make one as docs/extending.md shows.")
    return found


def _restored(stored: object, named: Mapping[str, Mechanism]) -> Mechanism:
    """From an object, a bundled name, or a manifest's description of one that is bundled or named in the call."""
    if isinstance(stored, Mechanism):
        return named.get(stored.name, stored)
    description: Mapping[str, Any] = stored if isinstance(stored, Mapping) else {"name": stored}
    name = str(description.get("name"))
    found = named.get(name) or BUNDLED_MECHANISMS.get(name)
    if found is None:
        raise UserError(
            f"It needs the mechanism {name}, and a file may not run code. Name it: --set mechanisms=module:object."
        )
    if name in named and description.get("sha256") not in (None, found.description()["sha256"]):
        raise UserError(f"It was made with another version of the mechanism {name}. Name the original.")
    return found.with_values(**description.get("parameters", {}))


def _own_settings(mechanism: Mechanism, settings: dict[str, Any]) -> dict[str, Any]:
    prefix = f"{mechanism.name}."
    return {key.removeprefix(prefix): settings.pop(key) for key in list(settings) if key.startswith(prefix)}
