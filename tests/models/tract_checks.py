"""Geometry written apart from the models' own, to check them by."""

import itertools

import numpy as np
from voices import RATE

from vtlive.engine import Frames, animate, load_model, replay_audio
from vtlive.tract import LANDMARKS

JOINED = [{"vocal-folds", "arytenoid"}, {"vocal-folds", "thyroid-cartilage"}]


def distances(points, line):
    """From each point (T, N, 2) to a polyline (T, M, 2): (T, N)."""
    x, y = (points[:, :, None, axis] - line[:, None, :-1, axis] for axis in (0, 1))
    dx, dy = (np.diff(line[:, None, :, axis]) for axis in (0, 1))
    along = np.clip((x * dx + y * dy) / (dx**2 + dy**2 + 1e-9), 0, 1)
    return np.sqrt(((x - along * dx) ** 2 + (y - along * dy) ** 2).min(-1))


def gap(a, b):
    return np.minimum(distances(a, b).min(1), distances(b, a).min(1))


def _depth(a, b):
    """How far one polyline (N, 2) gets past another before it crosses back."""
    u, v, w = np.diff(a, axis=0)[:, None], np.diff(b, axis=0)[None], b[None, :-1] - a[:-1, None]
    with np.errstate(all="ignore"):
        turn = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
        s, t = ((w[..., 0] * e[..., 1] - w[..., 1] * e[..., 0]) / turn for e in (v, u))
    beyond = np.r_[0, np.cumsum(((s >= 0) & (s < 1) & (t >= 0) & (t < 1)).sum(1))] % 2 == 1
    beyond = beyond if beyond.sum() < len(a) / 2 else ~beyond
    return distances(a[None, beyond], b[None]).max(initial=0)


def _straddles(a, b):
    """Whether each segment of a (T, N, 2) reaches across the straight line through each of b's, (T, N - 1, M - 1)."""
    normals = np.diff(b, axis=1)[..., ::-1] * np.float32([1, -1])
    sides = a @ normals.mT - (b[:, :-1] * normals).sum(-1)[:, None]
    return sides[:, :-1] * sides[:, 1:] < 0.01  # with room for rounding


def overlaps(frames):
    """The deepest crossing in millimetres of each pair of articulators that cross at all."""
    found, lines = {}, {name: frames.contour(name) for name in frames.articulators}
    lines["roof"] = np.concatenate([lines.pop("soft-palate")[:, :0:-1], lines.pop("upper-incisor")], 1)
    for (first, a), (second, b) in itertools.combinations(lines.items(), 2):
        near = np.flatnonzero(~((a.min(1) > b.max(1)) | (b.min(1) > a.max(1))).any(1))
        if {first, second} not in JOINED:
            runs = np.array_split(near, len(near) // 64 + 1)
            crossing = [run[(_straddles(a[run], b[run]) & _straddles(b[run], a[run]).mT).any((1, 2))] for run in runs]
            depths = [max(_depth(a[at], b[at]), _depth(b[at], a[at])) for at in np.concatenate(crossing)]
            if max(depths, default=0) > 0:
                found[first, second] = float(max(depths))
    return found


def hear(samples, lookahead_ms=18, rate=RATE):
    return Frames.join(list(replay_audio(load_model("audio"), [np.asarray(samples, np.float32)], rate, lookahead_ms)))


def tongue(frames, first, end):
    """A stretch of the tongue, (T, points, 2), by points counted from its tip."""
    return frames.contour("tongue")[:, LANDMARKS["tongue"]["tip"] + first : LANDMARKS["tongue"]["tip"] + end]


def said(before, phone, after, language, duration_ms, vowel_ms=120):
    """The frames during a phone between two others."""
    frames = animate([("", 200), (before, vowel_ms), (phone, duration_ms), (after, vowel_ms), ("", 200)], language)
    start = 200 + vowel_ms
    return frames[-(-start // 18) : -(-(start + duration_ms) // 18)]


def middle(frames, name):
    return float(frames.track(name)[len(frames) // 2])
