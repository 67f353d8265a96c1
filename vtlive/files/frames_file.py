"""Frames as an npz file, written and read in flat memory. docs/exports.md lists its arrays."""

import math
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from vtlive import FRAME_MS, FRAME_S
from vtlive.engine.frames import Frames
from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.output import atomic_output
from vtlive.phones.parse import MAX_SYMBOL_LENGTH
from vtlive.tract import ARTICULATORS, POINTS
from vtlive.tract.channels import UNNAMED_SIGNALS, UNNAMED_VARIABLES, check_channel_names

FORMAT_VERSION = 1
_IN_MEMORY_BYTES = 2**20
_BLOCK_FRAMES = 256
_MAX_SMALL_ARRAY_BYTES = 2**20


class _Column:
    """An array that grows along time. An npz needs each array whole and in turn, so it waits in a nameless file."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.length = 0

    def append(self, rows: np.ndarray) -> None:
        self.dtype, self.row_shape = rows.dtype, rows.shape[1:]
        self.length += len(rows)
        self.file.write(np.ascontiguousarray(rows).data)

    def save(self, member: IO[bytes], lookup: np.ndarray | None = None) -> None:
        """Write it as npy; with a lookup, its values are indices into that."""
        dtype = self.dtype if lookup is None else lookup.dtype
        shape = (self.length, *self.row_shape)
        npy.write_array_header_1_0(member, {"descr": dtype.str, "fortran_order": False, "shape": shape})
        self.file.seek(0)
        if lookup is None:
            shutil.copyfileobj(self.file, member, _IN_MEMORY_BYTES)
        else:
            while block := self.file.read(2**16):
                member.write(lookup[np.frombuffer(block, self.dtype)].tobytes())


def peek(runs: Iterable[Frames]) -> tuple[Frames, Iterator[Frames]]:
    """The first run, and all of them."""
    runs = iter(runs)
    if (first := next(runs, None)) is None:
        raise VtliveError("there are no frames to write")
    return first, chain([first], runs)


def write_frames(
    path: Path,
    runs: Iterable[Frames],
    about: Mapping[str, str | float],
    overwrite: bool = False,
    variables_only: bool = False,
) -> int:
    """Write consecutive runs of frames and return their number. Each item of `about` becomes an array of one value."""
    with atomic_output(path, overwrite, is_frames_file) as partial, ExitStack() as stack:
        first, runs = peek(runs)
        names = ["time_s", "tract_variables", "signals", "phones"]
        names += ["contours"] * (not variables_only) + ["gap"] * (first.gap is not None)
        columns = {
            name: _Column(stack.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(partial.parent))))
            for name in names
        }
        symbols: dict[str, int] = {}
        for run in runs:
            codes = np.array([symbols.setdefault(phone, len(symbols)) for phone in run.phones], np.uint32)
            for name, column in columns.items():
                column.append(codes if name == "phones" else getattr(run, name))
        small = {
            **about,
            "format_version": FORMAT_VERSION,
            "articulators": first.articulators,
            "tract_variable_names": first.variable_names,
            "signal_names": first.signal_names,
        }
        with zipfile.ZipFile(partial, "w") as archive:
            for name, value in small.items():
                with archive.open(f"{name}.npy", "w") as member:
                    npy.write_array(member, np.asarray(value), allow_pickle=False)
            for name, column in columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    column.save(member, np.array(list(symbols)) if name == "phones" else None)
                column.file.close()
    return columns["time_s"].length


class _Array:
    """One array of an open npz, read from its start a few rows at a time."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._file = archive.open(f"{name}.npy")
        read_header = npy.read_array_header_1_0 if npy.read_magic(self._file) == (1, 0) else npy.read_array_header_2_0
        self.shape, self._by_column, self.dtype = read_header(self._file)
        self.bytes = math.prod(self.shape) * self.dtype.itemsize
        if self.dtype.kind not in "fiubU" or min(self.shape, default=0) < 0:
            raise ValueError(f"{name} holds neither numbers nor text")
        self._whole: np.ndarray | None = None

    def whole(self) -> np.ndarray:
        values = np.frombuffer(self._file.read(self.bytes), self.dtype)
        return values.reshape(self.shape, order="F" if self._by_column else "C")

    def rows(self, first: int, count: int) -> np.ndarray:
        if self._by_column:  # as numpy saves a transposed array: its rows are scattered through the file
            self._whole = self.whole() if self._whole is None else self._whole
            return self._whole[first : first + count]
        data = self._file.read(count * self.bytes // self.shape[0])
        return np.frombuffer(data, self.dtype).reshape(count, *self.shape[1:])


@contextmanager
def _arrays(path: Path) -> Iterator[dict[str, _Array]]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
            yield {name: _Array(archive, name) for name in names[:100]}
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError, RuntimeError) as error:
        raise VtliveError(f"it is damaged, or not an npz from vtlive replay: {error}") from None


