"""Write an OpenSCENARIO file in the scenario language."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from gazeway.core.errors import UserError
from gazeway.core.output import Output
from gazeway.core.results import Result
from gazeway.scenarios.loading import load_scenario, with_settings
from gazeway.scenarios.openscenario.translation import SUFFIX, is_openscenario, translate
from gazeway.scenarios.openscenario.values import as_text


class Conversion(Result):
    out: str | None  # the path of the file, if one was written
    parameters: dict[str, Any]  # the values that were used
    notes: list[str]  # what has no effect, or differs
    toml: str  # the scenario's text


def convert(
    scenario: str | Path,
    out: str | Path | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> Conversion:
    """Translate an OpenSCENARIO file into a TOML scenario that gives the same trials.

    Parameters
    ----------
    scenario
        A `.xosc` file: a scenario, or a parameter distribution with one combination.
    out
        The TOML file to write.
    settings
        Values for the file's parameters, and any other changes to the scenario. They are written into the result.
    overwrite
        Whether a file of the same name may be replaced.

    Returns
    -------
    Conversion
        The text as `toml`, the `parameters` that it was made with, and `notes` on what has no effect.

    Examples
    --------
    >>> gazeway.convert("examples/openscenario/cut_in.xosc", "cut_in.toml")  # doctest: +SKIP
    """
    if not is_openscenario(scenario):
        raise UserError(f"{scenario} is not an OpenSCENARIO file. Give a path that ends in {SUFFIX}.")
    if out is not None and is_openscenario(out):
        raise UserError(f"{out} would be read as OpenSCENARIO. Give a name that ends in .toml.")
    load_scenario(scenario, settings=settings)
    content, others, files = translate(Path(scenario), settings or {})
    output = None if out is None else Output.files([out], overwrite, files)
    origin = content.pop("origin")
    try:
        text = "\n".join([*_comments(origin), *_table(with_settings(content, others), ())]) + "\n"
    except TypeError as error:
        raise UserError(f"A setting cannot be written to a file: {error}.") from None
    written = output.write({Path(str(out)).name: text}) if output else None
    return Conversion(out=written, parameters=origin["parameters"], notes=origin["notes"], toml=text)


def _comments(origin: Mapping[str, Any]) -> Iterator[str]:
    lines = [f"Translated from {origin['file']}" + (", with these parameters:" if origin["parameters"] else ".")]
    lines += [f"  {name} = {as_text(value)}" for name, value in origin["parameters"].items()]
    lines += ["Notes:", *(f"  {note}" for note in origin["notes"])] if origin["notes"] else []
    for line in lines:
        yield "# " + "".join(each if each.isprintable() else " " for each in line)


def _table(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    """As people write scenarios, with an action on each line, which `tomli_w` would make a table of."""
    plain = {key: value for key, value in table.items() if not isinstance(value, Mapping)}
    if path and plain:
        yield f"\n[{'.'.join(path)}]"
    for key, value in plain.items():
        if isinstance(value, list) and len(value) > 1:
            yield "\n".join([f"{key} = [", *(f"    {_inline(each)}," for each in value), "]"])
        else:
            yield f"{key} = {_inline(value)}"
    for key, value in table.items():
        if key not in plain:
            yield from _table(value, (*path, key))


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_inline(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").strip()
