"""Which files are taken from the paths that a user names, and what they are called."""

import hashlib
import os
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ._ignore import Rules, as_utf8, inherited_rules

_BARRED = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029]|[\ud800-\udfff]+")


@dataclass
class File:
    """A file with either a digest or the reason why it cannot be sent."""

    name: str
    path: Path
    size: int = 0
    digest: str = ""
    unread: str = ""


def collect(paths: Sequence[str], max_bytes: int, max_files: int) -> list[File]:
    """Lists and hashes the files at the paths, sorted by name."""
    if not paths:
        return []
    walker = _Walker(max_files)
    for path, name in _roots(paths):
        if path.is_dir():
            walker.walk(path, name, inherited_rules(path))
        else:
            walker.add(path, name)
    # Only a link to a file that was taken is taken, so that none brings in what the walk left out.
    for path, name in walker.links:
        if Path(os.path.realpath(path)) in walker.files:
            walker.add(path, name)

    files = sorted(walker.files.values(), key=lambda file: file.name)
    if not files:
        raise ValueError(
            f"no files to read in {', '.join(paths)}: hidden files, links that lead outside and what .gitignore "
            "excludes are skipped; name a file directly to take it all the same"
        )
    for file in files:
        try:
            file.unread = file.unread or _inspect(file, max_bytes)
        except OSError as error:
            file.unread = _reason(error)
    if all(file.unread for file in files):
        raise ValueError(f"nothing in {', '.join(paths)} can be read: {files[0].name}: {files[0].unread}")
    return files


def _roots(paths: Sequence[str]) -> list[tuple[Path, str]]:
    """Resolves paths, drops repeats and gives each the shortest name that no other has."""
    endings: dict[Path, list[str]] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110, since Path("") is the current folder
            raise FileNotFoundError(f'there is no file or folder "{path}"; check the spelling and the current folder')
        parts = Path(os.path.abspath(path)).parts[1:]  # noqa: PTH100, since a link keeps its own name
        endings.setdefault(Path(path).resolve(), ["/".join(parts[i:]) for i in reversed(range(len(parts)))] or [""])
    if len(endings) == 1 and (only := next(iter(endings))).is_dir():
        return [(only, "")]
    uses = Counter(name for names in endings.values() for name in names)
    return [(real, next((n for n in names if uses[n] == 1), names[-1])) for real, names in endings.items()]


class _Walker:
    def __init__(self, max_files: int) -> None:
        self.files: dict[Path, File] = {}
        self.links: list[tuple[Path, str]] = []
        self._names: set[str] = set()
        self._max_files = max_files

    def walk(self, folder: Path, name: str, rules: Rules) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: os.fsencode(entry.name))
            rules = rules.within(folder)
        except (OSError, ValueError) as error:
            self.add(folder, name or folder.name, _reason(error))
            return
        for entry in entries:
            path, shown = folder / entry.name, posixpath.join(name, entry.name)
            is_folder = entry.is_dir(follow_symlinks=False)
            # Office keeps a hidden "~$NAME" beside each file that it has open.
            if entry.name.startswith((".", "~$")) or rules.exclude(path, is_folder):
                continue
            # A junction on Windows is a link that passes for a folder.
            if entry.is_symlink() or (is_folder and path.resolve() != path):
                self.links.append((path, shown))
            elif is_folder:
                self.walk(path, shown, rules)
            else:
                self.add(path, shown)

    def add(self, path: Path, name: str, unread: str = "") -> None:
        if path in self.files:
            return
        if len(self.files) >= self._max_files:
            raise ValueError(
                f"more than {self._max_files} files, which is the limit for one run; "
                "name smaller folders, or exclude some with a .gitignore"
            )
        unique = name = _shown(name)
        stem, extension = posixpath.splitext(name)
        number = 2
        while unique in self._names:
            unique, number = f"{stem} ({number}){extension}", number + 1
        self._names.add(unique)
        self.files[path] = File(unique, path, unread=unread)


def _inspect(file: File, max_bytes: int) -> str:
    """Sets the file's size and digest, or says why it cannot be sent."""
    info = file.path.stat()
    if not stat.S_ISREG(info.st_mode):
        return "it is a pipe, socket or device; save its content to a file"
    if info.st_size > max_bytes:
        return f"at {info.st_size:,} bytes it is over the limit of {max_bytes:,} for one document; split it"
    with file.path.open("rb", buffering=0) as content:
        file.size, file.digest = info.st_size, hashlib.file_digest(content, "sha256").hexdigest()
    return ""


def _shown(name: str) -> str:
    """Replaces what a document's path may not hold."""
    return _BARRED.sub("_", as_utf8(name))


def _reason(error: OSError | ValueError) -> str:
    """Keeps this machine's paths out of a reason, which reaches the report."""
    if isinstance(error, OSError):
        return f"cannot open {_shown(Path(error.filename or 'it').name)}: {str(error.strerror).lower()}"
    return str(error)
