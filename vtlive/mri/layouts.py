"""The three layouts of tracked MRI: where their files are, and their contours in millimetres with y up."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.io import loadmat

from vtlive.audio.file import SOUND_SUFFIXES, VIDEO_SUFFIXES
from vtlive.errors import VtliveError
from vtlive.files.annotations.annotation import READERS, ReadOptions
from vtlive.tract import ARTICULATORS

Layout = Literal["artspeech", "span", "npz"]
Lines = dict[str, np.ndarray]  # articulator to (T, points, 2); NaN in a frame that lacks it

_CONTOURS = "inference_contours"
_SOUNDS = (".wav", *sorted(SOUND_SUFFIXES), *sorted(VIDEO_SUFFIXES))  # a film's own track has the scanner's noise
_ARTSPEECH_NAMES = {"arytenoid-cartilage": "arytenoid", "arytenoid-muscle": "arytenoid"}
_ARTSPEECH_NAMES |= {"soft-palate-midline": "soft-palate"} | {name: name for name in ARTICULATORS}
_ARTSPEECH_PHONES = {"R-trille": "ʀ", "b-trille": "ʙ"} | dict.fromkeys(("ih", "oh", "uh", "yh"), "sil")
_GOETTINGEN_MM, _GOETTINGEN_FPS, _LATER_MM, _LATER_FPS = 1.412, 55.0, 1.618, 50.0
_SPAN_SECTIONS = {  # (segment, section label)
    "epiglottis": (0, 1),
    "tongue": (0, 2),
    "lower-incisor": (0, 3),
    "lower-lip": (0, 4),
    "pharynx": (1, 1),
    "upper-incisor": (2, 1),
    "soft-palate": (2, 2),
    "upper-lip": (2, 5),
}
_SPAN_FIELD_MM, _SPAN_FPS = 200.0, (23.18, 83.28)
_LENGTH_TOLERANCE = 0.04  # under half the difference between 50 and 55 frames a second


@dataclass(frozen=True)
class Scanner:
    """What ArtSpeech and SPAN files do not say. None takes the layout's usual value."""

    pixel_mm: float | None = None
    frame_rate: float | None = None
    sync_shift: int | None = None  # frames that the film starts before the sound

    def __post_init__(self) -> None:
        if self.pixel_mm is not None and not 0.01 <= self.pixel_mm <= 100:
            raise VtliveError(f"--pixel-mm must be from 0.01 to 100, not {self.pixel_mm:g}")
        if self.frame_rate is not None and not 1 <= self.frame_rate <= 1000:
            raise VtliveError(f"--frame-rate must be from 1 to 1000, not {self.frame_rate:g}")


@dataclass(frozen=True)
class Film:
    layout: Layout
    path: Path  # the file of contours, or ArtSpeech's folder of one sequence
    annotation: Path | None = None
    audio: Path | None = None

    @property
    def later_artspeech(self) -> bool:
        return self.annotation is not None and self.annotation.stem.endswith("_adjusted")

    def contour_files(self) -> list[Path]:
        if self.layout != "artspeech":
            return [self.path]
        return sorted((self.path if self.path.name == _CONTOURS else self.path / _CONTOURS).glob("*.npy"))

    def read_options(self, given: ReadOptions) -> ReadOptions:
        if self.layout != "artspeech":
            return given
        given = replace(given, phone_map=_ARTSPEECH_PHONES | dict(given.phone_map))
        return given if given.alphabet or given.language else replace(given, alphabet="xsampa", language="fr")


@dataclass(frozen=True)
class Tracks:
    lines: Lines
    stamps: np.ndarray  # (T,) rising: seconds in an npz, frame numbers elsewhere
    unreadable: Sequence[str] = ()  # files of single contours


def _first(paths: Sequence[Path], suffixes: Sequence[str]) -> Path | None:
    return next((path for suffix in suffixes for path in paths if path.suffix.lower() == suffix), None)


