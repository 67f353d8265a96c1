"""Traced lines to the contours of docs/frames.md: facing forward, one direction, no tails, 50 points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vtlive.learn.networks.anatomy import space_tongues
from vtlive.mri.layouts import Lines, pad_points
from vtlive.tract import ARTICULATORS, POINTS
from vtlive.tract.polyline import arc_mm, evenly, steps_mm


class _Usual(NamedTuple):
    centre_mm: tuple[float, float]
    heading: tuple[float, float]  # roughly, from the first point to the last


USUAL = {
    "tongue": _Usual((-40, -5), (1, 0)),
    "upper-lip": _Usual((10, 8), (1, 0.3)),
    "lower-lip": _Usual((6, -14), (1, -0.3)),
    "upper-incisor": _Usual((-20, 12), (1, 0)),
    "lower-incisor": _Usual((-9, -22), (1, 0)),
    "soft-palate": _Usual((-63, 6), (-1, -1)),
    "pharynx": _Usual((-80, -10), (0, 1)),
    "epiglottis": _Usual((-68, -42), (0, 1)),
    "thyroid-cartilage": _Usual((-56, -66), (0, 1)),
    "arytenoid": _Usual((-78, -60), (-1, 0.3)),
    "vocal-folds": _Usual((-66, -68), (1, 0)),
}
# A tail is the end of a line past a level: (line, its first or last end, reference, its top or bottom, mm above that).
_TAILS = (
    ("tongue", "first", "epiglottis", "top", -10),
    ("tongue", "last", "lower-incisor", "bottom", 0),
    ("lower-lip", "first", "lower-incisor", "bottom", 0),
    ("lower-lip", "last", "lower-incisor", "bottom", -5),
    ("upper-lip", "first", "upper-incisor", "top", 5),
    ("upper-lip", "last", "upper-incisor", "top", 10),
)
_JUMP_MM = 25.0
_LEAST_KEPT = 0.6  # of a line's points; with fewer between its jumps, the tracker lost it
_FULL_TONGUE_MM = 80.0  # from root to tip; a shorter one has its points closer together
_ANCHORS = ("upper-incisor", "upper-lip", "pharynx")  # the first that a corpus has stands for the skull


def present(lines: np.ndarray) -> np.ndarray:
    """Which of lines (..., points, 2) are there, (...)."""
    return ~np.isnan(lines[..., 0, 0])


def tongue_tip_mm(tongues: np.ndarray) -> np.ndarray:
    """How far along each tongue its tip is, (N, 1). A soft maximum, so that it does not hop between points."""
    reach = evenly(tongues, 2 * POINTS) @ np.array([1, 0.3], np.float32)
    weight = np.exp(reach - reach.max(1, keepdims=True))
    return (weight @ np.linspace(0, 1, 2 * POINTS) / weight.sum(1))[:, None] * arc_mm(tongues)[:, -1:]


def incisor_tip(incisor: np.ndarray) -> int:
    """The lowest point at the front of an upper incisor, or of a palate whose tooth the scan does not show."""
    return int((incisor @ (0.5, -1)).argmax())


def face_forward(lines: Lines) -> Lines:
    """Mirror a recording in which the lips are on the left or the larynx is at the top."""
    centres = np.array([np.nanmean(line, (0, 1)) for line in lines.values()])
    usual = np.array([USUAL[name].centre_mm for name in lines])
    agreement = ((centres - centres.mean(0)) * (usual - usual.mean(0))).sum(0)
    signs = np.where((agreement < 0) & (np.ptp(usual, axis=0) > 20), -1, 1).astype(np.float32)
    return {name: line * signs for name, line in lines.items()}


def _keep(lines: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Fold the points before `first` and after `last`, each (N,), onto those."""
    kept = np.clip(np.arange(lines.shape[1]), first[:, None], last[:, None])
    return np.take_along_axis(lines, kept[..., None], 1)


