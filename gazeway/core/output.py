"""The one way to write a result: never over an input, by one writer at a time, and whole before it replaces another."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder, Location, is_draft

REPORT = "report.html"
WORKSPACE = ".gazeway-writing"  # a hidden folder that exists while a result is written
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", WORKSPACE)


@dataclass(frozen=True)
class Claim:
    """One writer's hold on a folder. It can be sent to workers."""

    folder: Folder
    workspace: str
    token: str

    @property
    def draft(self) -> Folder:
        """Where the new result is put together."""
        return self.folder / self.workspace / self.token

    def check(self) -> None:
        """A URL cannot be locked, so there the latest writer wins, and the others find out here."""
        owner = f"{self.workspace}/owner"
        if not self.folder.info(owner).is_file or self.folder.read_json(owner) != self.token:
            raise UserError(
                f"{self.folder} is no longer this run's. Another run has taken it over, or this worker sees another "
                "file system: give --out a path or URL that all workers share."
            )


class Output:
    """The files of one result. Make it before the work, so that a bad place is refused early, and write it after.

    Parameters
    ----------
    folder
        The path or URL that holds the files.
    patterns
        Regular expressions, split at each `/`, for the files that such a result consists of. All others are the user's
        and stay. The file that matches the first marks the result as complete, so it is put in place last.
    overwrite
        Whether an earlier result may be replaced.
    inputs
        The files and folders that the call reads.
    """

    def __init__(
        self, folder: Location, patterns: Sequence[str], overwrite: bool, inputs: Iterable[Location] = ()
    ) -> None:
        check_apart(folder, inputs)
        self.folder = Folder(folder)
        self.patterns = patterns
        self.workspace = WORKSPACE
        if self.folder.info().is_file:
            raise UserError(f"{folder} is a file. Name a folder.")
        self._earlier = self.present()
        if self._earlier and not overwrite:
            existing = self.folder / next(iter(self._earlier))
            raise UserError(f"{existing} exists. Choose another name, or replace it with --overwrite.")
        self.folder.create()

    @classmethod
    def files(cls, paths: Sequence[Location], overwrite: bool, inputs: Iterable[Location] = ()) -> "Output":
        """A result of one file, or of a few side by side. Their folder may hold inputs and other results."""
        files = [Path(path).expanduser() for path in paths]
        inputs = list(inputs)
        for file in files:
            check_apart(file, inputs)
            if file.is_dir():
                raise UserError(f"{file} exists, and is a folder. Name a file.")
        output = cls(files[0].parent, [re.escape(file.name) for file in files], overwrite)
        output.workspace = f".{files[0].name[:100]}{WORKSPACE}"
        return output

    @classmethod
    def report(cls, folder: Location, overwrite: bool, inputs: Iterable[Location] = ()) -> "Output":
        """A result that is one page in `folder`."""
        check_apart(str(Folder(folder) / REPORT), inputs)
        return cls(folder, [re.escape(REPORT)], overwrite)

    def write(self, texts: Mapping[str, str]) -> str:
        """Write a result of text files, by name, and return the path of the first."""
        with self.drafting() as draft:
            for name, text in texts.items():
                draft.write_text(name, text)
        return str(self.folder / next(iter(texts)))

    @contextmanager
    def drafting(self) -> Iterator[Folder]:
        """Write the result into the folder given. It takes the earlier one's place once the block ends well."""
        with self.claimed() as claim:
            yield claim.draft
            self.commit(claim)

    @contextmanager
    def claimed(self) -> Iterator[Claim]:
        """Keep other writers out. The system frees a lock when its process dies, so a kill blocks no rerun."""
        workspace = self.folder / self.workspace
        claim = Claim(self.folder, self.workspace, uuid.uuid4().hex)
        try:
            with self._lock(workspace):
                if self.present() != self._earlier:
                    raise UserError(f"Another run wrote to {self.folder} meanwhile. Choose another place.")
                try:
                    _clear(workspace)
                    workspace.write_text("owner", f'"{claim.token}"')
                    claim.draft.create()
                    yield claim
                finally:
                    _release(claim)
        finally:
            _remove_if_unlocked(workspace)

    def commit(self, claim: Claim) -> None:
        """Put the draft in the earlier result's place. Only renames are left by now, so a full disk cannot stop it."""
        claim.check()
        drafted = list(_matching(claim.draft, self._draft_patterns))
        try:
            self._move_in(claim, drafted)
        except BaseException:  # the earlier result is no longer whole, so after Ctrl-C or a lost connection go on
            self._move_in(claim, drafted)
            raise
        self._earlier = self.present()

    def _move_in(self, claim: Claim, drafted: Sequence[str]) -> None:
        waiting = list(_matching(claim.draft, self._draft_patterns))
        if len(drafted) > 1 and waiting:  # so that a mixture of two results never looks complete
            self.delete(_matching(self.folder, self.patterns[:1]))
        self.delete(self.present().keys() - drafted)
        for name in reversed(waiting):
            self.folder.rename(f"{claim.workspace}/{claim.token}/{name}", name)

    @property
    def _draft_patterns(self) -> list[str]:
        return [*self.patterns, ".*", ".*/.*"]

    def delete(self, names: Iterable[str]) -> None:
        """Delete files of the result, and the folders that this empties."""
        names = list(names)
        for name in names:
            self.folder.delete(name)
        parents = {parent.as_posix() for name in names for parent in Path(name).parents[:-1]}
        for parent in sorted(parents, reverse=True):
            if not self.folder.entries(parent):
                self.folder.delete(parent)

    def present(self) -> dict[str, tuple[int, int | None]]:
        """The size and time of each of the result's files that the folder holds now."""
        return _matching(self.folder, self.patterns)

    def _lock(self, workspace: Folder) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout  # it imports asyncio, which reading a dataset does not need

        if not workspace.is_local:
            return nullcontext()
        workspace.create()
        try:
            return FileLock(Path(workspace.path, "lock")).acquire(timeout=0)
        except (Timeout, FileNotFoundError):
            raise UserError(f"Another run is writing to {self.folder}. Wait for it, or choose another place.") from None


