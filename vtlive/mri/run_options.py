"""The seed and the device of a training run."""

from dataclasses import dataclass, field

import torch

from vtlive.errors import VtliveError


def choose_device(name: str | None = None) -> torch.device:
    """The device of that name, or else a GPU if there is one."""
    name = name or ("cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise VtliveError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None


@dataclass(frozen=True)
class RunOptions:
    seed: int = 0
    device: torch.device = field(default_factory=choose_device)