class FramesFile:
    """An npz of frames, checked on opening. Iterate over it for runs of frames. Errors do not name the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _arrays(path) as arrays:
            small = {name: each for name, each in arrays.items() if each.bytes <= _MAX_SMALL_ARRAY_BYTES}
            self.about: dict[str, Any] = {name: each.whole().item() for name, each in small.items() if not each.shape}
            if float(self.about.get("format_version", 1)) > FORMAT_VERSION:
                raise VtliveError("it was written by a newer vtlive: upgrade vtlive")
            if not {"time_s", "tract_variables"} <= set(arrays) or "articulators" not in small:
                raise VtliveError("it is not an npz from vtlive replay: it lacks times, articulators or variables")

            def names(array: str, unnamed: tuple[str, ...] = ()) -> tuple[str, ...]:
                return tuple(map(str, small[array].whole().ravel())) if array in small else unnamed

            self.articulators = names("articulators")
            self.variable_names = names("tract_variable_names", UNNAMED_VARIABLES)
            self.signal_names = names("signal_names", UNNAMED_SIGNALS)
            check_channel_names(self.variable_names + self.signal_names)
            if not set(self.articulators) <= set(ARTICULATORS):
                raise ValueError("it names an unknown articulator")
            self.length = math.prod(arrays["time_s"].shape)
            self.has_contours = "contours" in arrays
            shapes = {
                "contours": (len(self.articulators), POINTS, 2),
                "tract_variables": (len(self.variable_names),),
                "signals": (len(self.signal_names),),
                "phones": (),
                "gap": (),
            }
            ours = {*shapes, *self.about, "time_s", "articulators", "tract_variable_names", "signal_names"}
            self.other_arrays = arrays.keys() - ours  # which a user has added
            for name in shapes.keys() & arrays.keys():
                array = arrays[name]
                if not self.length or array.shape != (self.length, *shapes[name]):
                    raise ValueError(f"{name} has the shape {array.shape}")
                if (array.dtype.kind == "U") != (not shapes[name]) or array.dtype.itemsize > 8 * MAX_SYMBOL_LENGTH:
                    raise ValueError(f"{name} has the type {array.dtype}")
            steps_s = np.diff(arrays["time_s"].rows(0, min(self.length, _BLOCK_FRAMES)).astype(float).ravel())
            if not np.allclose(steps_s, FRAME_S, rtol=0, atol=5e-4):
                raise VtliveError(f"its times are not {FRAME_MS} ms apart, as frames must be; resample it")

    def __iter__(self) -> Iterator[Frames]:
        if not self.has_contours:
            raise VtliveError("it holds no contours; replay its input again without --variables-only")
        with _arrays(self.path) as arrays:
            for first in range(0, self.length, _BLOCK_FRAMES):
                count = min(_BLOCK_FRAMES, self.length - first)
                contours, variables, signals = (
                    arrays[name].rows(first, count).astype(np.float32)
                    if name in arrays
                    else np.full((count, len(self.signal_names)), np.nan, np.float32)
                    for name in ("contours", "tract_variables", "signals")
                )
                if not np.isfinite(contours).all():
                    raise ValueError("its contours are not all finite")
                phones = arrays["phones"].rows(first, count).tolist() if "phones" in arrays else [""] * count
                gap = arrays["gap"].rows(first, count) if "gap" in arrays else None
                names = self.variable_names, self.signal_names
                yield Frames(first, self.articulators, contours, variables, signals, phones, None, *names, gap)


def about_own_npz(path: Path) -> dict[str, Any]:
    """What an npz says made it; nothing if it is damaged, or a user has added arrays."""
    try:
        file = FramesFile(path)
    except (VtliveError, OSError):
        return {}
    return {} if file.other_arrays else file.about


def is_frames_file(path: Path) -> bool:
    return "format_version" in about_own_npz(path)


def read_frames(path: Path | str) -> Frames:
    """All the frames of an npz file."""
    with naming(Path(path)):
        return Frames.join(list(FramesFile(Path(path))))
