"""The parts of the head that speech does not move, drawn in millimetres around the shipped contours."""

import numpy as np

from vtlive.view.picture.curves import band, chain, left_of, oval, pinned, spline
from vtlive.view.picture.display_list import FINE_MM, Shape

BOTTOM_Y = -134.0  # below every view
LEAN = 0.14  # of the neck, in radians: the slope of the pharynx's wall

NASAL_FLOOR = spline((11, 24), (12.3, 26.1), (14.6, 27.5), (13.6, 29.8), (6, 31.6), (-8, 31.6), (-25, 31), (-40, 29))
NOSE_PATH = np.array([(-61, 35), (-48, 33.4), (-30, 33.6), (-8, 34.2), (7, 35), (16, 32.8), (20.5, 25), (24, 17.5)])
PALATE_BONE = spline(
    *((-50.5, 22.6), (-44, 22.2), (-36, 24.4), (-26, 26), (-18, 23.8), (-13, 18), (-9, 13.4), (-2.4, 14.6)),
    *((-1.6, 21), (0.2, 25.6), (2.6, 28.4), (-3, 29.4), (-14, 29.4), (-26, 29), (-40, 26.8)),
    closed=True,
    steps=4,
)

_NASAL_ROOF = spline(
    *((-68, 40.5), (-61, 42.6), (-54.5, 45.5), (-47, 52.5), (-34, 56.5), (-18, 57), (-5, 54), (5, 47.5)),
    *((13.5, 40.8), (19.4, 36.2), (21.2, 32.2)),
)
_NOSTRIL = spline((23.2, 30.3), (18.6, 29.4), (13.5, 27.0))
# From the nostril over the face and skull, and down the back of the neck.
_PROFILE = spline(
    *((21.2, 32.2), (22.8, 30.3), (26.4, 31.8), (28.6, 36.2), (27.2, 41.6), (21.4, 49.6), (14.4, 59.5), (10, 68.5)),
    *((9.4, 76), (11.2, 85), (10.4, 99), (4, 119), (-14, 139), (-48, 152), (-92, 154), (-134, 141)),
    *((-165, 112), (-177, 76), (-172, 42), (-158, 15), (-150, -8), (-149, -36), (-155, -70), (-168, -104)),
    (-186, BOTTOM_Y),
)
_HAIR = spline(
    *((8, 113), (-4, 113), (-22, 110), (-38, 102), (-50, 91), (-62, 84), (-72, 74), (-78, 62), (-85, 60), (-92, 66)),
    *((-108, 64), (-118, 46), (-125, 27), (-135, 9), (-147, -2), (-156, -1), (-167, 14), (-180, 41), (-185, 77)),
    *((-172, 117), (-139, 149), (-94, 163), (-47, 162), (-10, 149), (10, 133), (14, 120)),
    closed=True,
)
_STRANDS = (
    ((0, 123), (-40, 117), (-85, 106), (-128, 76), (-150, 18)),
    ((-10, 138), (-60, 135), (-110, 119), (-148, 84), (-164, 34)),
    ((-48, 152), (-100, 148), (-145, 123), (-172, 76)),
    ((-52, 100), (-90, 92), (-122, 66), (-137, 24)),
)
_EAR = spline(
    *((-89, 67), (-94, 77), (-104, 80), (-113, 74), (-115.5, 61), (-111, 48), (-104, 39.5), (-99, 33.5), (-93, 33.5)),
    (-90, 40),
)
_EAR_FOLDS = (
    ((-93.5, 62), (-95.5, 71), (-103.5, 75.5), (-110, 70.5), (-111.5, 60), (-106, 47)),
    ((-101, 67), (-105, 61), (-103.5, 52), (-98, 45.5), (-94.5, 47)),
    ((-92.5, 59), (-95.5, 54.5), (-93, 49.5)),
)
_LID = spline((-20, 68.8), (-14.5, 72.8), (-8, 73.9), (-3.2, 72.2))
_EYE = chain(_LID, spline((-3.2, 72.2), (-2.7, 69), (-3.9, 66)), spline((-3.9, 66), (-11, 66.6), (-20, 68.8)))
_TURBINATES = (
    ((-50, 37), (-39, 41), (-21, 42.8), (-5, 43), (2, 40.6), (-3, 37.2), (-20, 35.8), (-38, 35.4)),
    ((-48, 43.6), (-37, 48), (-21, 50.6), (-10, 50.6), (-7, 47.8), (-14, 45.2), (-33, 43.8)),
    ((-44, 50.2), (-35, 53.6), (-24, 55), (-20.5, 53.6), (-27, 52), (-36, 50.6)),
)
# The second vertebra, with its peg: depth behind the pharynx's wall, and height.
_AXIS = ((7, -13), (7.6, -2), (10.6, 8), (11.6, 18), (15.2, 22), (18.8, 17), (20.4, 4), (23.2, -10), (16, -11.6))

