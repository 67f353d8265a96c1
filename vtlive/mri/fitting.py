"""What the methods' training has in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from vtlive.errors import VtliveError
from vtlive.mri.sentences import Sentence


def choose_device(name: str | None = None) -> torch.device:
    """The device of that name, or else a GPU if there is one."""
    name = name or ("cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise VtliveError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None


@dataclass(frozen=True)
class Effort:
    """How a training run is carried out, whichever network it trains."""

    seed: int = 0
    device: torch.device = field(default_factory=choose_device)


def mean_contours(sentences: Sequence[Sentence]) -> np.ndarray:
    """Each articulator's mean over the frames that have it, (articulators, 50, 2)."""
    counts = np.sum([(~np.isnan(sentence.contours[:, :, :1, :1])).sum(0) for sentence in sentences], 0)
    if not counts.all():
        raise VtliveError("an articulator is tracked only in sentences that are held out; the corpus is too small")
    return (np.sum([np.nansum(sentence.contours, 0) for sentence in sentences], 0, float) / counts).astype(np.float32)


def point_error(contours: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's loss as a sum and a count: each point's distance from its target, (..., points, 2), unless NaN."""
    known = ~targets[..., 0, 0].isnan()
    squares = (contours - targets.nan_to_num()).square()
    distances = (squares[..., 0] + squares[..., 1] + 1e-8).sqrt().mean(-1)
    return (distances * known).sum(), known.sum().clamp(min=1)
