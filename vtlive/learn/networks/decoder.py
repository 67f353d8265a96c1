"""A state to contours and tract variables: the decoder of every model folder.

Regression averages closures away and lets tissues overlap. So a state says how far each constriction is closed,
and geometry finishes the contact and forbids overlap, for all pairs in one pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import hardtanh

from vtlive.learn.networks.contact import MOVERS, TOUCH_MM, WALL, Pair, nearest, with_normals
from vtlive.tract import CHANNELS, POINTS, SIGNALS, TRACT_VARIABLES

_PRESS_MM = 0.7  # a closure overshoots by this much, which flattens it into a patch
_LONGEST_PULL_MM = 9.0
_LOCATION_BLUR_MM = 0.5
_FAR_MM = 1000.0
_MEASURED = ("LP",)  # on the contours, though VocalTractLab has a parameter of the same name
_LIPS = ("upper-lip", "lower-lip")


class Decoded(NamedTuple):
    contours: Tensor  # (N, articulators, 50, 2)
    values: Tensor  # (N, values): the tract variables, then the signals
    distances: Tensor  # (N, pairs, 16): of each pair's points from its wall, before contact is finished


def _tensor(values: object) -> Tensor:
    return torch.tensor(np.array(values), dtype=torch.float32)


class Decoder(nn.Module):
    """`coder` maps states (N, S) to codes (N, K), and `shapes`, linear, maps those to the flattened contours.

    Every point that contact looks at is linear in the code too, so it costs one small matrix product.
    A state value named after a channel, such as GLO or voicing, is passed on as that.
    """

    def __init__(
        self,
        coder: nn.Module,
        shapes: nn.Linear,
        pairs: Sequence[Pair],
        articulators: Sequence[str],
        state_names: Sequence[str],
    ) -> None:
        super().__init__()
        self.coder, self.pairs = coder, tuple(pairs)
        self.articulators, self.state_names = tuple(articulators), tuple(state_names)
        # The last row is the bias.
        basis = torch.cat([shapes.weight.T, shapes.bias[None]]).detach().view(-1, len(articulators), POINTS, 2)
        lines = dict(zip(articulators, basis.transpose(-1, -2).unbind(1), strict=True))
        self.variable_names, self.signal_names = TRACT_VARIABLES, SIGNALS
        self._shapes = _linear(basis)
        self._lips = [name for name in _LIPS if name in lines]
        self._reach = _linear(torch.stack([lines[name][:, 0] for name in self._lips or articulators[:1]], 1))
        self._select, self._unknown = self._values()
        if pairs:  # a lab's corpus may have no two articulators that meet
            self._prepare_contact(lines)
        for name, value in list(vars(self).items()):
            if isinstance(value, Tensor):  # as buffers they move with the module to a GPU
                delattr(self, name)
                self.register_buffer(name, value, persistent=False)
        self.requires_grad_(False)

    def _prepare_contact(self, lines: dict[str, Tensor]) -> None:
        pairs, articulators, state_names = self.pairs, self.articulators, self.state_names
        self._points = _linear(torch.stack([lines[pair.mover][..., list(pair.points)] for pair in pairs], 1))
        self._walls = _linear(torch.stack([_wall(pair, lines) for pair in pairs], 1))
        self._gates = _tensor([[pair.gate == name for pair in pairs] for name in state_names])
        self._pull = _tensor([pair.pull for pair in pairs])
        self._unpulled = _FAR_MM * (self._pull < 1) * (self._pull.amax(1, keepdim=True) == 1)
        self._unmeasured = _FAR_MM * _tensor([[at not in pair.measured for at in range(MOVERS)] for pair in pairs])
        self._clearance = _tensor([pair.clearance_mm for pair in pairs])
        self._spread = _tensor(np.concatenate([self._spread_of(pair) for pair in pairs]))
        self._moved = [name for name in articulators if any(pair.mover == name for pair in pairs)]

    def forward(self, states: Tensor) -> Decoded:
        code, count = self.coder(states), len(self.pairs)
        reach = self._reach(code).view(-1, len(self._lips) or 1, POINTS).amax(-1)
        if not count:
            values = torch.addmm(self._unknown, torch.cat([reach, states], 1), self._select)
            return Decoded(self._shapes(code).view(-1, len(self.articulators), POINTS, 2), values, states[:, :0, None])
        points, walls = self._points(code).view(-1, count, 2, MOVERS), self._walls(code).view(-1, count, 5, WALL)
        distance, normal, location = nearest(points, walls)
        distance = distance.view(-1, count, MOVERS)

        gate = (2 * states @ self._gates).unsqueeze(-1)
        closing = hardtanh(gate, 0, 1) * hardtanh(
            (distance + self._unpulled).amin(-1, True) + _PRESS_MM, 0, _LONGEST_PULL_MM
        )
        spare = (self._clearance - TOUCH_MM)[:, None]
        floor = self._clearance[:, None] + spare - spare * hardtanh(gate, 1, 2)
        final = torch.maximum(distance - closing * self._pull, floor)
        moves = ((final - distance).unsqueeze(-2) * normal).flatten(1)

        measured = final + self._unmeasured
        where = ((measured * (-1 / _LOCATION_BLUR_MM)).softmax(-1) * location.view(-1, count, MOVERS)).sum(-1)
        values = torch.addmm(self._unknown, torch.cat([measured.amin(-1), where, reach, states], 1), self._select)
        return Decoded(self._move(self._shapes(code), moves), values, distance)

    def _move(self, shapes: Tensor, moves: Tensor) -> Tensor:
        """Add the pairs' movements to the articulators that make them, leaving the others uncomputed."""
        size, numbers = 2 * POINTS, [self.articulators.index(name) for name in self._moved]
        edges = sorted({0, len(self.articulators), *numbers, *(number + 1 for number in numbers)})
        parts = list(shapes.split([size * int(width) for width in np.diff(edges)], 1))
        for name, number in zip(self._moved, numbers, strict=True):
            own = [at for at, pair in enumerate(self.pairs) if pair.mover == name]
            rows = slice(2 * MOVERS * own[0], 2 * MOVERS * (own[-1] + 1))
            spread = self._spread[rows, size * number : size * (number + 1)].contiguous()
            parts[edges.index(number)] = torch.addmm(parts[edges.index(number)], moves[:, rows], spread)
        return torch.cat(parts, 1).view(-1, len(self.articulators), POINTS, 2)

    def _spread_of(self, pair: Pair) -> np.ndarray:
        """How the movement of a pair's points moves every coordinate, (2 × 16, articulators × 100)."""
        before, after = pair.follow
        knots = [pair.points[0] - before - 1, *pair.points, pair.points[-1] + after + 1]
        spread = np.zeros((2, MOVERS, len(self.articulators), POINTS, 2))
        for at in range(MOVERS):
            for axis in (0, 1):
                shares = np.interp(np.arange(POINTS), knots, np.eye(MOVERS + 2)[at + 1])
                spread[axis, at, self.articulators.index(pair.mover), :, axis] = shares
        return spread.reshape(2 * MOVERS, -1)

    def _values(self) -> tuple[Tensor, Tensor]:
        """The matrix that picks the published values from all that is measured, and NaN for those that are not."""
        gaps = [pair.gap for pair in self.pairs]
        reach = ["LP"] * len(self._lips) or [""]
        passed = [name if name in CHANNELS and name not in _MEASURED else None for name in self.state_names]
        sources = [*gaps, *(pair.location for pair in self.pairs), *reach, *passed]
        names = (*self.variable_names, *self.signal_names)
        select = _tensor([[source == name for name in names] for source in sources])
        offsets = [-TOUCH_MM if name in gaps else 0.0 if name in sources else np.nan for name in names]
        return select / select.sum(0).clamp(min=1), _tensor(offsets)