def _without_jumps(lines: np.ndarray) -> np.ndarray:
    """A tracker can throw an end of a line across the image. Keep the middle run, or NaN if little is left."""
    lengths = steps_mm(lines)
    moving = lengths > 0
    usual = np.median(lengths[moving])
    runs = np.pad((lengths > max(_JUMP_MM, 3 * usual)).cumsum(1), ((0, 0), (1, 0)))
    real = lengths.shape[1] + 1 - moving[:, ::-1].argmax(1)  # points before the padding
    kept = runs == runs[np.arange(len(lines)), real // 2][:, None]
    lines = _keep(lines, kept.argmax(1), kept.shape[1] - 1 - kept[:, ::-1].argmax(1))
    lines[(kept & (np.arange(kept.shape[1]) < real[:, None])).sum(1) < _LEAST_KEPT * real] = np.nan
    return lines


def _runs_backward(name: str, line: np.ndarray) -> bool:
    chord = line[-1] - line[0]
    looped = np.linalg.norm(chord) / steps_mm(line).sum()
    if looped < 0.1 and name in ("thyroid-cartilage", "vocal-folds"):
        x, y = line.T
        return bool(x @ np.roll(y, -1) > y @ np.roll(x, -1))  # closed outlines run clockwise
    heading = (0, 1) if name == "soft-palate" and looped < 0.5 else USUAL[name].heading  # an outline, not a midline
    return bool(chord @ heading < 0)


def _one_direction(name: str, lines: np.ndarray) -> np.ndarray:
    shapes = evenly(lines, 16)
    shapes -= shapes.mean(1, keepdims=True)
    # A line minus its reverse changes sign with its direction, so their principal axis sorts the two kinds.
    odd = (shapes - shapes[:, ::-1]).reshape(len(lines), -1)
    backward = odd @ np.linalg.eigh(odd.T @ odd)[1][:, -1] < 0
    backward ^= _runs_backward(name, np.median(np.where(backward[:, None, None], shapes[:, ::-1], shapes), 0))
    return np.where(backward[:, None, None], lines[:, ::-1], lines)


def _clip_tails(lines: Lines, lengths: Sequence[int]) -> None:
    for name, end, reference, side, above_mm in _TAILS:
        if name in lines and reference in lines:
            extreme = (np.max if side == "top" else np.min)(lines[reference][..., 1], 1)
            # A recording's median, since the references are the worst tracked of all.
            parts = np.split(extreme, np.cumsum(lengths)[:-1])
            levels = [np.nan if np.isnan(part).all() else np.nanmedian(part) + above_mm for part in parts]
            line = lines[name] if end == "first" else lines[name][:, ::-1]
            above = line[..., 1] - np.repeat(levels, lengths)[:, None]
            first = (above > 0 if name == "upper-lip" else above < 0).argmin(1)
            line = _keep(line, np.minimum(first, line.shape[1] // 3), np.full(len(line), line.shape[1] - 1))
            lines[name] = line if end == "first" else line[:, ::-1]


def _space_tongues(tongues: np.ndarray) -> np.ndarray:
    """As in the shipped models: the tip is always the same point, so that averaging does not blunt it."""
    tip_mm = tongue_tip_mm(tongues)
    return space_tongues(tongues, tip_mm, np.minimum(1, tip_mm / _FULL_TONGUE_MM))


def standardise(recordings: Sequence[Lines], articulators: Sequence[str]) -> list[np.ndarray]:
    """One speaker's recordings as contours, each (T, articulators, 50, 2) with NaN where one is missing."""
    lengths = [len(next(iter(recording.values()))) for recording in recordings]
    lines = {}
    for name in articulators:
        count = max(recording[name].shape[1] for recording in recordings if name in recording)
        parts = [
            pad_points(recording[name], count) if name in recording else np.full((length, count, 2), np.nan, np.float32)
            for recording, length in zip(recordings, lengths, strict=True)
        ]
        lines[name] = line = np.concatenate(parts)
        line[present(line)] = _without_jumps(line[present(line)])
        if (there := present(line)).any():
            line[there] = _one_direction(name, line[there])
    _clip_tails(lines, lengths)
    contours = np.full((sum(lengths), len(articulators), POINTS, 2), np.nan, np.float32)
    for number, (name, line) in enumerate(lines.items()):
        if (there := present(line)).any():
            contours[there, number] = _space_tongues(line[there]) if name == "tongue" else evenly(line[there], POINTS)
    return np.split(contours, np.cumsum(lengths)[:-1])


def recentre(runs: Sequence[np.ndarray], articulators: Sequence[str]) -> None:
    """Take out the head's shift between runs of contours (T, articulators, 50, 2), and put the incisor's tip at 0.

    A run has one shift: a palate's tracking jitters by more than a head moves within a sentence.
    """
    name = next(name for name in (*_ANCHORS, *ARTICULATORS) if name in articulators)
    lines = [run[:, articulators.index(name)] for run in runs]
    medians = {at: np.median(line[present(line)], 0) for at, line in enumerate(lines) if present(line).any()}
    centres = {at: median.mean(0) for at, median in medians.items()}
    shape = np.median([median - centres[at] for at, median in medians.items()], 0)
    origin = shape[incisor_tip(shape)] if name == "upper-incisor" else -np.array(USUAL[name].centre_mm)
    usual = np.median(list(centres.values()), 0)
    for at, run in enumerate(runs):
        run -= (centres.get(at, usual) if name in _ANCHORS else usual) + origin