_FACE = (
    Shape(_HAIR, "hair"),
    *(Shape(band(spline(*strand), 1.8, 1.0), "strand") for strand in _STRANDS),
    Shape(chain(_EAR, (-86, 50), (-87, 60)), "skin"),
    Shape(_EAR, edge="seam", width=0.6),
    *(Shape(band(spline(*fold), 1.3, 0.8), "shade") for fold in _EAR_FOLDS),
    Shape(_EYE, "tooth", "seam", FINE_MM),
    Shape(oval((-5.9, 69.8), 5.6, 7.4), "hair"),
    Shape(oval((-4.9, 69.8), 2.8, 4.0), "mark"),
    Shape(oval((-6.0, 71.1), 1.3, 1.3), "tooth"),
    Shape(band(chain(_LID, (-1.2, 72.6)), 1.2, 0.5), "hair"),
    Shape(band(spline((-26, 78.5), (-16, 82.4), (-5, 83), (3.5, 81.4)), 2.3, 0.55), "hair"),
)


def wall_at(wall: np.ndarray, y: np.ndarray | float, ahead_mm: np.ndarray | float = 0.0) -> np.ndarray:
    """Points at given heights on the back wall of the throat, or ahead of it."""
    return np.stack(np.broadcast_arrays(np.interp(y, wall[:, 1], wall[:, 0]) + ahead_mm, y), axis=-1)


def backdrop(wall: np.ndarray) -> list[Shape]:
    """The skull, face, spine and nasal cavity, around the throat's back wall (N, 2), from BOTTOM_Y up."""
    inside = chain(wall[:-1], pinned(_NASAL_ROOF, wall[-1]))
    edge = chain(inside, _PROFILE[1:])
    thickness_mm = np.interp(inside[:, 0], (0, 18), (2.6, 0))
    heights = np.linspace(BOTTOM_Y, 22, 8)
    air = chain(wall_at(wall, heights, 8), (-40, 24), (-25, 28), (8, 27), _NOSTRIL[::-1], (24, 36), (0, 58), (-30, 62))
    depths, levels = np.transpose(_AXIS)
    spine = [spline(wall_at(wall, levels, -depths), closed=True), oval(wall_at(wall, 15, -7.4), 4.6, 9, LEAN)]
    for number, y in enumerate(np.arange(-22.5, BOTTOM_Y, -17.5)):
        spine.append(oval(wall_at(wall, y, -15.2 - 0.3 * number), 16.5, 13.4, LEAN, 0.55))
    return [
        Shape(chain(air, (-84, 48), wall_at(wall, heights[::-1], -4)), "air", name="nasal-cavity"),
        Shape(_NOSTRIL, edge="fold", width=0.4),
        *(Shape(spline(*points, closed=True), "turbinate", "fold", 0.3, name="nasal-cavity") for points in _TURBINATES),
        Shape(edge, "skin", name="face"),
        Shape(chain(inside, (inside + left_of(inside) * thickness_mm[:, None])[::-1]), "lining", name="pharynx"),
        *(Shape(bone, "spine", "seam", FINE_MM, name="spine") for bone in spine),
        Shape(edge, edge="outline"),
        *_FACE,
    ]
