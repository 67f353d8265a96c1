"""A name for espeak-ng's data folder that espeak-ng can open.

It keeps the name in a fixed buffer, and on Windows opens files with narrow strings whose encoding changes when it sets
the locale, half way through starting. Only ASCII means the same before and after.
"""

import atexit
import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError

# N_PATH_HOME in speech.h, less what espeak-ng adds.
_LONGEST_BYTES = (230 if sys.platform == "win32" else 160) - len("/espeak-ng-data\0")


def openable_path(data: Path) -> bytes:
    """The folder's own path, its 8.3 path, or that of a stand-in which lasts as long as this process."""
    if path := _usable(data):
        return path
    for parent in _temporary_folders():
        try:
            private = Path(tempfile.mkdtemp(prefix="vtlive-", dir=parent))
        except OSError:
            continue
        atexit.register(shutil.rmtree, private, ignore_errors=True)
        if path := _usable(private):  # espeak-ng looks for this name inside the folder that it is given
            stand_in = private / "espeak-ng-data"
            if sys.platform == "win32":  # where a link takes a privilege
                shutil.copytree(data, stand_in)
            else:
                stand_in.symlink_to(data)
            return path
    raise VtliveError(f"espeak-ng cannot open {data}: install vtlive under a shorter path, of ASCII characters only")


def _temporary_folders() -> Iterator[str]:
    yield tempfile.gettempdir()
    if sys.platform == "win32":  # the user's own is under the user's name
        yield from filter(None, map(os.environ.get, ("ProgramData", "PUBLIC")))
    else:
        yield "/tmp"


def _usable(path: Path) -> bytes:
    """The path as espeak-ng can take it, or nothing."""
    names = [os.fsencode(path)]
    if sys.platform == "win32":
        short = ctypes.create_unicode_buffer(_LONGEST_BYTES + 1)
        ctypes.windll.kernel32.GetShortPathNameW(str(path), short, len(short))
        names = [name for name in (*names, os.fsencode(short.value)) if name.isascii()]
    return next((name for name in names if len(name) <= _LONGEST_BYTES), b"")
