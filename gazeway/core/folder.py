"""A folder on any file system that pyarrow or fsspec can write. Each file appears whole or not at all."""

import copy
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
from pyarrow import fs

from gazeway.core.errors import UserError

Location: TypeAlias = str | os.PathLike[str]

_URL_AS_PATH = re.compile(r"[a-z][a-z0-9+.-]+:/(?!/)")  # `Path` drops a slash of s3://


def is_url(location: Location) -> bool:
    return "://" in str(location)


class Folder:
    def __init__(self, location: Location) -> None:
        self.name = str(location)
        if _URL_AS_PATH.match(self.name):
            raise UserError(f"{location} looks like a URL, but is used as a path on this machine. Name a local place.")
        if is_url(location):
            self.system, self.path = _file_system(self.name)
        else:
            self.system = fs.LocalFileSystem()
            self.path = self.name
        self.is_local = isinstance(self.system, fs.LocalFileSystem)
        if self.is_local:
            self.path = Path(self.path).expanduser().resolve().as_posix()

    def __truediv__(self, name: str) -> "Folder":
        inner = copy.copy(self)
        inner.name = f"{self.name.rstrip('/')}/{name}"
        inner.path = self._at(name)
        return inner

    def __str__(self) -> str:
        return self.name

    def info(self, name: str = "") -> fs.FileInfo:
        return self.system.get_file_info(self._at(name))

    def entries(self, name: str = "") -> list[fs.FileInfo]:
        is_folder = self.info(name).type == fs.FileType.Directory
        return self.system.get_file_info(fs.FileSelector(self._at(name))) if is_folder else []

    def open(self, name: str) -> pa.NativeFile:
        return self.system.open_input_file(self._at(name))

    def read_json(self, name: str) -> Any:
        with self.open(name) as file:
            try:
                return json.loads(file.read())
            except (ValueError, RecursionError) as error:
                raise UserError(f"{self}/{name} is cut short or is not JSON. Restore it from a copy.") from error

    @contextmanager
    def writing(self, name: str) -> Iterator[pa.NativeFile]:
        """Write to a hidden draft, and give it its name once it is complete."""
        draft = f".{uuid.uuid4().hex}.draft"
        self.create()
        try:
            with self.system.open_output_stream(self._at(draft), compression=None) as file:
                yield file
            self.rename(draft, name)
        except BaseException:
            self.delete(draft)
            raise

    def rename(self, name: str, new_name: str) -> None:
        source = self._at(name)
        target = self._at(new_name)
        self.system.create_dir(target.rpartition("/")[0])
        try:
            self.system.move(source, target)
        except NotImplementedError:  # an object store may only copy, and a copy there appears whole too
            self.system.copy_file(source, target)
            self.system.delete_file(source)

    def create(self) -> None:
        self.system.create_dir(self.path)

    def write_text(self, name: str, text: str) -> None:
        with self.writing(name) as file:
            file.write(text.encode())

    def delete(self, name: str) -> None:
        if self.info(name).type == fs.FileType.Directory:
            self.system.delete_dir(self._at(name))
        elif self.info(name).is_file:
            self.system.delete_file(self._at(name))

    def _at(self, name: str) -> str:
        return f"{self.path}/{name}" if name else self.path


def is_draft(name: str) -> bool:
    return bool(re.fullmatch(r"\.[0-9a-f]{32}\.draft", name))


def _file_system(url: str) -> tuple[fs.FileSystem, str]:
    try:
        system, path = fs.FileSystem.from_uri(url)
    except pa.ArrowException:
        try:
            from fsspec.core import url_to_fs

            other, path = url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise UserError(f"Cannot open {url}: {error}. Install fsspec and its package for this protocol.") from error
        system = fs.PyFileSystem(fs.FSSpecHandler(other))
    return system, path.rstrip("/")
