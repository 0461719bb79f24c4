"""The files that an import covers, and their bytes. Folders and zip archives are walked, and compression is undone."""

import bz2
import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.data.importers.mapping import MAPPING_FILE
from gazeway.data.importers.raw_tables import Source
from gazeway.data.shards import MANIFEST, UNFINISHED

MAX_FILE_BYTES = 2_000_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".log", ".xls", ".xlsx", ".xlsm", ".parquet")
_MEDIA_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".mjpeg", ".wmv", ".wav", ".mp3", ".png", ".jpg", ".jpeg")
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_BLOCK = 1 << 27  # bytes


@dataclass
class File:
    source: Source
    location: Path  # of the file, or of the archive that holds it
    member: str | None = None
    skipped: str | None = None  # why it is not opened

    @property
    def suffix(self) -> str:
        return uncompressed(self.source.path).suffix.lower()

    def read(self) -> bytes:
        blocks: list[bytes] = []
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.location.open("rb"))
                if self.member:
                    stream = stack.enter_context(zipfile.ZipFile(stream).open(self.member))
                if decompress := _DECOMPRESSORS.get(self.source.path.suffix.lower()):
                    stream = stack.enter_context(decompress(stream))
                while block := stream.read(_BLOCK):
                    blocks.append(block)
                    check_size(self.source, sum(map(len, blocks)))
        except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise self.source.error(f"it cannot be read ({error}). Restore it, or save it again.") from error
        return b"".join(blocks)


def check_size(source: Source, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise source.error(f"it holds more than {MAX_FILE_BYTES / 1e9:g} GB. Split it, into one file a driver for one.")


def uncompressed(path: PurePosixPath) -> PurePosixPath:
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


def find_files(paths: Sequence[Path], skip: Sequence[str]) -> list[File]:
    """Every file that is named, or lies in a named folder or archive, once."""
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    places = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    root = os.path.commonpath([place if place.is_dir() else place.parent for place in places])
    files: dict[tuple[Path, str | None], File] = {}
    for path, place in zip(paths, places, strict=True):
        for file in _walk(path, PurePosixPath(place.relative_to(root).as_posix()), in_folder=False):
            if pattern := next((pattern for pattern in skip if file.source.matches(pattern)), None):
                file.skipped = f"it matches --skip {pattern}."
            first = files.setdefault((file.location.resolve(), file.member), file)
            if first.source.path != file.source.path:
                file.skipped = f"it is a link to {first.source.path}."
                files[file.location, "link"] = file
    return list(files.values())


def _walk(path: Path, relative: PurePosixPath, in_folder: bool) -> Iterator[File]:
    source = Source(str(path), relative, in_folder=in_folder)
    if in_folder and (reason := _reason_to_skip(path.name) or _reason_not_to_enter(path)):
        yield File(source, path, skipped=reason)
    elif path.is_dir():
        for entry in sorted(path.iterdir()):
            if entry.name != MAPPING_FILE:
                yield from _walk(entry, relative / entry.name, in_folder=True)
    elif path.suffix.lower() == ".zip":
        yield from _members(path, source)
    else:
        yield File(source, path)


def _members(path: Path, archive: Source) -> Iterator[File]:
    try:
        with zipfile.ZipFile(path) as opened:
            names = sorted(member.filename for member in opened.infolist() if not member.is_dir())
    except zipfile.BadZipFile as error:
        raise archive.error("it is cut short or is not a zip archive. Make it again.") from error
    for name in names:
        inner = PurePosixPath(name.lstrip("/"))
        reason = next(filter(None, map(_reason_to_skip, inner.parts)), None)
        source = Source(f"{path}/{inner}", archive.path.with_suffix("") / inner, in_folder=True)
        yield File(source, path, name, reason)


def _reason_to_skip(name: str) -> str | None:
    if name.startswith((".", "~$")):
        return "it is hidden, or an editor's lock. Name it to read it."
    return "it is a picture, a sound or a video." if name.lower().endswith(_MEDIA_SUFFIXES) else None


def _reason_not_to_enter(path: Path) -> str | None:
    if not path.is_dir():
        return None if path.is_file() else "it is a broken link, or no ordinary file."
    if path.resolve() in [parent.resolve() for parent in path.absolute().parents]:
        return "it is a link to a folder above it."
    is_dataset = (path / "trials").is_dir() and any((path / name).is_file() for name in (MANIFEST, UNFINISHED))
    return "it is a dataset. Name it alone to open it." if is_dataset else None
