"""Drivers and trials from the paths of files, for where no column names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from gazeway.core.errors import UserError
from gazeway.data.importers.files import uncompressed
from gazeway.data.importers.names import GAZE, listed
from gazeway.data.importers.raw_tables import Source
from gazeway.data.importers.readings import Reading
from gazeway.data.people import person_name
from gazeway.data.schemas import KEYS

Parts: TypeAlias = tuple[str, ...]  # folders, the file's name without its suffix, and the sheet

_SAY = 'what the paths mean, as in --names "{trial}/{driver}", "{driver}/{trial}/*" or "{driver}_*".'
_WORD = r"[^\s_.-]+"
_PERSON = r"(?i)(?<![a-z])(?:p|pp|vp|sub|subj|subject|participant|driver|user)[ _-]?\d+"
_MAYBE_PERSON = r"(?i)s?\d{1,4}"
_PERSON_AND_TRIAL = r"(?i)^s?\d{1,4}(?=[a-z])"  # as `S1T2` or `01b` begins
_TRIAL = (  # a word in its name
    r"(?i)(?<![a-z])(trial|run|drive|trip|session|block|cond|condition|scenario|task|sheet|part|"
    r"baseline|control|practice|[a-z]*day|night|gaze|glances|eyes|log|data)(?![a-z])"
)


class _File(NamedTuple):
    reading: Reading
    kind: int  # files of one kind hold the same things, so they are of different drivers or trials
    identity: Parts  # its path without the words that name its kind


def parts_of(source: Source) -> Parts:
    path = uncompressed(source.path)
    stem = path.name if re.fullmatch(r"(\.\d+)?", path.suffix) else path.stem
    return (*path.parent.parts, stem, *filter(None, [source.sheet]))


def words_of(parts: Iterable[str]) -> set[str]:
    return {person_name(word) for part in parts for word in re.findall(_WORD, part)}


def name_by_pattern(readings: list[Reading], pattern: str, folder: str) -> None:
    """`{driver}` and `{trial}` name those, any other name in braces becomes a fact, and `*` stands for anything."""
    pieces = re.split(r"\{([^\W\d]\w*)\}", pattern)
    if len(pieces) == 1:
        raise UserError(f"--names {pattern!r} has no name in braces. Say {_SAY}")
    expression = ""
    for position, piece in enumerate(pieces):
        if position % 2 == 0:
            expression += re.escape(piece).replace(r"\*", "[^/]*")
        else:
            expression += f"(?P={piece})" if piece in pieces[1:position:2] else f"(?P<{piece}>[^/]+?)"
    for reading in readings:
        source = reading.source
        paths = ("/".join(parts_of(source)), str(uncompressed(source.path)), str(source.path))
        found = next(filter(None, (re.search(f"(?i)/{expression}$", f"/{folder}/{path}") for path in paths)), None)
        if not found and "driver" not in reading.names:
            raise source.error(f"its path does not match --names {pattern!r}. Mend that, or leave it out with --skip.")
        for name, value in found.groupdict().items() if found else ():
            if name not in KEYS:
                reading.facts = reading.facts.reindex(reading.spans.index).assign(**{name: value})
            elif len(set(reading.names.get(name, ()))) <= 1:  # a column that tells several apart says more
                _set(reading, name, value)


def name_by_paths(readings: list[Reading], folder: str, ask: bool) -> None:
    """Give each reading the drivers and trials that it lacks. Files of different kinds, as gaze and driving, join."""
    kinds = _kinds(readings)
    files = list(map(_File, readings, kinds, _identities(readings, kinds, folder)))
    if any("driver" not in reading.names for reading in readings):
        _fill_drivers(files, ask)
    if any("trial" not in reading.names for reading in readings):
        _fill_trials(files)
    if ask:
        _check_kinds_meet(files)


def _set(reading: Reading, key: str, name: str) -> None:
    reading.names[key] = [name] * max(map(len, reading.names.values()), default=1)


def _folded(names: Iterable[str]) -> Parts:
    return tuple(map(person_name, names))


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
    """Each path without the parts that all share, and without the words that all of its kind and no others have."""
    sheets = Counter(reading.source.path for reading in readings)
    paths = [parts_of(reading.source) for reading in readings]
    for position, source in enumerate(reading.source for reading in readings):
        if source.sheet and sheets[source.path] == 1 and not re.fullmatch(_PERSON, source.sheet):
            paths[position] = paths[position][:-1]  # the only sheet of recordings is the workbook's
    words: dict[int, list[set[str]]] = defaultdict(list)
    for path, kind in zip(paths, kinds, strict=True):
        words[kind].append(words_of(path))
    if len(words) > 1:
        of_kind = {kind: _words_of_kind(kind, words) for kind in words}
        short = [_without(path, of_kind[kind]) or (folder,) for path, kind in zip(paths, kinds, strict=True)]
        drivers = {person_name(name) for reading in readings for name in reading.names.get("driver", ())}
        meetings = Counter(path for path, _ in set(zip(map(_folded, short), kinds, strict=True)))
        # Where that joins a kind to nothing, its files keep their whole names.
        joined = {
            kind
            for path, kind in zip(map(_folded, short), kinds, strict=True)
            if meetings[path] > 1 or drivers.intersection(path)
        }
        paths = [mine if kind in joined else path for mine, path, kind in zip(short, paths, kinds, strict=True)]
    in_all = set.intersection(*(set(_folded(path)) for path in paths))
    return [
        tuple(part for part in path if person_name(part) not in in_all or re.fullmatch(_PERSON, part)) or path[-1:]
        for path in paths
    ]


def _words_of_kind(kind: int, words: dict[int, list[set[str]]]) -> set[str]:
    others = [files for other, files in words.items() if other != kind]
    own = set.intersection(*words[kind]) - set.intersection(*(set.union(*files) for files in others))
    if len(words[kind]) > 1:
        return own
    telling = set().union(*(set.union(*files) - set.intersection(*files) for files in others))
    return {word for word in own - telling if not re.search(r"\d", word)}  # a lone file's other words may be a name


def _without(path: Parts, words: set[str]) -> Parts:
    def strip(part: str) -> str:
        kept = re.sub(rf"({_WORD})[\s_.-]*", lambda word: "" if person_name(word[1]) in words else word[0], part)
        return kept.strip(" _.-")

    return tuple(filter(None, map(strip, path)))


def _named_by_partners(files: list[_File], key: str) -> dict[Parts, str]:
    """For each identity, the one driver or trial that the columns of its files give."""
    names: dict[Parts, dict[str, str]] = defaultdict(dict)
    for file in files:
        names[_folded(file.identity)] |= {person_name(name): name for name in file.reading.names.get(key, ())}
    return {identity: next(iter(found.values())) for identity, found in names.items() if len(found) == 1}


def _fill_drivers(files: list[_File], ask: bool) -> None:
    of_partner = _named_by_partners(files, "driver")
    unnamed = [file for file in files if "driver" not in file.reading.names]
    paths = list(dict.fromkeys(file.identity for file in unnamed if _folded(file.identity) not in of_partner))
    has_books = 1 < len({file.reading.source.path for file in unnamed}) < len(unnamed)
    drivers, doubt = _drivers_of(paths, has_books) if paths else ([], None)
    if doubt and ask:
        raise UserError(f"No column names the driver, and {doubt}")
    by_path = dict(zip(paths, drivers, strict=True))
    for file in unnamed:
        _set(file.reading, "driver", of_partner.get(_folded(file.identity)) or by_path[file.identity])
        file.reading.source.notes.append("No column names the driver, so the path does; --names can say how.")


def _drivers_of(paths: list[Parts], has_books: bool) -> tuple[list[str], str | None]:
    """The driver of each path, and any doubt about it.

    It is the part that is named like `P01`; or else the folder, where names of files recur; or else the file's name.
    """
    unclear = f"in {'/'.join(paths[0])} either the folder or the file's name may be that. Say {_SAY}"
    names = [path[-1] for path in paths]
    levels = [[level for level, part in enumerate(path) if re.fullmatch(_PERSON, part)] for path in paths]
    if all(levels):
        places = [path[: level + 1] for path, (level, *_) in zip(paths, levels, strict=True)]
        drivers = [place[-1] for place in places]
        in_several = len(set(_folded(drivers))) < len(set(map(_folded, places)))  # of one person, or of two?
        return drivers, unclear if in_several else None
    folders = ["/".join(path[:-1]) for path in paths]
    if has_books or len(set(_folded(names))) < len(set(map(_folded, paths))):
        drivers = [folder or name for folder, name in zip(folders, names, strict=True)]
        return drivers, None if _are_drivers(folders, names) else unclear
    if _all_match(_MAYBE_PERSON, folders):
        return names, unclear
    if alike := _names_of_one_person(names):
        option = '--names "{driver}_{trial}". If they are several, give --names "{driver}".'
        return names, f"{listed(alike, 3)} may be one person. If so, give {option}"
    return names, None


def _are_drivers(folders: list[str], names: list[str]) -> bool:
    """Whether anything shows that the folders are people, and not conditions with a file for each person."""
    if not any(folders) or _all_match(_MAYBE_PERSON, list(filter(None, folders))):
        return True
    return any(re.search(_TRIAL, name) for name in names) and not any(re.search(_TRIAL, each) for each in folders)


def _all_match(pattern: str, names: list[str]) -> bool:
    return all(re.fullmatch(pattern, name) for name in names)


def _names_of_one_person(names: list[str]) -> list[str]:
    """Names that share a word like `P01`, or that have no word of their own, as `ann_day` among `bo_day` and so on."""
    names = list({person_name(name): name for name in names}.values())
    numbered = defaultdict(list)
    for name in names:
        for number in re.findall(_PERSON_AND_TRIAL, name):
            numbered[person_name(number)].append(name)
    if alike := next((found for found in numbered.values() if len(found) > 1), None):
        return alike
    holders = defaultdict(list)
    for name in names:
        for word in words_of([name]) | set(_folded(re.findall(_PERSON, name))):
            holders[word].append(name)
    shared = {word: found for word, found in holders.items() if len(found) > 1}
    by_person = (found for word, found in shared.items() if re.fullmatch(_PERSON, word))
    first_words = (re.findall(_WORD, name)[:1] for name in names if words_of([name]) <= shared.keys())
    return next(by_person, None) or next((shared[person_name(word)] for found in first_words for word in found), [])


def _fill_trials(files: list[_File]) -> None:
    """A file without trials has that of its partner, or else 0; or its name, where a driver has several of its kind."""
    of_partner = _named_by_partners(files, "trial")
    untitled: dict[str, list[_File]] = defaultdict(list)
    titled: dict[str, dict[str, _File]] = defaultdict(dict)
    for file in files:
        drivers = _folded(file.reading.names["driver"])
        for driver, trial in zip(drivers, file.reading.names.get("trial", ()), strict=False):
            titled[driver][trial] = file
        for driver in drivers if "trial" not in file.reading.names else ():
            untitled[driver].append(file)
    repeats = {driver for driver, own in untitled.items() if len({file.kind for file in own}) < len(own)}

    def trial_of(file: _File, driver: str) -> str:
        others = {trial: other for trial, other in titled[driver].items() if other.kind != file.kind}
        if partner := of_partner.get(_folded(file.identity)):
            return partner
        if len(others) == 1 and driver not in repeats:
            return next(iter(others))
        path = file.identity if driver in repeats else untitled[driver][0].identity
        name = "/".join(part for part in path if person_name(part) not in driver.split("/")) or path[-1]
        if others and person_name(name) not in _folded(others):
            other = next(iter(others.values())).reading.source
            message = f"{other.label} has the trials {listed(others, 3)}, and this names none."
            raise file.reading.source.error(f"{message} Name its column with --column trial=NAME, or say {_SAY}")
        return name if repeats or others else "0"

    for file in files:
        if "trial" not in file.reading.names:
            file.reading.names["trial"] = [trial_of(file, driver) for driver in _folded(file.reading.names["driver"])]


def _check_kinds_meet(files: list[_File]) -> None:
    """Gaze and driving that have no trial in common are named differently, and are not of different people."""
    trials: dict[int, set[Parts]] = defaultdict(set)
    for file in files:
        trials[file.kind].update(map(_folded, file.reading.pairs))
    examples = {file.kind: file.reading for file in reversed(files)}
    for kind, reading in examples.items():
        others = [other for other in examples.values() if not (other.content & GAZE and reading.content & GAZE)]
        others = [other for other in others if other is not reading]
        if others and not any(trials[kind] & theirs for other, theirs in trials.items() if other != kind):
            mine, theirs = ("trial {1} of driver {0}".format(*each.pairs[0]) for each in (reading, others[0]))
            message = f"it is {mine}, and {others[0].source.label} is {theirs}. No trial has files of both kinds."
            raise reading.source.error(f"{message} Name them alike, leave one out with --skip, or say {_SAY}")
