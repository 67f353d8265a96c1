"""The eleven articulators, drawn around VocalTractLab's angular outline.

The outline gives the tongue, the lips' opening and reach, the jaw, the underside of the velum and the larynx's place.
The rest is drawn here, as control points in millimetres relative to those.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from vtlive.learn.networks.contact import nearest, with_normals
from vtlive.learn.vtl import POLYLINE_POINTS
from vtlive.tract import ARTICULATORS, LANDMARKS, POINTS
from vtlive.tract.polyline import arc_mm, points_at, steps_mm

_Control = np.ndarray | tuple[float, float]

_TIP = LANDMARKS["tongue"]["tip"]
_SURFACE = 33  # of the points of VocalTractLab's tongue, those from its root to its tip
# How far behind the tip the points before it lie. Further points divide the rest of the tongue evenly.
_BEHIND_TIP_MM = (0, 1.3, 2.7, 4.2, 6, 8, 10, 12, 14, 16.5, 19, 22, 25, 28, 31, 34, 37, 40, 43, 46, 49.5, 53, 56.5, 60)

_PALATE = (
    *((-50.4, 18.4), (-45.4, 19.3), (-36.4, 22.1), (-26.4, 23.8), (-19.4, 21.9), (-15.3, 17.8), (-12.4, 13.2)),
    *((-7.2, 7.9), (-3.8, 3.7), (-1.2, 0.55), (0.0, 0.0), (1.0, 0.8), (1.3, 4.5), (-0.2, 11.0)),
)
_PALATE_STEPS = (2, 4, 5, 4, 4, 4, 6, 5, 4, 2, 2, 3, 4)
_VELUM_ROOT_NASAL = (-50.4, 25.5)
_NASOPHARYNX = ((-76.9, 29.0), (-74.2, 36.0), (-68.0, 40.5))
_NOSE_BASE = (11.0, 24.0)


def wall_x(y: np.ndarray) -> np.ndarray:
    """The back wall of the pharynx, which VocalTractLab makes a straight line."""
    return -79.7 + (y - 9.0) * 0.1405


def _spline(controls: Sequence[_Control], steps: Sequence[int]) -> np.ndarray:
    """A curve through control points, each (N, 2) or fixed, with the given number of steps between them."""
    points = np.stack(np.broadcast_arrays(*map(np.atleast_2d, controls)), axis=1)
    knots = np.r_[0, np.cumsum(steps_mm(points).mean(0) ** 0.7)]
    at = np.interp(np.arange(sum(steps) + 1), np.r_[0, np.cumsum(steps)], knots)
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(at) @ points


def _xy(x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray:
    return np.stack(np.broadcast_arrays(x, y), axis=-1)


def _on_wall(y: np.ndarray, gap_mm: float = 0.0) -> np.ndarray:
    return _xy(wall_x(y) + gap_mm, y)


def _smooth(lines: np.ndarray, width: float) -> np.ndarray:
    """Blur along each line, (N, points, 2), keeping its ends."""
    padded = np.pad(lines, ((0, 0), (12, 12), (0, 0)), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, width, axis=1)[:, 12:-12]


def _keep_right_of(lines: np.ndarray, walls: np.ndarray, gap_mm: float) -> np.ndarray:
    """The movement that takes points (N, P, 2) to the right of walls (N, M, 2)."""
    moves = []
    for at in range(0, len(lines), 256):
        points, wall = (torch.tensor(a[at : at + 256].copy(), dtype=torch.float32).mT for a in (lines, walls))
        distance, normal, _ = nearest(points, with_normals(wall))
        moves.append(((gap_mm - distance).clamp(min=0) * normal).mT.numpy())
    return np.concatenate(moves)


def space_tongues(tongues: np.ndarray, tip_mm: np.ndarray, scale: np.ndarray | float = 1) -> np.ndarray:
    """Fifty points on each of tongues (N, M, 2), close together near their tips, which lie (N, 1) along them."""
    front = tip_mm - np.array(_BEHIND_TIP_MM[::-1]) * scale
    back = front[:, :1] * np.linspace(0, 1, _TIP + 2 - len(_BEHIND_TIP_MM))[:-1]
    under = tip_mm + (arc_mm(tongues)[:, -1:] - tip_mm) * np.linspace(0, 1, POINTS - _TIP)[1:] ** 1.25
    return points_at(tongues, np.hstack([back, front, under]))


def _velum(under: np.ndarray, lowered: np.ndarray) -> np.ndarray:
    """From the hard palate along the mouth's side, round the uvula, and back along the nose's side."""
    end, shut = under[:, 0], np.clip(1 - lowered / 0.35, 0, 1)
    knee = end + _xy(-5.6 + lowered, 8.0)
    knee[:, 0] += shut * (wall_x(knee[:, 1]) - 0.7 - knee[:, 0])  # pressed into the wall; contact flattens it
    uvula = [end + offset for offset in ((-1.9, -4.0), (-4.3, -6.0), (-6.0, -3.6), (-6.2, 1.5))]
    nasal = [under[:, 1] + (-1.8, 10.2), under[:, 3] + (-1.0, 9.3), _VELUM_ROOT_NASAL]
    controls = [_PALATE[0], under[:, 3], under[:, 2], under[:, 1], end, *uvula, knee, *nasal]
    return _smooth(_spline(controls, (5, 3, 3, 3, 4, 3, 3, 4, 6, 5, 5, 5)), 0.6)


def _lips(upper: np.ndarray, lower: np.ndarray, jaw: np.ndarray, tuck: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each from the gum, over its red edge, to the skin of the face."""
    steps = (4, 6, 7, 7, 6, 5, 5, 4, 5)
    reach, edge = 1 + 0.88 * (upper[:, -1, 0] - 1), upper[:, 2:5, 1].min(1) + 1.2 * tuck
    pout = np.clip((reach - 14) / 9, -0.5, 1)
    inner = np.maximum(edge, 0)  # the teeth are in the way of its inner edge
    top: list[_Control] = [(0.6, 13.0), _xy(2.0, inner / 2 + 5.5), _xy(3.6, edge + 1.6 + pout), _xy(0.55 * reach, edge)]
    top += [_xy(reach - 2.6, edge + 1.5), _xy(reach - 0.3, edge + 5.0), _xy(reach - 0.3, edge + 8.2)]
    top += [_xy(reach - 2.2 - 1.8 * pout, 0.7 * edge + 12.6), _xy(11.3 + 2 * pout, 0.3 * edge + 18.5), _NOSE_BASE]

    tooth, gum = jaw[:, 14], jaw[:, 15]
    reach = tooth[:, 0] + 0.9 * (lower[:, -1, 0] - tooth[:, 0]) - 1.6 * tuck
    edge = lower[:, 2:5, 1].max(1)
    edge += tuck * (-0.3 - edge)
    rim = _xy(tooth[:, 0] + 2.6 - 0.8 * tuck, edge - (1.7 + pout) * (1 - 0.7 * tuck))
    fold = gum + _xy(8.2 + 1.5 * pout, -12.5)
    bulge = _xy(reach - 0.5, edge - 8.6)
    bottom = [gum + (0.3, -5.5), _xy(tooth[:, 0] + 0.9, (rim[:, 1] + gum[:, 1] - 2) / 2), rim]
    bottom += [_xy(tooth[:, 0] + (0.55 - 0.1 * tuck) * (reach - tooth[:, 0]), edge), _xy(reach - 2.6, edge - 1.7)]
    bottom += [_xy(reach - 0.3, edge - 5.2), bulge, 0.6 * bulge + 0.4 * fold - _xy(0.8 + pout, 0.0), fold]
    return _spline(top, steps), _spline([*bottom, fold + (0.4, -4.5)], steps)


