"""Lines of points (..., N, 2): distance along them, points at a distance, and the nearest place on one."""

import numpy as np


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def steps_mm(lines: np.ndarray) -> np.ndarray:
    """From each point to the next, (..., N - 1)."""
    return lengths(lines[..., 1:, :] - lines[..., :-1, :])


def arc_mm(lines: np.ndarray) -> np.ndarray:
    """How far along its line each point lies, (..., N)."""
    arcs = np.zeros(lines.shape[:-1])
    steps_mm(lines).cumsum(-1, out=arcs[..., 1:])
    return arcs


def points_at(lines: np.ndarray, along_mm: np.ndarray) -> np.ndarray:
    """The points (M, 2) at distances (M,) along a line, or (L, M, 2) at (L, M) along L lines. They stop at the ends."""
    arcs = arc_mm(lines)
    if lines.ndim == 3:
        apart = np.arange(len(lines))[:, None] * (arcs.max() + 1)  # so that one interpolation serves every line
        along_mm, arcs = np.clip(along_mm, 0, arcs[:, -1:]) + apart, (arcs + apart).ravel()
    return np.stack([np.interp(along_mm, arcs, lines[..., axis].ravel()) for axis in (0, 1)], -1)


def evenly(lines: np.ndarray, count: int) -> np.ndarray:
    """A line, or L lines, with `count` equally spaced points."""
    return points_at(lines, arc_mm(lines)[..., -1:] * np.linspace(0, 1, count))


def from_segments(offsets: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The way to points from the nearest place on segments. All are complex; both are from a segment's start."""
    shares = (offsets * spans.conj()).real / (np.abs(spans) ** 2 + 1e-12)
    return offsets - np.minimum(np.maximum(shares, 0), 1) * spans


def nearest_on(line: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each point (P, 2): the nearest place on a line (P, 2), its distance (P,) and its segment's index (P,)."""
    corners, points = line @ (1, 1j), points @ (1, 1j)
    misses = from_segments(points[:, None] - corners[:-1], corners[1:] - corners[:-1])
    segment = np.abs(misses).argmin(1)
    miss = misses[np.arange(len(points)), segment]
    foot = points - miss
    return np.stack([foot.real, foot.imag], axis=1), np.abs(miss), segment
