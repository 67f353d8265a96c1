"""Which instant of the model goes with each instant of an attempt."""

import numpy as np

_HURRY = 0.5  # of a typical frame's cost: the price of passing over one of the model's frames


def warp(costs: np.ndarray) -> np.ndarray:
    """For costs (attempt's frames, model's frames): the model's row at each of the attempt's.

    Each step stays, or goes one to three rows on. Every frame of the attempt is paid for once, so a held sound
    counts for as long as it is held.
    """
    count, rows = costs.shape
    reach = max(3, -(-(rows - 1) // max(count - 1, 1)))
    fees = _HURRY * np.median(costs.min(1)) * np.maximum(np.arange(reach + 1) - 1, 0)[::-1]
    totals = np.full(reach + rows, np.inf)
    totals[reach] = costs[0, 0]
    before = np.lib.stride_tricks.sliding_window_view(totals, reach + 1)
    steps = np.zeros((count, rows), int)
    for frame in range(1, count):
        ways = before + fees
        steps[frame] = ways.argmin(1)
        totals[reach:] = ways.min(1) + costs[frame]
    path = np.full(count, rows - 1)
    for frame in range(count - 1, 0, -1):
        path[frame - 1] = path[frame] - reach + steps[frame, path[frame]]
    return path


def distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Between each of the points (N, D) and each of (M, D), (N, M)."""
    return np.sqrt(np.maximum((one**2).sum(1)[:, None] + (other**2).sum(1) - 2 * one @ other.T, 0))


def smooth_rows(path: np.ndarray) -> np.ndarray:
    """A path as fractional rows, so that the model glides where the path stands still and then jumps."""
    return np.convolve(np.pad(path.astype(float), 2, "edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
