"""Distances between articulators, and the pairs of them that may meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

MOVERS, WALL = 16, 32  # points of the moving articulator and of the wall in a pair
CLEARANCE_MM = 0.9  # kept wherever the state does not ask for a closure
TOUCH_MM = 0.15  # what is left at a closure, so that curved walls do not cut the lines between the points
_BLUR_MM = 1.1  # over which the nearest point of a wall is interpolated between its vertices


@dataclass(frozen=True)
class Pair:
    """Points of one articulator that meet a wall made of others."""

    mover: str
    points: Sequence[int]  # MOVERS of them, rising
    wall: Sequence[tuple[str, float]]  # WALL places (articulator, point), in order, with the mover on their right
    gap: str | None = None  # the tract variable that is this pair's least distance
    location: str | None = None  # the one that says where that lies, along the wall from the upper incisor's tip
    measured: Sequence[int] = range(MOVERS)  # which of the points count toward those
    gate: str | None = None  # the state value that closes it: 0 free, 1/2 a narrow channel, 1 shut
    pull: Sequence[float] = (0.0,) * MOVERS  # how much of a closing movement each point makes; 1 where it may touch
    clearance_mm: float = TOUCH_MM
    follow: tuple[int, int] = (0, 0)  # how many points before the first and after the last share their movement


def along(articulator: str, first: float, last: float, count: int) -> list[tuple[str, float]]:
    return [(articulator, float(point)) for point in np.linspace(first, last, count)]


def with_normals(wall: Tensor) -> Tensor:
    """A wall (..., 2, M) and under it the unscaled normals on its right, (..., 4, M). Linear in the wall."""
    dx, dy = torch.gradient(wall, dim=-1)[0].split(1, -2)
    return torch.cat([wall, dy, -dx], -2)


def nearest(points: Tensor, wall: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From points (..., 2, N) to a wall `with_normals`, whose further rows may hold any other property of it.

    Gives the distance (..., 1, N), negative inside the wall, the unit normal (..., 2, N) and those properties there.
    It is attention rather than a search: smooth for fitting, and two matrix products when served.
    """
    place = wall[..., :2, :]
    closeness = points.transpose(-1, -2) @ place * (2 / _BLUR_MM**2) - (place * place).sum(-2, True) / _BLUR_MM**2
    found = wall @ closeness.softmax(-1).transpose(-1, -2)
    foot, normal, properties = found.split([2, 2, wall.shape[-2] - 4], -2)
    normal = normal / torch.linalg.vector_norm(normal, dim=-2, keepdim=True)
    return ((points - foot) * normal).sum(-2, keepdim=True), normal, properties


def to_line(points: Tensor, line: Tensor) -> Tensor:
    """The distance (T, N) of points (T, N, 2) from a line (T, M, 2), found on the segments at its nearest vertex."""
    with torch.no_grad():
        nearest = torch.baddbmm(line.square().sum(-1)[:, None], points, line.mT, alpha=-2).argmin(-1)
    around = (nearest.clamp(1, line.shape[1] - 2)[..., None] + torch.arange(-1, 2, device=line.device)).flatten(1)
    x, y = (line[..., axis].gather(1, around).unflatten(1, (-1, 3)) - points[..., axis, None] for axis in (0, 1))
    dx, dy, x, y = x.diff(), y.diff(), x[..., :2], y[..., :2]
    along = (-(x * dx + y * dy) / (dx * dx + dy * dy + 1e-6)).clamp(0, 1)
    squares = (x + along * dx).square() + (y + along * dy).square()
    return (torch.minimum(squares[..., 0], squares[..., 1]) + 1e-8).sqrt()