def _films(corpus: Path) -> Iterator[tuple[Path, Film]]:
    """Each recording below a folder, with its speaker's folder."""
    seen = set()
    for root, folders, names in os.walk(corpus, followlinks=True):
        folder = Path(root)
        files = [folder / name for name in sorted(names) if name[0] != "."]
        looped = folder.resolve() in seen
        seen.add(folder.resolve())
        sequence = _CONTOURS in folders
        folders[:] = [] if sequence or looped else sorted(name for name in folders if name[0] != ".")
        if looped:
            continue
        if sequence:
            files.sort(key=lambda path: (not path.stem.endswith("_adjusted"), not path.stem.startswith("vol_")))
            yield folder.parent, Film("artspeech", folder, _first(files, [".textgrid"]), _first(files, _SOUNDS))
            continue
        by_stem = defaultdict(list)
        for path in files:
            by_stem[path.stem].append(path)
        for path in files:
            if path.suffix.lower() in (".npz", ".mat"):
                beside = by_stem[path.stem] + by_stem.get(path.stem.removesuffix("_track"), [])
                labels, sound = _first(beside, list(READERS)), _first(beside, _SOUNDS)
                yield folder, Film(layout_of(path), path, labels, sound)


def layout_of(path: Path) -> Layout:
    return "artspeech" if path.is_dir() else "span" if path.suffix.lower() == ".mat" else "npz"


def find_speakers(corpus: Path) -> dict[str, list[Film]]:
    """Recordings by speaker, who is named after the folder that holds them."""
    if not corpus.is_dir():
        raise VtliveError(f"{corpus} is not a folder; a corpus is a folder of contours and annotations")
    speakers = defaultdict(list)
    for folder, film in _films(corpus):
        below = folder.relative_to(corpus).as_posix() if corpus in folder.parents else corpus.resolve().name
        speakers[below].append(film)
    if not speakers:
        raise VtliveError(f"{corpus} holds no tracked contours: no .npz, no SPAN .mat and no {_CONTOURS} folder")
    return dict(speakers)


def pad_points(lines: np.ndarray, count: int) -> np.ndarray:
    """Lines (..., points, 2) with their last point repeated up to a count."""
    return lines[..., np.minimum(np.arange(count), lines.shape[-2] - 1), :]


def _stack(frames: Mapping[int, Mapping[str, np.ndarray]], scale: tuple[float, float]) -> Tracks:
    numbers, lines = sorted(frames), {}
    for name in ARTICULATORS:
        found = {at: frames[number][name] for at, number in enumerate(numbers) if name in frames[number]}
        if found:
            count = max(map(len, found.values()))
            lines[name] = np.full((len(numbers), count, 2), np.nan, np.float32)
            for at, line in found.items():
                lines[name][at] = pad_points(line, count) * scale
    return Tracks(lines, np.array(numbers, float))


def _read_artspeech(film: Film, pixel_mm: float | None) -> Tracks:
    frames: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    unreadable = []
    # In order of name, so that the velum's midline gives way to its outline where there are both.
    for path in film.contour_files():
        match = re.fullmatch(r"(\d+)_(.+)", path.stem)
        if match and match[2] in _ARTSPEECH_NAMES:
            try:
                line = np.load(path).astype(np.float32)
                frames[int(match[1])][_ARTSPEECH_NAMES[match[2]]] = _as_lines(line if line.shape[1] == 2 else line.T)[0]
            except (ValueError, EOFError, IndexError, OSError):
                unreadable.append(path.name)
    size = pixel_mm or (_LATER_MM if film.later_artspeech else _GOETTINGEN_MM)
    return replace(_stack(frames, (-size, -size)), unreadable=unreadable)


def _read_span(path: Path, pixel_mm: float | None) -> Tracks:
    tracked = loadmat(path, simplify_cells=True).get("trackdata")
    if tracked is None:
        raise VtliveError("it has no trackdata, so it is not a SPAN track file")
    frames, reach = {}, []
    for frame in [tracked] if isinstance(tracked, dict) else tracked:
        if isinstance(frame, dict) and isinstance(frame.get("contours"), dict):  # an untracked frame is an empty cell
            segments = frame["contours"]["segment"]
            parts = {
                name: segments[at]["v"][segments[at]["i"] == label] for name, (at, label) in _SPAN_SECTIONS.items()
            }
            frames[int(frame["frameNo"])] = {name: line for name, line in parts.items() if len(line) > 1}
            reach.append(np.abs(segments[-1 if len(segments) > 3 else 1]["v"]).max())  # the image's border
    size = pixel_mm or _SPAN_FIELD_MM / (2 * round(float(np.median(reach or [1]))))
    return _stack(frames, (-size, size))


