"""Whose trials the files hold. Columns say it where there are any, and the files' paths where there are none."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.data.importers.files import uncompressed
from gazeway.data.importers.names import listed
from gazeway.data.importers.raw_tables import Source
from gazeway.data.importers.readings import Reading
from gazeway.data.people import person_name
from gazeway.data.schemas import KEYS

Parts: TypeAlias = tuple[str, ...]  # folders, the file's name without its suffix, and the sheet

_NAMES_OPTION = 'Say what the paths mean, as in --names "{driver}/{trial}" or --names "{driver}_*".'
_GAZE = {"area", "gaze_yaw", "eye_yaw", "gaze_x"}
_LIKE_AN_ID = r"(?i)[a-z]*\d{1,4}"


def name_trials(readings: list[Reading], pattern: str | None, folder: str) -> pd.DataFrame:
    """The drivers and trials in their order. Each reading of times gets `keys`, its trials' positions among them.

    `folder` is the name of the one that holds all the files.
    """
    if pattern:
        _apply_pattern(readings, pattern, folder)
    if not all(key in reading.names for reading in readings for key in KEYS):
        _name_by_paths(readings, folder, ask=not pattern)
    spellings: dict[str, dict[str, str]] = {key: {} for key in KEYS}
    for reading in readings:
        for key in KEYS:
            reading.names[key] = [spellings[key].setdefault(person_name(name), name) for name in reading.names[key]]
    pairs = list(dict.fromkeys(pair for reading in readings for pair in _pairs(reading)))
    trials = pd.DataFrame(pairs, columns=list(KEYS)).apply(_whole_numbers_or_text).sort_values(list(KEYS))
    positions = {pairs[row]: position for position, row in enumerate(trials.index)}
    for reading in readings:
        reading.keys = np.array([positions[pair] for pair in _pairs(reading)])
    return trials.reset_index(drop=True)


def place_facts(reading: Reading, trials: pd.DataFrame) -> pd.DataFrame:
    """A table of facts with a row for each trial that it applies to, indexed by the trial's position."""
    given = {key: [person_name(name) for name in names] for key, names in reading.names.items()}
    recorded = pd.DataFrame({key: trials[key].map(person_name) for key in KEYS})
    if "driver" not in given:  # the file may be one driver's own
        words = {person_name(word) for part in _parts(reading.source) for word in (part, *_words(part))}
        if len(named := words.intersection(recorded["driver"])) == 1:
            recorded = recorded[recorded["driver"] == named.pop()]
    found = recorded.reset_index(names="position").merge(pd.DataFrame(given).reset_index(names="key"), on=list(given))
    if absent := sorted(set(reading.facts.index).difference(found["key"])):
        who = ["/".join(names[key] for names in reading.names.values()) for key in absent]
        reading.source.left_out.append(f"The rows of {listed(who)}: no recording has that {' and '.join(given)}.")
    if unmentioned := sorted(set(recorded["driver"]).difference(found["driver"])):
        reading.source.notes.append(f"It has no row for {listed(unmentioned)}.")
    return reading.facts.loc[found["key"]].set_axis(found["position"].to_numpy())


def _pairs(reading: Reading) -> list[tuple[str, str]]:
    return list(zip(reading.names["driver"], reading.names["trial"], strict=True))


def _whole_numbers_or_text(names: pd.Series) -> pd.Series:
    return names.astype("int64") if names.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() else names


def _set(reading: Reading, key: str, name: str) -> None:
    reading.names[key] = [name] * max(map(len, reading.names.values()), default=1)


def _parts(source: Source) -> Parts:
    path = uncompressed(source.path)
    stem = path.name if re.fullmatch(r"(\.\d+)?", path.suffix) else path.stem
    return (*path.parent.parts, stem, *filter(None, [source.sheet]))


def _words(part: str) -> list[str]:
    return re.findall(r"[^\s_.-]+", part)


def _apply_pattern(readings: list[Reading], pattern: str, folder: str) -> None:
    """`{driver}` and `{trial}` name those, any other name in braces becomes a fact, and `*` stands for anything."""
    pieces = re.split(r"\{([^\W\d]\w*)\}", pattern)
    fields = pieces[1::2]
    if not fields:
        raise UserError(f"--names {pattern!r} has no name in braces. {_NAMES_OPTION}")
    expression = ""
    for position, piece in enumerate(pieces):
        if position % 2 == 0:
            expression += re.escape(piece).replace(r"\*", "[^/]*")
        else:
            expression += f"(?P={piece})" if piece in pieces[1:position:2] else f"(?P<{piece}>[^/]+?)"
    for reading in readings:
        source = reading.source
        paths = ("/".join(_parts(source)), str(uncompressed(source.path)), str(source.path))
        found = next(filter(None, (re.search(f"(?i)/{expression}$", f"/{folder}/{path}") for path in paths)), None)
        if not found and "driver" not in reading.names:
            raise source.error(f"its path does not match --names {pattern!r}. Mend that, or leave it out with --skip.")
        for name, value in found.groupdict().items() if found else ():
            if name not in KEYS:
                reading.facts = reading.facts.reindex(reading.spans.index).assign(**{name: value})
            elif len(set(reading.names.get(name, ()))) <= 1:  # a column that tells several apart says more
                _set(reading, name, value)


