"""Reading a scenario, and applying a user's settings to it."""

import copy
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gazeway.core.errors import UserError, unknown
from gazeway.core.progress import say
from gazeway.scenarios.compiler import compile_script
from gazeway.scenarios.mechanisms import chosen_mechanisms
from gazeway.scenarios.openscenario.translation import is_openscenario, translate
from gazeway.scenarios.profiles import read_profile, tables_naming_a_file
from gazeway.scenarios.schema import FORMAT_VERSION, PRESETS, Scenario

HAZARDS = ("stopped-traffic", "hard-braking", "cut-in", "cut-out", "lane-drift", "lane-closure", "road-debris")
BUNDLED = ("takeover", "lead-braking", "silent-failure", "highway", "everyday", *HAZARDS)
MAX_FILE_SIZE = 20_000_000  # bytes
_SECTIONS = ("road", "traffic", "ego", "driver", "gaze", "tracker", "car", "sensors")

ScenarioLike = str | Path | Mapping[str, Any] | Scenario


def load_scenario(
    source: ScenarioLike, study: bool = False, settings: Mapping[str, Any] | None = None, other_keys: Sequence[str] = ()
) -> Scenario:
    """A checked scenario from a bundled name, a TOML or OpenSCENARIO file, or a dictionary.

    Parameters
    ----------
    source
        A name in `BUNDLED`, the path of a TOML or `.xosc` file, the same content as a dictionary, or a scenario.
    study
        Lay the file's `[study]` table over it.
    settings
        Changes to it. A key is a dotted path such as `road.lanes`, a variable's name, a key that only one table has,
        or a parameter of an OpenSCENARIO file.
    other_keys
        The caller's own keywords, which are also suggested for a mistyped key.

    Returns
    -------
    Scenario
        With every default filled in, and speed profiles read from their files.

    Examples
    --------
    >>> load_scenario("cut-in", settings={"lanes": 4}).road.lanes
    4
    """
    if isinstance(source, Scenario) and source._translated_from and _names_parameter(source, settings or {}):
        path, earlier = source._translated_from
        return _translated(path, study, {**earlier, **(settings or {})}, other_keys)
    if is_openscenario(source):
        scenario = _translated(Path(str(source)), study, dict(settings or {}), other_keys)
        for note in scenario.origin.notes if scenario.origin else ():
            say(f"Note: {note}")
        return scenario
    scenario = _checked(source, _content(source), study, settings, other_keys)
    if isinstance(source, Scenario) and source._translated_from:
        path, earlier = source._translated_from
        scenario._translated_from = path, {**earlier, **(settings or {})}
    return scenario


def _names_parameter(scenario: Scenario, settings: Mapping[str, Any]) -> bool:
    return scenario.origin is not None and bool(settings.keys() & scenario.origin.parameters.keys())


def _translated(path: Path, study: bool, settings: dict[str, Any], other_keys: Sequence[str]) -> Scenario:
    content, others, _ = translate(path, settings)
    scenario = _checked(path, content, study, others, [*content["origin"]["parameters"], *other_keys])
    scenario._translated_from = path.absolute(), settings
    return scenario


def _checked(
    source: ScenarioLike,
    content: dict[str, Any],
    study: bool,
    settings: Mapping[str, Any] | None,
    other_keys: Sequence[str],
) -> Scenario:
    origin = source if isinstance(source, str | Path) else content.get("name", "the scenario")
    try:
        design = content.pop("study", None)
        if study and not isinstance(design, Mapping):
            raise UserError("It has no [study] table. Leave out the study option.")
        _merge(content, design if study else {})
        settings = dict(settings or {})
        content["mechanisms"] = chosen_mechanisms(content.get("mechanisms"), settings)
        for key, value in settings.items():
            _set(content, key, value, other_keys)
        if (version := content.get("format", FORMAT_VERSION)) != FORMAT_VERSION:
            raise UserError(f"It has format version {version!r}; this Gazeway reads {FORMAT_VERSION}. Upgrade Gazeway.")
        for table in tables_naming_a_file(content):
            table["profile"] = read_profile(Path(table["profile"]))
        scenario = Scenario.model_validate(content)
        compile_script(scenario)
    except ValidationError as error:
        raise UserError(f"{origin}: {_first_problem(error)}") from None
    except UserError as error:
        raise UserError(f"{origin}: {error}") from None
    return scenario


