"""What a state sounds like: a differentiable network that learns VocalTractLab's first three formants."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vtlive.learn import vtl
from vtlive.learn.loop import Schedule, train
from vtlive.learn.teacher.babble import inventory
from vtlive.learn.teacher.prior import prior

FORMANTS_FILE = "formants.safetensors"
USUAL_LOG_HZ = torch.tensor([6.2, 7.3, 7.8])


class FormantNetwork(nn.Module):
    """States (N, SHAPE or more) to log F1 to F3 in hertz."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(vtl.SHAPE, 128),
            nn.SiLU(),
            nn.Linear(128, 128),
            nn.SiLU(),
            nn.Linear(128, 128),
            nn.SiLU(),
            nn.Linear(128, 3),
        )
        self.centre = torch.tensor((vtl.LOW + vtl.HIGH) / 2, dtype=torch.float32)
        self.gain = torch.tensor(4 / np.minimum(vtl.HIGH - vtl.LOW, 4), dtype=torch.float32)

    def forward(self, states: Tensor) -> Tensor:
        return 0.3 * self.layers((states[..., : vtl.SHAPE] - self.centre) * self.gain) + USUAL_LOG_HZ


def _resonant_shapes() -> np.ndarray:
    """The priors of the vowels and glides, (N, SHAPE), with each r five times over: its F3 is the hardest to learn."""
    shapes = []
    for segment in (segment for phone in inventory() for segment in phone.segments):
        if segment.manner in ("vowel", "approximant") and not segment.lateral:
            is_r = segment.rhotic or segment.place in ("alveolar", "retroflex")
            shapes += [prior(segment).target[: vtl.SHAPE]] * (5 if is_r else 1)
    return np.array(shapes)


def load_formants(model_folder: Path) -> FormantNetwork:
    network = FormantNetwork()
    network.load_state_dict(load_file(model_folder / FORMANTS_FILE))
    return network.requires_grad_(False)


def measure_formants(folder: Path, seed: int, count: int) -> None:
    parameters = vtl.scattered(_resonant_shapes(), count, np.random.default_rng([2, seed]), widest=0.12)
    vtl.save_measured(folder, vtl.formants_hz, parameters)


def learn_formants(folder: Path, seed: int, measured: Path, steps: int) -> None:
    torch.manual_seed(seed)
    parameters, measured_hz = vtl.load_measured(measured)
    known, network = np.isfinite(measured_hz).all(1), FormantNetwork()
    states, wanted = (torch.tensor(a[known], dtype=torch.float32) for a in (parameters, np.log(measured_hz)))

    def loss(_step: int) -> Tensor:
        chosen = torch.randint(len(states), (256,))
        return (network(states[chosen]) - wanted[chosen]).abs().mean()

    train("formants", network, loss, Schedule(steps, rate=5e-3, weight_decay=0.05, seed=seed), folder / "checkpoint")
    save_file(network.state_dict(), folder / FORMANTS_FILE)
