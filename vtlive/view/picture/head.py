"""The moving part of the head in section, as filled shapes around one pose.

Air is laid down first and every tissue over it, each bounded by the contours themselves, so no pose can open a gap.
"""

from functools import partial

import numpy as np

from vtlive.tract import LANDMARKS
from vtlive.tract.polyline import lengths
from vtlive.view.picture import artwork
from vtlive.view.picture.artwork import BOTTOM_Y, LEAN, wall_at
from vtlive.view.picture.curves import band, chain, corner, oval, pinned, spline
from vtlive.view.picture.display_list import FINE_MM, Shape
from vtlive.view.picture.posture import Posture

_UPPER, _LOWER = LANDMARKS["upper-incisor"], LANDMARKS["lower-incisor"]
# Points of the lower incisor, and where the jaw's artwork expects them.
_JAW_MARKS = [0, 10, _LOWER["gum-line"], _LOWER["tip"], 49]
_JAW_AT_REST = np.array([-26.2 - 26.1j, -16.3 - 19.1j, -11.0 - 12.8j, -3.1 - 5.8j, -3.6 - 18.4j])
_CHIN_FOLD = (5.6, -29.9)
_CHIN = np.array([(7.0, -36.0), (7.0, -43.0), (2.0, -50.2), (-9.0, -53.0)])
_CHIN_FOLLOWS_LIP = np.array([0.7, 0.3, 0.1, 0])[:, None]
_MANDIBLE = spline(
    *((-5.6, -17.5), (-5, -25), (-2.2, -33), (-0.6, -40.5), (-4, -45.6), (-11.5, -46), (-17.4, -40.5)),
    *((-19, -32), (-16.6, -23.5), (-12, -17.2)),
    closed=True,
    steps=4,
)
_LOWER_ROOT = np.array([(-6.8, -23), (-10.4, -29), (-11.8, -21)])
_UPPER_ROOT = np.array([(-3.6, 19), (-7.8, 24.4), (-9, 17)])
_DOME = (-28.4, 23.8)
_FLOOR_OVER_DOME, _BONE_OVER_DOME = (
    np.exp(-(((line[:, :1] - _DOME[0]) / 20) ** 2)) * (0, 1) for line in (artwork.NASAL_FLOOR, artwork.PALATE_BONE)
)
_WALL_Y = np.arange(-48.0, 20, 8)  # the larynx never rises into this stretch of the pharynx
_FIBRES = np.array([3, 7, 11, 15, 19, 23, 27, 31])  # the points of the tongue that its muscle fans out to
_ALONG_FIBRE = np.linspace(0.08, 0.86, 9)[:, None, None]
_FIBRE_WIDTH_MM = 0.6 * np.sin(np.linspace(0, np.pi, 9))[:, None, None]
_RINGS = 5
_RING_SAG = np.array([(0, 2.6), (0, 0.7), (0, -0.4), (0, -0.8), (0, -0.4)])
_ACROSS_RING = np.linspace(0, 1, len(_RING_SAG))[:, None]
_RING_SECTION = oval((1.7, 0), 2.4, 4.4, LEAN)[::2]
_cartilage = partial(Shape, fill="cartilage", edge="gristle", width=FINE_MM)


