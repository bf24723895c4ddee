"""What .gitignore files exclude."""

import codecs
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_MAX_BYTES = 1 << 20


def as_utf8(name: str) -> str:
    """Reads a file's name as UTF-8 whatever the locale, with a surrogate for each byte that is not."""
    return os.fsencode(name).decode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Rules:
    """The patterns in force in one folder, the strongest first."""

    patterns: tuple[tuple[re.Pattern[str], bool], ...] = ()

    def exclude(self, path: Path, is_folder: bool) -> bool:
        # A whole match, because the walk has already decided on the folders above.
        name = as_utf8(path.as_posix()) + "/" * is_folder
        return next((excludes for regex, excludes in self.patterns if regex.fullmatch(name)), False)

    def within(self, folder: Path) -> "Rules":
        """Adds the folder's own .gitignore. Like Git, it takes none from a link."""
        file = folder / ".gitignore"
        if file.is_symlink() or not file.is_file():
            return self
        own = [pattern for line in _lines(file) if (pattern := _parse(line, folder))]
        return Rules((*reversed(own), *self.patterns))


def inherited_rules(folder: Path) -> Rules:
    """The rules from higher up in the folder's Git repository, or none if they exclude it: it was asked for by name."""
    above: list[Path] = []
    for at in (folder, *folder.parents):
        if os.path.lexists(at / ".git"):
            break
        above.append(at)
    else:
        return Rules()
    rules = Rules()
    for at in reversed(above):
        with suppress(OSError, ValueError):
            rules = rules.within(at.parent)
        if rules.exclude(at, is_folder=True):
            return Rules()
    return rules


def _lines(file: Path) -> list[str]:
    if file.stat().st_size > _MAX_BYTES:
        raise ValueError("the folder's .gitignore is over 1 MiB; shorten it")
    content = file.read_bytes()
    with suppress(UnicodeDecodeError):
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
        if "\0" not in text:
            return re.split(r"\r\n?|\n", text)
    raise ValueError("the folder's .gitignore cannot be read: it is neither UTF-8 nor UTF-16; save it as UTF-8")


def _parse(line: str, folder: Path) -> tuple[re.Pattern[str], bool] | None:
    """Compiles one line to match absolute paths, and says whether it excludes them or brings them back."""
    glob = re.sub(r"(?<!\\) +$", "", line).removeprefix("!")
    if line.startswith("#") or not glob.strip("/"):
        return None
    glob = glob.removeprefix("/") if "/" in glob.rstrip("/") else f"**/{glob}"
    # Under a folder, and with no final **, pathspec gives an expression that spans the whole path.
    glob = re.sub(r"/\*\*(/?)$", r"/**/*\1", f"root/{glob}")
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(glob)
        if regex is None:
            return None
        root = re.escape(as_utf8(folder.as_posix()).rstrip("/"))
        return re.compile(root + regex.removeprefix("^root"), re.DOTALL), not line.startswith("!")
    except (ValueError, re.error):  # Git, too, lets a malformed pattern match nothing
        return None