def _name_by_paths(readings: list[Reading], folder: str, ask: bool) -> None:
    """Files of one kind are of different drivers or trials. Files of different kinds, as gaze and driving, are joined.

    What is left of a path without the words that name its kind identifies the driver and the trial.
    """
    kinds = _kinds(readings)
    identities = _identities(readings, kinds, folder)
    partners = defaultdict(list)
    for reading, identity in zip(readings, identities, strict=True):
        partners[_folded(identity)].append(reading)
    by_path = _drivers_and_trials(identities, readings)
    unnamed = [position for position, reading in enumerate(readings) if "driver" not in reading.names]
    named = {identity: _only_name(others, "driver") for identity, others in partners.items()}
    for position in unnamed:
        driver = named[_folded(identities[position])] or by_path[identities[position]][0]
        _set(readings[position], "driver", driver)
        readings[position].source.notes.append("No column names the driver, so the path does; --names can say how.")
    if ask and unnamed:
        _ask_if_paths_are_unclear([readings[position] for position in unnamed], by_path)
        _ask_if_kinds_never_meet(readings, kinds, unnamed)
    _fill_trials(readings, kinds, identities, partners, by_path)


def _folded(identity: Parts) -> Parts:
    return tuple(map(person_name, identity))


def _only_name(readings: Sequence[Reading], key: str) -> str | None:
    names = {person_name(name): name for reading in readings for name in reading.names.get(key, ())}
    return next(iter(names.values())) if len(names) == 1 else None


def _kinds(readings: list[Reading]) -> list[int]:
    """A number for each reading. Those that hold some of the same things, and so cannot be joined, share it."""
    holdings = []
    for reading in readings:
        held = set(reading.content) - {"gaze_confidence", "blink"} or {reading.table}
        if "area" in held:  # coded glances can be joined to a tracker's samples, if these have more than areas
            held = held - {"area"} | {f"areas of {reading.table}"} | ({"areas alone"} if len(held) == 1 else set())
        holdings.append(frozenset(held))
    groups: list[frozenset[str]] = []
    for holding in dict.fromkeys(holdings):
        alike = [group for group in groups if group & holding]
        groups = [group for group in groups if group not in alike] + [holding.union(*alike)]
    return [next(kind for kind, group in enumerate(groups) if group & holding) for holding in holdings]


def _identities(readings: list[Reading], kinds: list[int], folder: str) -> list[Parts]:
    paths = [_parts(reading.source) for reading in readings]
    if len(set(kinds)) == 1:
        return paths
    words = defaultdict(list)
    for path, kind in zip(paths, kinds, strict=True):
        words[kind].append({person_name(word) for part in path for word in _words(part)})
    kinds_with = Counter(word for sets in words.values() for word in set.union(*sets))
    of_kind = {
        kind: {
            word
            for word in set.intersection(*sets)
            if kinds_with[word] < len(words) and (len(sets) > 1 or not re.search(r"\d", word))
            if len(sets) > 1 or not any(_tells_apart(word, others) for others in words.values())
        }
        for kind, sets in words.items()
    }
    stripped = [_without(path, of_kind[kind]) or (folder,) for path, kind in zip(paths, kinds, strict=True)]
    # Where that joins a kind to nothing, its files keep their whole names.
    meeting = Counter(identity for identity, _ in {*zip(map(_folded, stripped), kinds, strict=True)})
    drivers = {person_name(name) for reading in readings for name in reading.names.get("driver", ())}
    joined = {
        kind
        for identity, kind in zip(stripped, kinds, strict=True)
        if meeting[_folded(identity)] > 1 or drivers.intersection(_folded(identity))
    }
    return [short if kind in joined else path for short, path, kind in zip(stripped, paths, kinds, strict=True)]


def _tells_apart(word: str, files: list[set[str]]) -> bool:
    return 0 < sum(word in words for words in files) < len(files)


def _without(path: Parts, words: set[str]) -> Parts:
    def strip(part: str) -> str:
        kept = re.sub(r"[^\s_.-]+[\s_.-]*", lambda word: word[0] * (person_name(_words(word[0])[0]) not in words), part)
        return kept.strip(" _.-")

    return tuple(filter(None, map(strip, path)))


