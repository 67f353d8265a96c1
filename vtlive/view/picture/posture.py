"""One frame by name, and how its anatomy lies against the one that the head was drawn for."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from vtlive.engine.frames import Frames
from vtlive.tract import ARTICULATORS, CHANNELS, LANDMARKS
from vtlive.tract.polyline import lengths

Box = tuple[float, float, float, float]  # left, bottom, right and top, in millimetres
# Points that speech does not move, where the artwork expects them.
_FIXED: dict[tuple[str, str | int], tuple[float, float]] = {
    ("upper-incisor", "palate-back"): (-50.4, 18.4),
    ("upper-incisor", 10): (-28.4, 23.8),
    ("upper-incisor", "ridge"): (-12.4, 13.2),
    ("upper-incisor", "tip"): (0.0, 0.0),
    ("upper-incisor", 49): (-0.2, 11.0),
    ("upper-lip", 49): (11.0, 24.0),
    ("soft-palate", 49): (-50.4, 25.5),
    ("pharynx", 23): (-81.7, -5.0),
    ("pharynx", 40): (-77.7, 23.8),
    ("pharynx", 49): (-68.0, 40.5),
}
_WORST_FIT_MM = 5.0
# Ends of contours that the artwork joins, and how far apart they may be.
_JOINED = (
    (("tongue", "root"), ("epiglottis", 49)),
    (("soft-palate", 0), ("upper-incisor", "palate-back")),
    (("upper-lip", "gum"), ("upper-incisor", 49)),
    (("lower-lip", "gum"), ("lower-incisor", 49)),
    (("arytenoid", 0), ("vocal-folds", "back")),
)
_WIDEST_JOINT_MM = 12.0


@dataclass(frozen=True)
class Posture:
    contours: dict[str, np.ndarray]  # each (50, 2), millimetres; those with missing points are left out
    values: dict[str, float]  # tract variables and signals; NaN for those that the frames lack
    phone: str

    @staticmethod
    def last_of(frames: Frames) -> "Posture":
        contours = frames.contours[-1].astype(float)
        whole = (np.abs(contours) < 1e4).all((1, 2))
        return Posture(
            {name: line for name, line, keep in zip(frames.articulators, contours, whole, strict=True) if keep},
            {name: float(frames.track(name)[-1]) for name in CHANNELS},
            frames.phones[-1],
        )

    def __getitem__(self, articulator: str) -> np.ndarray:
        return self.contours[articulator]

    def at(self, articulator: str, point: str | int) -> np.ndarray:
        """A landmark of the shipped anatomy (2,), or by its number a point that only the artwork hangs on."""
        return self.contours[articulator][LANDMARKS[articulator][point] if isinstance(point, str) else point]


@dataclass(frozen=True)
class HeadFit:
    """The affine map from the artwork's millimetres to a speaker's."""

    matrix: np.ndarray  # (2, 2), applied on the right
    shift: np.ndarray  # (2,)

    @property
    def size(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.matrix))))

    def box(self, drawn: Box) -> Box:
        """A box of the artwork, around this speaker. It keeps its shape, so that layouts hold."""
        centre = np.add(drawn[:2], drawn[2:]) / 2
        half = (drawn[2:] - centre) * np.abs(self.matrix.diagonal()).max()
        centre = self.to_speaker(centre)
        return centre[0] - half[0], centre[1] - half[1], centre[0] + half[0], centre[1] + half[1]

    def to_speaker(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points) @ self.matrix + self.shift

    def to_artwork(self, pose: Posture) -> Posture:
        back = np.linalg.inv(self.matrix)
        return replace(pose, contours={name: (line - self.shift) @ back for name, line in pose.contours.items()})


def fit_head(pose: Posture) -> HeadFit | None:
    """None unless the pose has all the shipped contours, at most smoothly warped."""
    if not pose.contours.keys() >= set(ARTICULATORS):
        return None
    drawn = np.c_[list(_FIXED.values()), np.ones(len(_FIXED))]
    found = np.array([pose.at(*point) for point in _FIXED])
    solution = np.linalg.lstsq(drawn, found, rcond=None)[0]
    scales = np.linalg.svd(solution[:2], compute_uv=False)
    joints = np.array([pose.at(*one) - pose.at(*other) for one, other in _JOINED])
    if (
        scales[1] <= 0.5 * scales[0]
        or lengths(drawn @ solution - found).max() > _WORST_FIT_MM * scales[0]
        or lengths(joints).max() > _WIDEST_JOINT_MM * scales[0]
    ):
        return None
    return HeadFit(solution[:2], solution[2])
