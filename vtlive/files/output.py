"""The one way that vtlive writes a file: whole or not at all, never over an input, and over its own only if told to."""

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from vtlive.errors import VtliveError

Ours = Callable[[Path], bool]  # whether a file or folder that exists is wholly what this command makes

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_PARTIAL = re.compile(r"\.partial-(?:(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{12}(?:\.\w+)?")
_ABANDONED_S = 7 * 86400  # after which another machine's partial file has no writer either
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini"}


def refuse_existing(path: Path, overwrite: bool = False, ours: Ours | None = None) -> None:
    """Without `ours`, nothing is replaced. `Path.is_file` is right only where a save dialog has asked."""
    if not os.path.lexists(path):
        return
    if path.exists() and not _is_empty(path) and not (ours and ours(path)):
        raise VtliveError(
            f"{path} already exists and holds something that this command did not make, or cannot tell that it made. "
            "--overwrite never replaces that; choose another name, or move it away"
        )
    if not overwrite:
        raise VtliveError(f"{path} already exists; choose another name, or replace it with --overwrite")


def refuse_inputs(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is one of the inputs under any name, or a folder that holds one."""
    if not path.exists():
        return
    for source in inputs:
        if source and source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
            raise VtliveError(f"the output {path} would replace the input {source}; choose another name")


def holds_only(folder: Path, *patterns: str) -> bool:
    """Whether this is a folder in which every file, at any depth, has a relative path that one of the regexes fits."""
    fits = re.compile("|".join(patterns)).fullmatch
    return folder.is_dir() and all(
        fits(path.relative_to(folder).as_posix()) or path.name in _LEFT_BY_SYSTEMS or _PARTIAL.fullmatch(path.name)
        for path in folder.rglob("*")
        if path.is_symlink() or not path.is_dir()
    )


@contextmanager
def atomic_output(path: Path, overwrite: bool = False, ours: Ours | None = None) -> Iterator[Path]:
    """Yield a hidden path beside `path`, with the same suffix, at which to make a file or a folder.

    It takes the final name when the block ends, and is removed if the block fails. Missing parents are made.
    """
    path = Path(path)
    refuse_existing(path, overwrite, ours)
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent.absolute())
    token = secrets.token_hex(6)
    partial = path.with_name(f".partial-{_HOST}-{os.getpid()}-{token}{path.suffix}")
    try:
        yield partial
        refuse_existing(path, overwrite, ours)
        if os.path.lexists(path) and path.is_dir() != partial.is_dir():
            kinds = ("folder", "file") if path.is_dir() else ("file", "folder")
            raise VtliveError(f"{path} is a {kinds[0]}; give the name of a {kinds[1]}")
        if path.is_dir():
            # No system renames over a folder. The old one steps aside, under a name that no sweep takes.
            old = path.rename(path.with_name(f".replaced-{token}"))
            partial.rename(path)
            old.rename(partial)
        else:
            partial.replace(path)
    finally:
        _remove(partial)


def _is_empty(path: Path) -> bool:
    return holds_only(path, "") if path.is_dir() else path.is_file() and not path.stat().st_size


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@cache  # once in a process, or a batch would list its folder for every file
def _sweep(folder: Path) -> None:
    """Remove the partial files of writers that were killed."""
    for path in folder.glob(".partial-*"):
        if name := _PARTIAL.fullmatch(path.name):
            import psutil

            with suppress(OSError):  # another user's, or just taken by another sweep
                if name["host"] == _HOST:
                    abandoned = not psutil.pid_exists(int(name["process"]))
                else:
                    abandoned = time.time() - path.lstat().st_mtime > _ABANDONED_S
                if abandoned:
                    _remove(path)