def _drivers_and_trials(identities: list[Parts], readings: list[Reading]) -> dict[Parts, tuple[str, str]]:
    """The file's name is the driver. Where names recur, the folder is the driver and the file's name the trial."""
    distinct = list({_folded(identity): identity for identity in identities}.values())
    in_all = set.intersection(*(set(_folded(identity)) for identity in distinct)) if len(distinct) > 1 else set()

    def telling(identity: Parts) -> Parts:
        return tuple(part for part in identity if person_name(part) not in in_all) or identity

    names_recur = len({person_name(telling(identity)[-1]) for identity in distinct}) < len(distinct)
    books = {reading.source.path for reading in readings if reading.source.sheet}
    by_folder = names_recur or len(books) > 1
    result = {}
    for identity in identities:
        *folders, name = telling(identity)
        result[identity] = ("/".join(folders), name) if by_folder and folders else (name, "")
    return result


def _ask_if_paths_are_unclear(unnamed: list[Reading], by_path: dict[Parts, tuple[str, str]]) -> None:
    """One person would be taken for several, or a condition for a person."""
    drivers = {driver for driver, _ in by_path.values()}
    trials = {trial for _, trial in by_path.values()}
    if all(
        re.fullmatch(r"(?i)(p|s|vp|subj(ect)?|participant|driver)?[ _-]?\d+", trial) for trial in trials
    ) and not any(re.search(r"\d", driver) for driver in drivers):
        raise unnamed[0].source.error(f"either the folder or the file's name may be the driver. {_NAMES_OPTION}")
    drivers = {reading.names["driver"][0] for reading in unnamed}
    prefixes = Counter(words[0] for words in map(_words, drivers) if words and re.fullmatch(_LIKE_AN_ID, words[0]))
    if len(prefixes) > 1 and max(prefixes.values()) > 1:
        alike = sorted(driver for driver in drivers if _words(driver)[:1] == [prefixes.most_common(1)[0][0]])
        option = '--names "{driver}_{trial}". If they are several, give --names "{driver}"'
        raise UserError(f"No column names the driver, and {listed(alike, 3)} may be one person. If so, give {option}.")


def _ask_if_kinds_never_meet(readings: list[Reading], kinds: list[int], unnamed: list[int]) -> None:
    drivers: dict[int, set[str]] = defaultdict(set)
    for reading, kind in zip(readings, kinds, strict=True):
        drivers[kind].update(map(person_name, reading.names["driver"]))
    for position in {kinds[position]: position for position in unnamed}.values():
        reading = readings[position]
        others = [other for other, kind in zip(readings, kinds, strict=True) if kind != kinds[position]]
        others = [other for other in others if not (other.content & _GAZE and reading.content & _GAZE)]
        meets = any(drivers[kinds[position]] & names for kind, names in drivers.items() if kind != kinds[position])
        if others and not meets and any(other.table != "events" for other in others):
            message = f"it holds other signals than {others[0].source.label}, and nothing shows whose they are."
            raise reading.source.error(f"{message} {_NAMES_OPTION}")


def _fill_trials(
    readings: list[Reading],
    kinds: list[int],
    identities: list[Parts],
    partners: dict[Parts, list[Reading]],
    by_path: dict[Parts, tuple[str, str]],
) -> None:
    """A file without trials has that of its partner, or else 0; or its name, where a driver has several of its kind."""
    files = Counter(
        (kind, driver)
        for reading, kind in zip(readings, kinds, strict=True)
        if "trial" not in reading.names
        for driver in set(map(person_name, reading.names["driver"]))
    )
    several = max(files.values(), default=1) > 1
    titled: dict[str, dict[str, tuple[int, Source]]] = defaultdict(dict)
    for reading, kind in zip(readings, kinds, strict=True):
        for driver, trial in _pairs(reading) if "trial" in reading.names else ():
            titled[person_name(driver)][trial] = (kind, reading.source)
    of_partner = {identity: _only_name(others, "trial") for identity, others in partners.items()}
    for reading, kind, identity in zip(readings, kinds, identities, strict=True):
        if "trial" in reading.names:
            continue
        trials = []
        for driver in map(person_name, reading.names["driver"]):
            by_name = by_path[identity][1]
            if not by_name or person_name(by_name) == driver:
                by_name = "/".join(part for part in identity if person_name(part) != driver) or identity[-1]
            others = {trial: source for trial, (other, source) in titled[driver].items() if other != kind}
            if shared := of_partner[_folded(identity)] or (None if files[kind, driver] > 1 else _only(others)):
                trials.append(shared)
            elif others and person_name(by_name) not in map(person_name, others):
                message = (
                    f"{next(iter(others.values())).label} has the trials {listed(others, 3)}, and this names none."
                )
                raise reading.source.error(f"{message} Name its column with --column trial=NAME. Or: {_NAMES_OPTION}")
            else:
                trials.append(by_name if several or others else "0")
        reading.names["trial"] = trials


def _only(names: dict[str, Source]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