def _as_lines(array: np.ndarray) -> np.ndarray:
    if array.ndim not in (2, 3) or array.shape[-1] != 2 or array.shape[-2] < 2:
        raise ValueError(f"a contour has the shape {array.shape}, not (frames, points, 2)")
    return array.astype(np.float32).reshape(-1, *array.shape[-2:])


def _read_npz(path: Path) -> Tracks:
    with np.load(path) as file:
        if "contours" in file and "articulators" in file:  # as `vtlive replay` writes it
            arrays = dict(zip(map(str, file["articulators"]), file["contours"].swapaxes(0, 1), strict=True))
        else:
            arrays = {key.lower().replace("_", "-"): file[key] for key in file}
        lines = {name: _as_lines(arrays[name]) for name in ARTICULATORS if name in arrays}
        time_s = file["time_s"].astype(float).ravel() if "time_s" in file else np.zeros(1)
        for name, line in lines.items():
            if len(line) != len(time_s):
                stamped = f"time_s has {len(time_s)}" if "time_s" in file else "there is no time_s"
                raise VtliveError(f"{name} has {len(line)} frames, but {stamped}")
    if not np.isfinite(time_s).all() or (np.diff(time_s) <= 0).any():
        raise VtliveError("its time_s does not rise from each frame to the next")
    return Tracks(lines, time_s)


def read_tracks(film: Film, pixel_mm: float | None = None) -> Tracks:
    """A recording's contours. Errors do not name the file."""
    try:
        if film.layout == "artspeech":
            tracks = _read_artspeech(film, pixel_mm)
        elif film.layout == "span":
            tracks = _read_span(film.path, pixel_mm)
        else:
            tracks = _read_npz(film.path)
    except VtliveError:
        raise
    except Exception as error:  # numpy, zipfile, zlib and scipy share no narrower base for a damaged file
        raise VtliveError(f"it cannot be read: {error}") from None
    for line in tracks.lines.values():
        line[~np.isfinite(line).all((1, 2)) | (line == line[:, :1]).all((1, 2))] = np.nan
    lines = {name: line for name, line in tracks.lines.items() if not np.isnan(line).all()}
    if not lines:
        raise VtliveError(f"it has no contour of any of: {', '.join(ARTICULATORS)}")
    return replace(tracks, lines=lines)


def frame_times(film: Film, stamps: np.ndarray, scanner: Scanner, duration_s: float) -> np.ndarray:
    """Each frame's instant (T,) on the clock of an annotation of the given length."""
    if film.layout == "npz":
        return stamps
    if film.later_artspeech and scanner.sync_shift is None:
        raise VtliveError("the later ArtSpeech sets start film and sound apart: give --sync-shift 2, -20 or 0")
    usual = _SPAN_FPS if film.layout == "span" else [_LATER_FPS if film.later_artspeech else _GOETTINGEN_FPS]
    shift = scanner.sync_shift or 0
    # Frames are numbered through the whole film, from 0 or 1, but an annotation may be of the tracked part alone.
    whole, part = stamps - min(stamps[0], 1) - shift, stamps - stamps[0] - shift
    for rate in [scanner.frame_rate] if scanner.frame_rate else usual:
        for frames in (whole, part):
            if abs((frames[-1] + 1) / rate - duration_s) <= _LENGTH_TOLERANCE * duration_s + (abs(shift) + 2) / rate:
                return frames / rate
    if scanner.frame_rate:
        return whole / scanner.frame_rate
    rates = " or ".join(f"{rate:g}" for rate in usual)
    raise VtliveError(
        f"frames {stamps[0]:.0f} to {stamps[-1]:.0f} do not fit its annotation's {duration_s:.1f} s "
        f"at {rates} a second: give --frame-rate"
    )