def _lower_incisor(jaw: np.ndarray) -> np.ndarray:
    """From the floor of the mouth up the gum, over the tooth and down its face."""
    back, front, gum = jaw[:, 13], jaw[:, 14], jaw[:, 15]
    edge = [back + (-0.2, -0.7), (back + front) / 2, front + (-0.2, -0.8)]
    controls = [jaw[:, 6], jaw[:, 7], jaw[:, 10] + (0.6, -0.6), (jaw[:, 10] + back) / 2 + (0.7, -0.5), *edge]
    return _spline([*controls, gum + (-0.3, 1.5), gum + (-1.0, -5.5)], (7, 10, 6, 7, 3, 3, 7, 6))


def _larynx(back: np.ndarray, front: np.ndarray, leaf: np.ndarray, tongue: np.ndarray) -> dict[str, np.ndarray]:
    rear, top, low = back[:, 0], back[:, 1], back[:, 2, 1]
    fore, base = front[:, 0] + (4.0, 0.0), leaf[:, 0] + (1.8, 0.0)
    middle = (rear + fore) / 2
    # The tongue's root leans the epiglottis back, as far as the wall lets it.
    height = base[:, 1] + 13
    near = np.abs(tongue[:, :14, 1] - height[:, None])
    root = np.min(tongue[:, :14, 0] + 0.12 * near**2, axis=1)
    tip = _xy(np.maximum(np.minimum(base[:, 0] - 2, root - 3.5), wall_x(height) + 3.2), height)
    lean = (tip - base) / np.linalg.norm(tip - base, axis=1, keepdims=True)
    side, half = _xy(lean[:, 1], -lean[:, 0]), (base + tip) / 2
    epiglottis = [fore + (-1.4, 3.0), 0.55 * base + 0.45 * fore + (-2.0, 0.0), base - 1.8 * side, half - 1.7 * side]
    epiglottis += [tip - 1.1 * side, tip + 1.1 * lean, tip + 1.1 * side, half + 1.3 * side, base + 1.9 * side]
    arytenoid = [rear + (-0.9, -3.0), (rear + top) / 2 + (-1.4, -1.0), top + (-2.2, -4.0), top + (-5.5, -1.2)]
    arytenoid += [(top + _on_wall(low)) / 2 + (-3.2, -5.5), _on_wall(low - 16, 1.4)]
    plate = ((2.4, -5.0), (0.9, -2.0), (1.4, 4.0), (3.2, 9.5), (4.8, 8.5), (4.9, 2.0), (3.9, -3.8), (2.4, -5.0))
    wall = [_on_wall(low - 17), _on_wall(low), _on_wall(np.full_like(low, -5.0)), _on_wall(np.full_like(low, 12.0))]
    folds_top = _spline([rear, middle + (0, 1.1), fore], (12, 12))
    folds_underside = _spline([fore, middle + (0, -2.4), rear], (12, 13))
    return {
        "epiglottis": _spline([*epiglottis, base + 1.9 * side + (1.8, -1.6)], (7, 7, 6, 6, 3, 3, 7, 7, 3)),
        "arytenoid": _spline(arytenoid, (11, 9, 8, 9, 12)),
        "thyroid-cartilage": _spline([fore + offset for offset in plate], (6, 8, 8, 5, 9, 8, 5)),
        "vocal-folds": np.concatenate([folds_top, folds_underside[:, 1:]], axis=1),
        "pharynx": _spline([*wall, _on_wall(np.full_like(low, 22.0)), *_NASOPHARYNX], (6, 17, 10, 6, 4, 3, 3)),
    }


