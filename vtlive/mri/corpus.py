"""Reading a corpus, and listing by file what is wrong with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.file import read_audio
from vtlive.audio.mfcc import SAMPLE_RATE, band_powers, cepstra
from vtlive.errors import VtliveError
from vtlive.files.annotations.annotation import Annotation, ReadOptions
from vtlive.mri.layouts import Film, Lines, Scanner, find_speakers, frame_times, read_tracks
from vtlive.mri.outlines import face_forward, present, recentre, standardise
from vtlive.mri.sentences import Sentence, at_frames, minutes, phones_during, sentence_tier, spans
from vtlive.phones import TimedPhone
from vtlive.tract import ARTICULATORS

_LEAST_TRACKED = 0.25  # of a corpus's frames for an articulator to count, and of a sentence's for it to be used
_TONGUE_MM = (30, 140)  # from back to front, in any child or adult
_FEWEST_FRAMES = 5
_APART_S = 0.1  # by which contours and annotation may end apart, beyond a frame and any sync shift


class Problem(NamedTuple):
    path: Path
    message: str
    left_out: bool = False  # the whole recording

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" + (" (left out)" if self.left_out else "")


@dataclass(frozen=True)
class Corpus:
    speaker: str
    articulators: tuple[str, ...]
    sentences: list[Sentence]
    problems: list[Problem]
    films: list[Film]  # those that could be read

    def files(self) -> Iterator[Path]:
        for film in self.films:
            yield from (*film.contour_files(), *filter(None, (film.annotation, film.audio)))

    def summary(self) -> str:
        heard = [sentence for sentence in self.sentences if sentence.mfcc is not None]
        missing = [name for name in ARTICULATORS if name not in self.articulators]
        left_out = sum(problem.left_out for problem in self.problems)
        return (
            f"{self.speaker}: {len(self.sentences)} sentences, {minutes(self.sentences):.1f} min "
            f"({minutes(heard):.1f} with sound), {len(self.articulators)} articulators"
            + (f" (no {', '.join(missing)})" if missing else "")
            + f", {len(self.problems)} problems, {left_out} recordings left out"
        )


class _LabelledFilm(NamedTuple):
    film: Film
    lines: Lines
    time_s: np.ndarray
    phones: list[TimedPhone]
    spans: list[tuple[str, range]]


def check_size(lines: Lines) -> None:
    if "tongue" in lines:
        size_mm = float(np.nanmedian(np.ptp(lines["tongue"][..., 0], axis=1)))
        if not _TONGUE_MM[0] <= size_mm <= _TONGUE_MM[1]:
            raise VtliveError(f"its tongue measures {size_mm:.3g} mm: an npz must be in millimetres; or see --pixel-mm")


def _choose(corpus: Path, wanted: Sequence[str]) -> tuple[str, list[Film]]:
    speakers = find_speakers(corpus)
    annotated = [name for name, own in speakers.items() if any(each.annotation for each in own)] or list(speakers)
    if unknown := [name for name in wanted if name not in speakers]:
        raise VtliveError(f"{corpus} has no speaker {unknown[0]!r}; it has {', '.join(annotated)}")
    if not wanted and len(annotated) > 1:
        raise VtliveError(f"a model has one anatomy, and {corpus} has several: give --speaker {' or '.join(annotated)}")
    names = list(dict.fromkeys(wanted)) or annotated
    return "+".join(names), [film for name in names for film in speakers[name]]


def _read(film: Film, options: ReadOptions, scanner: Scanner, problems: list[Problem]) -> _LabelledFilm | None:
    blamed = film.annotation or film.path
    try:
        if film.annotation is None:
            raise VtliveError("it has no TextGrid or other annotation beside it")
        annotation = Annotation(film.annotation, film.read_options(options))
        phones = list(annotation)
        found = [span for span in spans(phones, sentence_tier(film.annotation)) if len(span[1]) >= _FEWEST_FRAMES]
        if not found:
            raise VtliveError("it has no speech in any sentence")
        blamed = film.path
        tracks = read_tracks(film, scanner.pixel_mm)
        check_size(tracks.lines)
        time_s = frame_times(film, tracks.stamps, scanner, annotation.duration_s)
        if len(time_s) < 2 or np.median(np.diff(time_s)) > 0.2:
            raise VtliveError("it has fewer than 5 frames a second; time_s must be in seconds")
    except (VtliveError, OSError) as error:
        problems.append(Problem(blamed, str(error), left_out=True))
        return None
    period_s = np.median(np.diff(time_s))
    if abs(time_s[-1] - annotation.duration_s) > _APART_S + (1 + abs(scanner.sync_shift or 0)) * period_s:
        ends = f"it ends at {time_s[-1]:.2f} s and its annotation at {annotation.duration_s:.2f} s"
        problems.append(Problem(blamed, f"{ends}: check that they belong together"))
    if tracks.unreadable:
        problems.append(Problem(blamed, f"{len(tracks.unreadable)} contours cannot be read: {tracks.unreadable[0]}"))
    if dropped := int((np.round(np.diff(time_s) / period_s) - 1).clip(0).sum()):
        problems.append(Problem(blamed, f"{dropped} frames were dropped"))
    return _LabelledFilm(film, face_forward(tracks.lines), time_s, phones, found)


def _mfcc(labelled: _LabelledFilm, problems: list[Problem]) -> np.ndarray | None:
    path = labelled.film.audio
    if path is None:
        return None
    try:
        samples, _ = read_audio(path, SAMPLE_RATE)
        needed = max(frames.stop for _, frames in labelled.spans)
        if len(samples) / SAMPLE_RATE < needed * FRAME_S - 0.35:
            raise VtliveError(f"it ends at {len(samples) / SAMPLE_RATE:.1f} s, before the annotation does")
        if not np.isfinite(samples).all() or not samples.any():
            raise VtliveError("it is silent, or holds NaN")
    except VtliveError as error:
        problems.append(Problem(path, f"{str(error).removeprefix(f'{path}: ')}; the recording is used without sound"))
        return None
    mfcc = cepstra(band_powers(samples))
    return mfcc[np.minimum(np.arange(needed), len(mfcc) - 1)]


def _sentences(
    labelled: _LabelledFilm, contours: np.ndarray, names: Sequence[str], problems: list[Problem]
) -> Iterator[Sentence]:
    path, mfcc = labelled.film.path, _mfcc(labelled, problems)
    if lost := [f"{name} in {n}" for name, n in zip(names, (~present(contours)).sum(0), strict=True) if n]:
        problems.append(Problem(path, f"missing or lost by the tracker: {', '.join(lost)} of {len(contours)} frames"))
    stem = path.name if path.is_dir() else path.stem
    for number, (text, frames) in enumerate(labelled.spans, 1):
        shapes = at_frames(contours, labelled.time_s, frames)
        if present(shapes).any(1).mean() < _LEAST_TRACKED:
            during = f"{frames.start * FRAME_S:.2f} to {frames.stop * FRAME_S:.2f} s"
            problems.append(Problem(path, f"the sentence from {during} has too few tracked frames to be used"))
            continue
        sound = None if mfcc is None else mfcc[frames.start : frames.stop]
        name = stem if len(labelled.spans) == 1 else f"{stem}-{number}"
        yield Sentence(name, text, phones_during(labelled.phones, frames), shapes, sound)


def load_corpus(
    corpus: Path, speakers: Sequence[str] = (), options: ReadOptions | None = None, scanner: Scanner | None = None
) -> Corpus:
    """One speaker's sentences; several `speakers` are folders of the same person. What is unusable is left out."""
    speaker, films = _choose(corpus, speakers)
    problems: list[Problem] = []
    read = (_read(film, options or ReadOptions(), scanner or Scanner(), problems) for film in films)
    usable = [labelled for labelled in read if labelled is not None]
    tracked: Counter[str] = Counter()
    for labelled in usable:
        tracked.update({name: int(present(line).sum()) for name, line in labelled.lines.items()})
    names = tuple(name for name in ARTICULATORS if tracked[name] > _LEAST_TRACKED * max(tracked.values(), default=0))
    problems += [Problem(corpus, f"{name} is tracked too seldom to be used") for name in tracked if name not in names]
    sentences: list[Sentence] = []
    if usable:
        for labelled, contours in zip(usable, standardise([labelled.lines for labelled in usable], names), strict=True):
            sentences += _sentences(labelled, contours, names, problems)
    if sentences:
        recentre([sentence.contours for sentence in sentences], names)
    return Corpus(speaker, names, sentences, sorted(problems), [labelled.film for labelled in usable])