class Head:
    """The landmarks that the moving artwork hangs on, and its shapes. Lines are (N, 2), in the artwork's space."""

    def __init__(self, pose: Posture) -> None:
        self.pose = pose
        marks = pose["lower-incisor"][_JAW_MARKS] @ (1, 1j)
        turn = np.vdot(_JAW_AT_REST - _JAW_AT_REST.mean(), marks - marks.mean())
        turn /= abs(turn) or 1
        shift = marks.mean() - turn * _JAW_AT_REST.mean()
        self._jaw_turn = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        self._jaw_shift = np.array([shift.real, shift.imag])
        self.hyoid = pose.at("tongue", "root") + (7.0, -3.6)
        # The pharynx's points slide with the larynx. Taken at fixed heights, the wall stands still.
        wall = wall_at(pose["pharynx"][:42], _WALL_Y)
        slope = (wall[3, 0] - wall[1, 0]) / (wall[3, 1] - wall[1, 1])
        foot = wall[1] + (BOTTOM_Y - wall[1, 1]) * np.array([slope, 1])
        self.wall = chain(foot, wall[1:], pose["pharynx"][40:])
        rear, fore = self.folds = pose.at("vocal-folds", "back"), pose.at("vocal-folds", "front")
        self.glottis = (rear + fore) / 2
        self.trachea_back = self._down(pose["arytenoid"][0], rear + (-1.8, -11), rear[0] - 1.5, slope)
        self.trachea_front = self._down(fore, fore + (-1.8, -11), fore[0] - 0.5, slope)

    def on_jaw(self, points: np.ndarray | tuple[float, float]) -> np.ndarray:
        return points @ self._jaw_turn + self._jaw_shift

    def _down(self, start: np.ndarray, below: np.ndarray, x: float, slope: float) -> np.ndarray:
        """A wall that runs from the larynx down the neck."""
        end = np.array([x + slope * (BOTTOM_Y - self.glottis[1]), BOTTOM_Y])
        return spline(start, below, (2 * below + end) / 3, end, steps=4)

    def shapes(self) -> list[Shape]:
        """Back to front, over the backdrop."""
        y = np.linspace(self.glottis[1] - 22, BOTTOM_Y + 8, _RINGS)
        backs, fronts = wall_at(self.trachea_back[::-1], y, -1), wall_at(self.trachea_front[::-1], y)
        arcs = backs[:, None] + (fronts - backs)[:, None] * _ACROSS_RING + _RING_SAG
        bands = np.concatenate([arcs + (0, 2.1), arcs[:, ::-1] - (0, 1.7)], axis=1)
        rings = [Shape(ring, "ring", name="windpipe") for ring in bands]
        sections = [_cartilage(front + _RING_SECTION, name="windpipe") for front in fronts]
        return [self._air(), *rings, *self._larynx(), *self._jaw(), *sections, *self._palate()]

    def _air(self) -> Shape:
        pose = self.pose
        upper, lower = pose["upper-lip"][26], pose["lower-lip"][26]
        mouth = spline(upper, (upper + lower) / 2 - (0.12 * (upper[1] - lower[1]), 0), lower, steps=4)
        # Everywhere else its edge lies under tissue, or on the backdrop's air.
        front = chain((-25, 30), (5, 26), mouth, self.on_jaw((-8, -35)), self.hyoid, pose["thyroid-cartilage"][33])
        back = wall_at(self.wall, np.array([BOTTOM_Y, -40, 0, 28]), 4)
        return Shape(chain(front, self.trachea_front[-1] + (2, 0), back), "air", name="airway")

    def _larynx(self) -> list[Shape]:
        """Its far wall with the two folds, then the back wall, which parts the windpipe from the gullet."""
        top, leaf, folds = (self.pose[name] for name in ("arytenoid", "epiglottis", "vocal-folds"))
        rim = spline(top[26], (top[24] + leaf[15]) / 2 + (0.5, -2.5), leaf[22] + (0.8, 0), steps=4)
        low_back, low_front = self.trachea_back[4] - (1, 0), self.trachea_front[4] + (1, -3)
        hem = low_back + (low_front - low_back) * _ACROSS_RING + _RING_SAG
        side = chain(rim, leaf[12:0:-4] + (1, 0), self.folds[1] + (1, 0), hem[::-1], top[:24:4] - (1, 0))
        rear, fore = self.folds[0] + (1.5, 3.6), self.pose.at("epiglottis", "stalk") + (-0.6, 0.4)
        middle = (rear + fore) / 2
        ventricle = spline(rear, middle + (0, 1.7), fore, middle - (0, 0.7), closed=True, steps=4)
        gullet = wall_at(self.wall, np.linspace(top[-1, 1], BOTTOM_Y, 5), 1.5)
        edge = chain(self.trachea_back[:0:-1], top[:-1:2], pinned(gullet, top[-1]))
        x = (top[0, 0] + top[-1, 0]) / 2
        cricoid = oval((x - 1.0, top[0, 1] - 7), 6.0, 18, LEAN, 0.15)
        corners = top[3] - (1.8, 0), top[13] - (2.0, 0), top[27] - (0.6, 3.8), (x - 2, top[4, 1])
        return [
            Shape(side, "vestibule", name="larynx"),
            Shape(rim, edge="fold", width=FINE_MM),
            Shape(ventricle, "fold", name="larynx"),
            Shape(pinned(folds[::2], top[2], top[2]), "tooth", "outline", FINE_MM, name="vocal-folds"),
            Shape(edge, "lining", name="larynx"),
            _cartilage(cricoid, name="cricoid-cartilage"),
            _cartilage(spline(*corners, closed=True, steps=4), name="arytenoid"),
            Shape(edge, edge="outline"),
        ]

    def _neck(self) -> np.ndarray:
        """From the fold of the chin, under the jaw and down over the Adam's apple."""
        lip, apple = self.pose["lower-lip"], self.pose["thyroid-cartilage"][29]
        chin = self.on_jaw(_CHIN) + (lip[-1] - self.on_jaw(_CHIN_FOLD)) * _CHIN_FOLLOWS_LIP
        x = self.trachea_front[-1, 0] + 15
        throat = np.array([apple[0] + 13, min(0.6 * chin[-1, 1] + 0.4 * self.hyoid[1] - 9, chin[-1, 1] - 5)])
        under = 0.5 * (chin[-1] + throat) + (-1.0, 2.2)
        y = np.linspace(throat[1] - 10, BOTTOM_Y, 7)
        neck = np.interp(y, [BOTTOM_Y, -115, throat[1] - 10], [x + 2, x + 2, apple[0] + 7])
        neck += 1.6 * np.exp(-(((y - apple[1] + 3) / 7) ** 2))
        return spline(lip[-1], chin, under, throat, np.stack([neck, y], axis=1), steps=4)

    def _jaw(self) -> list[Shape]:
        """All that lies in front of the airway and under it, from the windpipe to the lower lip."""
        pose, hyoid = self.pose, self.hyoid
        tongue, gum, lip, leaf = (pose[name] for name in ("tongue", "lower-incisor", "lower-lip", "epiglottis"))
        start = int(lengths(gum[:14] - tongue[-1] - (3, 0)).argmin())
        bowl = corner(tongue[-2], tongue[-1], gum[start], gum[start + 2])
        floor = chain(bowl, gum[start + 2 : 47], corner(gum[47], gum[-1], lip[0], lip[1]))
        throat = chain(self.trachea_front[::-1], leaf)
        edge = chain(throat, tongue[:-1], floor, lip[1:], self._neck()[1:])
        root, foot, front = self.on_jaw(np.array([(-16.5, -35), (-14, -42.5), (-3.2, -24)]))
        belly = (root + hyoid) / 2 + (1, -3.2)
        base = spline(bowl[3], (bowl[3] + root) / 2 + (1, 0), root, belly, hyoid + (0, 1), tongue[0], steps=4)
        strap = spline(foot, (foot + hyoid) / 2 + (0, -2), hyoid - (0, 1), steps=4)
        behind = spline(tongue[0], hyoid - (1.5, 2), leaf[5] + (4, 0), *(self.trachea_front[::4] + (2.6, 0)), steps=3)
        core = band((leaf[[12, 15, 18, 21, 24, 27]] + leaf[[48, 44, 41, 37, 34, 31]]) / 2 + (0.6, 0), 1.3, 0.5)
        under_tongue = chain(floor, lip[1:6], lip[2] + (1.6, 0), front, root, base[4] - (2, 0), bowl[0] - (3, 4))
        crown = gum[_LOWER["gum-line"] : 45]
        tooth = chain(crown, spline(gum[45], self.on_jaw(_LOWER_ROOT), crown[0], steps=4))
        return [
            Shape(edge, "skin", name="chin-and-neck"),
            Shape(chain(throat, behind), "lining", name="epiglottis"),
            Shape(under_tongue, "lining", name="mouth-floor"),
            Shape(band(strap, 4.5, 0.4), "muscle", name="mouth-floor"),
            Shape(chain(tongue[:-1], bowl[:3], base), "tongue", name="tongue"),
            Shape(band(tongue[:43], -2.6, 0.45), "sheen", name="tongue"),
            *self._fibres(root),
            Shape(self.on_jaw(_MANDIBLE), "bone", "seam", FINE_MM, name="jaw"),
            Shape(oval(hyoid, 5.6, 9.5, -0.45), "bone", "seam", FINE_MM, name="hyoid"),
            Shape(core, "cartilage", name="epiglottis"),
            _cartilage(pose["thyroid-cartilage"][::2], name="thyroid-cartilage"),
            _cartilage(oval(self.trachea_front[4] + (2.3, -2), 3.4, 6.0, LEAN), name="cricoid-cartilage"),
            Shape(_red_edge(lip), "lip", name="lower-lip"),
            Shape(tooth, "tooth", "seam", FINE_MM, name="lower-incisor"),
            Shape(edge, edge="outline"),
        ]

    def _fibres(self, root: np.ndarray) -> list[Shape]:
        tongue, t = self.pose["tongue"], _ALONG_FIBRE
        ends, front = tongue[_FIBRES], (_FIBRES[:, None] / _FIBRES[-1]) ** 3
        # The front ones bow backward, clear of the hollow under the tip.
        low, high = (2 * root + ends) / 3 + (-1, -2), (root + 2 * ends) / 3 + (-2, -1)
        low += (np.array([min(tongue[-1, 0] - 9, root[0] - 9), root[1] + 2]) - low) * front**0.3
        high += ((tongue[21] + tongue[46:, :].min(0)) / 2 - high) * 0.7 * front**0.6
        lines = (1 - t) ** 3 * root + 3 * t * (1 - t) * ((1 - t) * low + t * high) + t**3 * ends
        across = (ends - root)[:, ::-1] * (1, -1) / (lengths(ends - root)[:, None] + 1e-9)
        fibres = np.concatenate([lines, (lines + across * _FIBRE_WIDTH_MM)[::-1]]).swapaxes(0, 1)
        return [Shape(fibre, "fibre", name="tongue") for fibre in fibres]

    def _palate(self) -> list[Shape]:
        roof, velum, lip = (self.pose[name] for name in ("upper-incisor", "soft-palate", "upper-lip"))
        # A speaker's dome may be higher or lower than the artwork's, and the bone and the nose's floor go with it.
        rise_mm = roof[10, 1] - _DOME[1]
        floor = pinned(artwork.NASAL_FLOOR + max(rise_mm - 1, 0) * _FLOOR_OVER_DOME, lip[-1])
        hinge = spline(floor[-1], (floor[-1] + velum[45]) / 4 + velum[-1] / 2 + (0, 0.6), velum[44], steps=4)
        soft = chain(floor[21:-1:3], hinge, velum[43:0:-1], (velum[1] + 2 * roof[0] + roof[1]) / 4, roof[1:])
        skin = chain(lip[:45], corner(lip[45], lip[-1], floor[4], floor[10]), floor[11:22])
        behind_lip = spline(lip[2] + (1.4, 0), lip[0] + (1.2, 3), (1.6, 22), (5.4, 28), floor[21], steps=3)
        crown = roof[_UPPER["gum-line"] :]
        tooth = chain(crown, spline(crown[-1], _UPPER_ROOT, crown[0], steps=4))
        return [
            Shape(chain(skin, (-2, 28), (-3, 15)), "skin", name="upper-lip"),
            Shape(chain(soft, lip[0], behind_lip), "lining", name="palate"),
            Shape(artwork.PALATE_BONE + rise_mm * _BONE_OVER_DOME, "bone", "seam", FINE_MM, name="hard-palate"),
            Shape(_red_edge(lip), "lip", name="upper-lip"),
            Shape(tooth, "tooth", "seam", FINE_MM, name="upper-incisor"),
            Shape(chain(skin, soft, lip[0]), edge="outline"),
        ]


def _red_edge(lip: np.ndarray) -> np.ndarray:
    middle = 0.3 * lip[LANDMARKS["upper-lip"]["lowest"]] + 0.35 * (lip[3] + lip[37])
    return chain(lip[:37], spline(lip[36], middle, 0.85 * lip[2] + 0.15 * lip[42], lip[0], steps=4))