def _tongue(surface: np.ndarray, drawn: dict[str, np.ndarray]) -> np.ndarray:
    """From the vallecula over the tip to the floor of the mouth, clear of everything else."""
    leaf, floor = drawn["epiglottis"], drawn["lower-incisor"]
    tip, heading = surface[:, -1], surface[:, -1] - surface[:, -4]
    heading /= np.linalg.norm(heading, axis=1, keepdims=True)
    below = _xy(heading[:, 1], -heading[:, 0])
    # The tongue is rooted behind the gum, or further back when its tip is drawn back.
    behind = np.clip(floor[:, 4, 0] + 9 - tip[:, 0], 0, None)
    root = floor[:, 4] + _xy(-0.5 - behind, 1.0 - 0.15 * np.minimum(behind, 8))
    chin = tip + 5.0 * below - 2.5 * heading
    waist = (chin + root) / 2 + _xy(-2.0 - 0.08 * (tip[:, 1] - root[:, 1]), 0.0)
    under = _spline([surface[:, -2], tip, tip + 2.8 * below - 0.2 * heading, chin, waist, root], (1, 2, 2, 3, 3))
    surface = surface + (leaf[:, -1:] + (1.0, 0.3) - surface[:, :1]) * np.exp(-np.arange(_SURFACE) / 1.5)[:, None]
    line = np.concatenate([surface[:, :-1], under[:, 1:]], axis=1)
    tongue = space_tongues(line, arc_mm(line)[:, [_SURFACE - 1]])
    velum = drawn["soft-palate"][:, LANDMARKS["soft-palate"]["uvula"] + 1 : 0 : -1]
    roof = np.concatenate([velum, drawn["upper-incisor"][:, : LANDMARKS["upper-incisor"]["tip"] + 5]], axis=1)
    teeth = floor[:, LANDMARKS["lower-incisor"]["tip"] + 8 :: -1]
    front = leaf[:, LANDMARKS["epiglottis"]["tip"] - 1 : -3]
    for width in (1.0, 0.7, 0.6, 0.5):
        tongue = _smooth(tongue, width)
        move = np.zeros_like(tongue)
        move[:, 8 : _TIP + 4] += _keep_right_of(tongue[:, 8 : _TIP + 4], roof, 0.0)
        move[:, _TIP - 6 :] += _keep_right_of(tongue[:, _TIP - 6 :], teeth, 0.3)
        move[:, 1:9] += _keep_right_of(tongue[:, 1:9], front[:, ::-1], 1.0)
        move[..., 0] += np.clip(wall_x(tongue[..., 1]) + 1.8 - tongue[..., 0], 0, None)
        tongue = tongue + move
    return space_tongues(tongue, arc_mm(tongue)[:, [_TIP]])


def draw(outlines: np.ndarray, lowered: np.ndarray, tuck: np.ndarray) -> np.ndarray:
    """Contours (N, 11, 50, 2) from outlines (N, 119, 2), the velum's opening (N,) and the lower lip's tuck (N,)."""
    back, _, roof, front, leaf, jaw, tongue = np.split(outlines, np.cumsum(POLYLINE_POINTS)[:-1], axis=1)
    drawn = _larynx(back, front, leaf, tongue)
    drawn["upper-incisor"] = np.repeat(_spline(_PALATE, _PALATE_STEPS), len(outlines), axis=0)
    drawn["lower-incisor"] = _lower_incisor(jaw)
    drawn["soft-palate"] = _velum(roof, np.clip(lowered, 0, 1))
    drawn["upper-lip"], drawn["lower-lip"] = _lips(roof[:, 18:], jaw[:, 16:], jaw, tuck)
    drawn["tongue"] = _tongue(tongue[:, :_SURFACE], drawn)
    return np.stack([drawn[name] for name in ARTICULATORS], axis=1).astype(np.float32)