def _linear(basis: Tensor) -> nn.Linear:
    rows = basis.flatten(1)
    layer = nn.Linear(len(rows) - 1, rows.shape[1])
    layer.weight.data, layer.bias.data = rows[:-1].T.contiguous(), rows[-1].clone()
    return layer


def _wall(pair: Pair, lines: dict[str, Tensor]) -> Tensor:
    """A pair's wall in terms of the code, (K + 1, 5, 32): its places, normals, and distance from the incisor's tip."""
    places = []
    for name, point in pair.wall:
        before = min(int(point), POINTS - 2)
        places.append(torch.lerp(lines[name][..., before], lines[name][..., before + 1], point - before))
    wall = torch.stack(places, -1)
    arc = torch.zeros_like(wall[:, :1])
    if pair.location:
        mean, incisor = wall[-1], lines["upper-incisor"][-1]
        travelled = torch.cat([torch.zeros(1), mean.diff(dim=1).norm(dim=0).cumsum(0)])
        palate = torch.cat([torch.zeros(1), incisor.diff(dim=1).norm(dim=0).cumsum(0)])
        at, point = next((at, point) for at, (name, point) in enumerate(pair.wall) if name == "upper-incisor")
        behind_tip = palate[incisor.norm(dim=0).argmin()] - float(np.interp(point, np.arange(POINTS), palate))
        arc[-1, 0] = behind_tip + travelled[at] - travelled
    return torch.cat([with_normals(wall), arc], -2)
