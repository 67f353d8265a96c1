"""Muon (Jordan et al. 2024): Nesterov momentum whose step is made nearly orthogonal, and scaled as AdamW's would be.

torch's own always multiplies in bfloat16, which takes most of a training step on a processor that lacks it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from vtlive.learn.precision import fast_products

_MOMENTUM, _ROUNDS = 0.9, 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315  # of the polynomial that takes every singular value toward 1


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    with fast_products():
        for _ in range(_ROUNDS):
            gram = matrix @ matrix.T
            matrix = matrix.addmm(gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC), matrix, beta=_LINEAR)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in (each for each in group["params"] if each.grad is not None):
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            step = _orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(step, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
