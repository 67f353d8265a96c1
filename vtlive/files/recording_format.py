"""The bytes of a recording: a first line, then records that each carry their length and checksum.

A record is whole or it is ignored, so a file is valid wherever its writer stopped. docs/recordings.md has the layout.
"""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta, Struct

from vtlive.audio.resample import HIGHEST_RATE, LOWEST_RATE
from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output
from vtlive.files.owner_only import make_private_file
from vtlive.tract.channels import UNNAMED_SIGNALS, UNNAMED_VARIABLES

SUFFIX = ".vtrec"
FORMAT_VERSION = 1
_MAGIC = b"vtlive recording "
_HEAD = struct.Struct("<II")  # the record's length in bytes, and its CRC-32
_LONGEST_RECORD = 16 << 20

Position = Annotated[int, Meta(ge=0, le=10**8)]  # in frames from the start of the recording
Milliseconds = Annotated[float, Meta(ge=-1e12, le=1e12)]  # from the same start


class Record(Struct, tag_field="type"):
    pass


class Header(Record, tag="header"):
    stream: str
    articulators: tuple[str, ...]
    tract_variables: tuple[str, ...] = UNNAMED_VARIABLES
    signals: tuple[str, ...] = UNNAMED_SIGNALS


class Pose(Record, tag="frame"):
    position: Position
    kind: Literal["phonemes", "audio"]
    phone: Annotated[str, Meta(max_length=64)]
    contours: bytes
    values: bytes  # the header's tract variables, then its signals


class Gap(Record, tag="gap"):
    position: Position
    frames: Position | None  # None if the daemon went away, so that there is no knowing


class PhonesIn(Record, tag="phones"):
    start_ms: Milliseconds  # they replace any that were to come after this
    language: str | None
    phones: list[tuple[str, Annotated[float, Meta(ge=0, le=1e12)], float | None]]  # IPA, duration_ms, pitch_hz


class SoundIn(Record, tag="sound"):
    start_ms: Milliseconds
    sample_rate: Annotated[int, Meta(ge=LOWEST_RATE, le=HIGHEST_RATE)]
    samples: bytes


class MfccIn(Record, tag="mfcc"):
    start_ms: Milliseconds
    frames: bytes


_decode = msgspec.msgpack.Decoder(Header | Pose | Gap | PhonesIn | SoundIn | MfccIn).decode


def _pack(record: Record) -> bytes:
    body = msgspec.msgpack.encode(record)
    return _HEAD.pack(len(body), zlib.crc32(body)) + body


def is_recording(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC
    return False


class RecordWriter:
    """Hands each record to the system at once, so that killing the process loses none."""

    def __init__(self, path: Path, header: Header, first: Pose, overwrite: bool = False) -> None:
        with atomic_output(path, overwrite, is_recording) as partial:
            make_private_file(partial)  # a voice may follow at any moment
            partial.write_bytes(b"%b%d\n" % (_MAGIC, FORMAT_VERSION) + _pack(header) + _pack(first))
        self._file = path.open("ab")

    def append(self, record: Record) -> None:
        self._file.write(_pack(record))
        self._file.flush()

    def close(self) -> None:
        with suppress(OSError):  # only the rest of a record whose failure `append` has raised
            self._file.close()


def read_records(file: BinaryIO) -> Iterator[Record]:
    """Each whole record. Where one is cut short or damaged this ends, with the file positioned at its start."""
    line = file.readline(64)
    version = line.removeprefix(_MAGIC).strip()
    if not (line.startswith(_MAGIC) and version.isdigit()):
        raise VtliveError("it is not a recording from vtlive record")
    if int(version) > FORMAT_VERSION:
        raise VtliveError(f"it has format {int(version)}, newer than this vtlive: upgrade vtlive")
    while True:
        head, body = file.read(_HEAD.size), b""
        length, checksum = _HEAD.unpack(head) if len(head) == _HEAD.size else (0, 0)
        if 0 < length <= _LONGEST_RECORD:
            body = file.read(length)
        if not body or zlib.crc32(body) != checksum:
            file.seek(-len(head) - len(body), 1)
            return
        try:
            yield _decode(body)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            raise VtliveError(f"it holds a record that is not valid: {str(error)[:200]}") from None