def check_apart(output: Location, inputs: Iterable[Location]) -> None:
    """Refuse an output that is, holds or lies inside an input, however either is spelt or linked."""
    own, above = _identities(output)
    for source in inputs:
        theirs, above_theirs = _identities(source)
        relation = "is" if own == theirs else "holds" if own in above_theirs else "lies in" if theirs in above else ""
        if relation:
            raise UserError(
                f"The output {output} {relation} the input {source}. Choose another place: results are kept apart from "
                "what they are made of, even with --overwrite."
            )


def other_files(folder: Folder) -> list[str]:
    """The names in a folder, less those that a file manager or an interrupted writer left."""
    names = (entry.base_name for entry in folder.entries())
    return sorted(name for name in names if name not in _LITTER and not is_draft(name))


def _identities(location: Location) -> tuple[object, list[object]]:
    """What tells a place from all others, and the same for each folder above it."""
    place = Folder(location)
    own, *above = (
        _identity(path) if place.is_local else (place.name.partition("://")[0], path)
        for path in (Path(os.path.normpath(place.path)), *Path(os.path.normpath(place.path)).parents)
    )
    return own, above


def _identity(path: Path) -> object:
    """The file's number also finds hard links, and other letter case where the file system ignores it."""
    if not path.exists():
        return path
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _matching(folder: Folder, patterns: Sequence[str]) -> dict[str, tuple[int, int | None]]:
    """The size and time of each file that matches, in the order of the patterns."""
    found: dict[str, tuple[int, int | None]] = {}
    entries = folder.entries()
    for pattern in patterns:
        head, _, rest = pattern.partition("/")
        for entry in (entry for entry in entries if re.fullmatch(head, entry.base_name)):
            if rest:
                inner = _matching(folder / entry.base_name, [rest])
                found |= {f"{entry.base_name}/{name}": stamp for name, stamp in inner.items()}
            elif entry.is_file:
                found[entry.base_name] = (entry.size, entry.mtime_ns)
    return found


def _clear(workspace: Folder) -> None:
    for entry in workspace.entries():
        if entry.base_name != "lock":
            workspace.delete(entry.base_name)


def _release(claim: Claim) -> None:
    workspace = claim.folder / claim.workspace
    if workspace.is_local:
        _clear(workspace)
        with suppress(OSError):  # Windows cannot delete an open file; there the lock deletes its own
            workspace.delete("lock")
        return
    with suppress(UserError):  # taken over, so the workspace is the other run's
        claim.check()
        workspace.delete("")


def _remove_if_unlocked(workspace: Folder) -> None:
    if workspace.is_local:
        with suppress(OSError):
            Path(workspace.path).rmdir()