def scenario_files(source: ScenarioLike, settings: Mapping[str, Any] | None = None) -> list[str | Path]:
    """The user's files that `source` and `settings` name: the scenario's own, its profiles, catalogues and road."""
    own: list[str | Path] = [source] if isinstance(source, str | Path) and source not in BUNDLED else []
    if is_openscenario(source):
        content, settings, files = translate(Path(str(source)), settings or {})
        own = [*files]
    else:
        content = _content(source)
    content = with_settings(content, settings or {})
    return own + [table["profile"] for table in _profile_tables(content)]


def _profile_tables(content: dict[str, Any]) -> list[dict[str, Any]]:
    design = content.get("study")
    return [*tables_naming_a_file(content), *tables_naming_a_file(design if isinstance(design, dict) else {})]


def with_settings(content: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The content of a scenario file, with `settings` written into it."""
    changed = copy.deepcopy(dict(content))
    for key, value in settings.items():
        _set(changed, key, value, ())
    return changed


def _content(source: ScenarioLike) -> dict[str, Any]:
    if isinstance(source, Scenario):
        return _without_presets(source.model_dump())
    if isinstance(source, Mapping):
        return copy.deepcopy(dict(source))
    path = Path(__file__).with_name(f"{source}.toml") if source in BUNDLED else Path(source)
    if not path.is_file():
        raise UserError(f"There is no file {path}.") if path.suffix else unknown("scenario", source, BUNDLED)
    if path.stat().st_size > MAX_FILE_SIZE:
        raise UserError(f"{path} is over {MAX_FILE_SIZE // 10**6} MB, the limit for a scenario file.")
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a TOML file in UTF-8: {error}.") from None
    if not content:
        raise UserError(f"{path} is empty. Write a scenario in it; see docs/scenarios.md.")
    for table in _profile_tables(content):
        table["profile"] = path.parent / table["profile"]
    return {"name": path.stem} | content


def _without_presets(content: dict[str, Any]) -> dict[str, Any]:
    """Drop what a resolved scenario took from its presets, so that naming another preset takes effect."""
    for section, (key, _) in PRESETS.items():
        named = {key: content[section][key]}
        preset = getattr(Scenario.model_validate({section: named}), section).model_dump()
        content[section] = named | {name: value for name, value in content[section].items() if value != preset[name]}
    return content


def _merge(content: dict[str, Any], changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(content.get(key), dict):
            _merge(content[key], value)
        else:
            content[key] = copy.deepcopy(value)


def _set(content: dict[str, Any], key: str, value: Any, other_keys: Sequence[str]) -> None:
    if key in PRESETS and isinstance(value, str):
        key = f"{key}.{PRESETS[key][0]}"
    if key == "automation" and key not in content.get("variables", {}) and not isinstance(value, Mapping):
        key = "ego.automation"
    path = _path(content, key, other_keys)
    if path[0] == "variables" and path[1:] and path[1] not in content.get("variables", {}):
        raise unknown("variable", path[1], content.get("variables", {}))
    for name in reversed(path):
        value = {name: value}
    _merge(content, value)


def _path(content: dict[str, Any], key: str, other_keys: Sequence[str]) -> list[str]:
    variables = content.get("variables", {})
    if key in variables:
        return ["variables", key]
    if "." in key or key in Scenario.model_fields:
        return key.split(".")
    keys = {section: type(Scenario.model_fields[section].default).model_fields for section in _SECTIONS}
    homes = [section for section in _SECTIONS if key in keys[section]]
    if len(homes) > 1:
        raise UserError(f"The setting {key!r} is ambiguous. Write {' or '.join(f'{home}.{key}' for home in homes)}.")
    if not homes:
        raise unknown(
            "setting",
            key,
            [*variables, *other_keys, *Scenario.model_fields, *(name for own in keys.values() for name in own)],
        )
    return [homes[0], key]


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "value_error":
        return f"{place}: " * bool(place) + str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return f"{place} is missing."
    return f"{place} = {problem['input']!r:.60} is not possible. {problem['msg']}."
