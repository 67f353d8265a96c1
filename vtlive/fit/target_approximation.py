"""Sequential target approximation: each articulator approaches one target after another, and carries its state over.

An articulator is a critically damped system of the fourth order. It is linear, so its path is the sum of its responses
to the steps between targets: the same as handing position and derivatives across each boundary, and differentiable.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vtlive import FRAME_S
from vtlive.learn.networks.geometry import GATES, STATE_HIGH, STATE_LOW, STATE_NAMES, STATE_SCALE
from vtlive.learn.teacher.blend import GROUPS as _TRACT_GROUPS
from vtlive.learn.vtl import PARAMETERS

NAMES = (*PARAMETERS, *GATES, "lateral")  # a target is the start of a shipped model's state
assert STATE_NAMES[: len(NAMES)] == NAMES
LOW, HIGH, SCALE = (torch.tensor(values[: len(NAMES)]) for values in (STATE_LOW, STATE_HIGH, STATE_SCALE))
GROUPS = {name: own.split() for name, (_, own) in _TRACT_GROUPS.items()} | {"contact": [*GATES, "lateral"]}
_GROUP = torch.tensor([next(n for n, own in enumerate(GROUPS.values()) if name in own) for name in NAMES])
ORDER = 4
HALFWAY = 3.672  # time constants after its onset, a movement is half done
TIME_CONSTANTS_S = (0.005, 0.03)  # the quickest and the slowest that an articulator may be
_NEAR = np.arange(-8, 4)  # the boundaries around a frame whose movements can be under way


def time_constants_s(tract_s: float) -> Tensor:
    """One for each group, (groups,). Contact is made and broken quickly, whatever the tissue behind it does."""
    return torch.tensor([0.003 if name == "contact" else tract_s for name in GROUPS])


@dataclass(frozen=True)
class Targets:
    labels: list[str]  # (K,) IPA; empty for a pause, and for a segment found from sound
    ends_s: np.ndarray  # (K,): the segments as they are heard, end to end from time 0
    values: Tensor  # (K, NAMES), in the order of NAMES
    time_constants_s: Tensor  # (groups,)
    shifts_s: Tensor  # (K - 1, groups): how long after each boundary each group's movement is half done
    warp: float = 1.0  # the speaker's resonances over the synthesizer's: above 1 for a shorter tract

    @property
    def onsets_s(self) -> Tensor:
        """When each group sets off toward each target but the first, where it starts, (K - 1, groups)."""
        return torch.tensor(self.ends_s[:-1, None]).float() + self.shifts_s - HALFWAY * self.time_constants_s

    def segment_of(self, frames: int) -> np.ndarray:
        """The segment in which each frame lies, (frames,)."""
        return np.searchsorted(self.ends_s[:-1], np.arange(frames) * FRAME_S, side="right")

    def path(self, frames: int) -> Tensor:
        """The values at each frame, (frames, NAMES). They may overshoot their ranges, as a target may."""
        if len(self.values) == 1:
            return self.values.expand(frames, -1)
        near = self.segment_of(frames)[:, None] + _NEAR
        real = torch.tensor((near >= 0) & (near < len(self.values) - 1))
        near = torch.tensor(near.clip(0, len(self.values) - 2))
        time_s = torch.arange(frames)[:, None, None] * FRAME_S
        x = ((time_s - self.onsets_s[near]) / self.time_constants_s).clamp(0, 40)
        done = (1 - torch.exp(-x) * (1 + x * (1 + x * (1 / 2 + x / 6)))) * real[..., None]
        return self.values[near[:, 0]] + (done[..., _GROUP] * self.values.diff(dim=0)[near]).sum(1)
