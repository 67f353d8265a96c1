"""The mark by which --overwrite knows a video or picture as vtlive's own.

It is a comment at the file's end, with a checksum of all before it. An ordinary tag would not do: editors and
converters carry tags over into what is then the user's own work.
"""

import os
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from vtlive.files.output import holds_only

_NOTE = b"Made with vtlive "
_WEBM_SEGMENT = bytes.fromhex("18538067")
_BLOCK = 2**20


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


# For each format: a comment that holds a note, and the bytes that must stay after it.
_COMMENTS: dict[str, tuple[Callable[[bytes], bytes], bytes]] = {
    ".mp4": (lambda note: struct.pack(">I", 8 + len(note)) + b"free" + note, b""),
    ".webm": (lambda note: bytes([0xEC, 0x80 + len(note)]) + note, b""),  # a Void element
    ".gif": (lambda note: bytes([0x21, 0xFE, len(note)]) + note + b"\0", b";"),
    ".png": (lambda note: _png_chunk(b"tEXt", b"Comment\0" + note), _png_chunk(b"IEND", b"")),
    ".svg": (lambda note: b"<!-- " + note + b" -->\n", b""),
}


def _ending(file: BinaryIO, suffix: str, length: int) -> bytes:
    """What follows the file's first `length` bytes once it is marked."""
    comment, last = _COMMENTS[suffix]
    checksum = file.seek(0)
    for start in range(0, length, _BLOCK):
        checksum = zlib.crc32(file.read(min(_BLOCK, length - start)), checksum)
    return comment(_NOTE + b"%08x" % checksum) + last


def mark(path: Path) -> None:
    suffix = path.suffix.lower()
    with path.open("r+b") as file:
        if suffix == ".webm":  # its Segment states its size, and must take the comment in
            at = file.seek(file.read(256).index(_WEBM_SEGMENT) + len(_WEBM_SEGMENT))
            size = int.from_bytes(file.read(8)) + len(_ending(file, suffix, 0))
            file.seek(at)
            file.write(size.to_bytes(8))
        length = file.seek(-len(_COMMENTS[suffix][1]), os.SEEK_END)
        ending = _ending(file, suffix, length)
        file.seek(length)
        file.write(ending)


def is_rendered(path: Path) -> bool:
    """Whether this is a file, or a folder of PNG files, just as `render_video` wrote it."""
    suffix = path.suffix.lower()
    if not suffix:
        return holds_only(path, r"frame-\d+\.png") and all(map(is_rendered, path.glob("frame-*")))
    if suffix not in _COMMENTS or not path.is_file():
        return False
    with path.open("rb") as file:
        length = file.seek(max(0, path.stat().st_size - len(_ending(file, suffix, 0))))
        ending = file.read()
        return _NOTE in ending and ending == _ending(file, suffix, length)
