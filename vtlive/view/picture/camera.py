"""From millimetres to pixels."""

from dataclasses import dataclass

import numpy as np

from vtlive.view.picture.display_list import Matrix, Rect
from vtlive.view.picture.posture import Box, HeadFit


@dataclass(frozen=True)
class Camera:
    scale: np.ndarray  # (2,) pixels a millimetre; y is negative, and so is x in a mirror
    origin_px: np.ndarray  # (2,)

    @staticmethod
    def showing(box: Box, area: Rect, mirror: bool, spare_behind: float = 0.5, spare_above: float = 0.5) -> "Camera":
        """The whole box, as large as it fits, with shares of the spare room behind the head and above it."""
        left, bottom, right, top = box
        scale = min(area.width / (right - left), area.height / (top - bottom))
        behind = spare_behind * (area.width - scale * (right - left)) - scale * left
        above = spare_above * (area.height - scale * (top - bottom)) + scale * top
        x = area.right - behind if mirror else area.left + behind
        return Camera(np.array([-scale if mirror else scale, -scale]), np.array([x, area.top + above]))

    @property
    def px_a_mm(self) -> float:
        return -float(self.scale[1])

    def matrix(self, fit: HeadFit | None = None) -> Matrix:
        """To the page from a speaker's millimetres, or from the artwork's if a fit is given."""
        axes, origin = (fit.matrix, fit.shift) if fit else (np.eye(2), np.zeros(2))
        return (*(axes * self.scale).ravel().tolist(), *self.to_px(origin).tolist())

    def to_px(self, points_mm: np.ndarray) -> np.ndarray:
        return points_mm * self.scale + self.origin_px

    def to_mm(self, points_px: np.ndarray) -> np.ndarray:
        return (points_px - self.origin_px) / self.scale
