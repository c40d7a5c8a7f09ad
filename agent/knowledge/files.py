"""Finds a folder's files, and tells whether one has changed or gone. Everything here blocks."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_MAX_HASHED_BYTES = 2**28
_READER_CODE = ("reading/**/*.py", "chunks.py", "links.py", "sentences.py")


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """Identifies it in results."""
    location: str
    """Identifies it as a source."""

    @classmethod
    def at(cls, path: Path, name: str = "") -> "File":
        return cls(path, printable(name or path.name), location_of(path))

    def name_in(self, document_id: str) -> str:
        """The name it had when it gave that id, if the id tells.

        A file's name depends on the folder it was reached from, but its ids must not: edits and
        learned matches hang on them.
        """
        parts = self.location.split(os.sep)
        names = ("/".join(parts[at:]) for at in range(1, len(parts)))
        return next((name for name in names if f"{document_id}#".startswith(f"{name}#")), self.name)

    @property
    def shown(self) -> str:
        return printable(self.path)


@dataclass(frozen=True)
class Folder:
    location: str
    files: list[File]
    errors: list[OSError]
    """The folders that could not be listed."""
    links: list[Path]
    """Links to folders, which are not followed."""

    def deleted(self, locations: Iterable[str]) -> list[str]:
        """Which of these sources were files in this folder, and are surely gone."""
        inside = os.path.join(self.location, "")
        present = {file.location for file in self.files}
        unlisted = tuple(os.path.join(location_of(error.filename), "") for error in self.errors)
        return [
            location
            for location in locations
            if location.startswith(inside)
            and location not in present
            and not location.startswith(unlisted)
            and _is_missing(location)  # A hidden file may have been ingested by name.
        ]


def list_folder(root: Path) -> Folder:
    """Recursively, without hidden files or the lock files of open Office documents."""
    errors: list[OSError] = []
    paths: list[Path] = []
    links: list[Path] = []
    for folder, subfolders, names in os.walk(root, onerror=errors.append):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        links += filter(os.path.islink, (Path(folder, name) for name in subfolders))
        paths += (Path(folder, name) for name in names if not name.startswith((".", "~$")))
    files: dict[str, File] = {}
    for path in sorted(paths, key=lambda path: (os.path.islink(path), path)):
        file = File.at(path, path.relative_to(root).as_posix())
        files.setdefault(file.location, file)  # A link and its target are one source.
    return Folder(location_of(root), list(files.values()), errors, links)


def location_of(path: Path | str) -> str:
    return printable(os.path.realpath(path))


def printable(path: Path | str) -> str:
    # Archives made on Chinese Windows unpack to names that are not UTF-8.
    return os.fsencode(path).decode(errors="backslashreplace")


def fingerprint(file: File) -> str:
    """Equal only if reading would give the same chunks. Empty if the reader must judge the file."""
    try:
        if not file.path.is_file() or file.path.stat().st_size > _MAX_HASHED_BYTES:
            return ""
        with file.path.open("rb") as stream:
            start = _reader_version()
            return hashlib.file_digest(stream, lambda: hashlib.sha256(start)).hexdigest()
    except OSError:
        return ""


@cache
def _reader_version() -> bytes:
    """Taken from its code, so that no change to a reader can forget to raise it."""
    here = Path(__file__).parent
    paths = sorted(path for pattern in _READER_CODE for path in here.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


def _is_missing(location: str) -> bool:
    try:
        os.lstat(location)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
