"""The shipped models' state, and the network that learns VocalTractLab's geometry for it."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vtlive.learn import vtl
from vtlive.learn.loop import Schedule, train
from vtlive.learn.networks.anatomy import draw
from vtlive.learn.networks.contact import CLEARANCE_MM, Pair, along
from vtlive.learn.networks.decoder import Decoder
from vtlive.tract import ARTICULATORS, LANDMARKS, POINTS

GEOMETRY_FILE = "geometry.safetensors"
GATES = ("teeth", "lips", "tip", "body")  # how far each constriction is closed
# Each value's least and greatest. One that is named after a channel is published as that; teacher/prior.py teaches it.
_RANGES: dict[str, tuple[float, float]] = {
    **{name: (low, high) for name, low, high in zip(vtl.PARAMETERS, vtl.LOW, vtl.HIGH, strict=True)},
    **dict.fromkeys((*GATES, "lateral"), (0, 1)),
    # Stored geometry and fits read the values above by their place. Those below go by name, so new ones belong here.
    "voicing": (0, 1),
    "GLO": (0, 8),
    "confidence": (0, 1),
}
STATE_NAMES = tuple(_RANGES)
STATE_LOW, STATE_HIGH = (np.array(ends, np.float32) for ends in zip(*_RANGES.values(), strict=True))
STATE_HIGH[STATE_NAMES.index("JA")] = -1.2  # any higher and the incisors collide
STATE_SCALE = np.minimum(STATE_HIGH - STATE_LOW, 4) / 4  # about how much each value varies in speech
CLOSURES = [STATE_NAMES.index(name) for name in ("lips", "tip", "body")]
_SHAPING = vtl.SHAPE + 1  # the lower lip tucks in as it goes to the teeth
_WIDTH, _CODE = 160, 56

_TIP, _LIP = LANDMARKS["tongue"]["tip"], LANDMARKS["lower-lip"]["highest"]
_PALATE, _RIDGE, _UPPER_TOOTH = (LANDMARKS["upper-incisor"][name] for name in ("palate-back", "ridge", "tip"))
_LOWER_TOOTH, _UVULA = LANDMARKS["lower-incisor"]["tip"], LANDMARKS["soft-palate"]["uvula"]
PAIRS = (
    Pair(
        "tongue",
        range(_TIP - 12, _TIP + 4),
        along("upper-incisor", _PALATE, _RIDGE - 2, 13) + along("upper-incisor", _RIDGE - 0.5, _UPPER_TOOTH + 2, 19),
        gap="TTCD",
        location="TTCL",
        measured=range(3, 16),
        gate="tip",
        pull=(0.12, 0.3, 0.5, 0.7, 0.88, 1, 1, 1, 1, 1, 1, 1, 1, 0.98, 0.95, 0.85),
        clearance_mm=CLEARANCE_MM,
        follow=(0, 3),
    ),
    Pair(
        "tongue",
        range(_TIP - 28, _TIP - 12),
        along("soft-palate", _UVULA + 2, 1, 17) + along("upper-incisor", _PALATE, _RIDGE - 1, 15),
        gap="TBCD",
        location="TBCL",
        gate="body",
        pull=(0.6, 0.85, *[1] * 11, 0.9, 0.7, 0.45),
        clearance_mm=CLEARANCE_MM,
        follow=(3, 1),
    ),
    Pair(
        "tongue",
        range(_TIP - 6, POINTS),
        along("lower-incisor", _LOWER_TOOTH + 6, _LOWER_TOOTH - 9, 16)
        + along("lower-incisor", _LOWER_TOOTH - 10.5, 0, 16),
    ),
    Pair(
        "lower-lip",
        [_LIP + step for step in (-9, -7, *range(-5, 6), 7, 9, 11)],
        along("upper-lip", LANDMARKS["upper-lip"]["gum"] + 4, LANDMARKS["upper-lip"]["foremost"] + 3, 32),
        gap="LA",
        gate="lips",
        pull=(0, 0, 0.1, 0.25, 0.45, 0.7, 0.9, 1, 1, 1, 1, 0.95, 0.9, 0.75, 0.55, 0.35),
        clearance_mm=CLEARANCE_MM,
        follow=(0, 4),
    ),
    Pair(
        "lower-lip",
        range(_LIP - 11, _LIP + 5),
        along("upper-incisor", _RIDGE + 3, _UPPER_TOOTH + 7, 32),
        gate="teeth",
        pull=(0.1, 0.3, 0.6, 0.85, *[1] * 8, 0.9, 0.75, 0.6, 0.45),
        follow=(2, 3),
    ),
    Pair("soft-palate", range(_UVULA + 2, _UVULA + 18), along("pharynx", 22, 45, 32), gap="VEL"),
)


def column(name: str) -> int:
    return STATE_NAMES.index(name)


def state_ranges() -> tuple[Tensor, Tensor, Tensor]:
    """Each value's scale, least and greatest, as an encoder takes them."""
    return torch.tensor(STATE_SCALE), torch.tensor(STATE_LOW), torch.tensor(STATE_HIGH)


class Coder(nn.Module):
    """States (N, S) to the few numbers in which the contours are linear."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(_SHAPING, _WIDTH)
        self.second = nn.Linear(_WIDTH, _WIDTH)
        self.last = nn.Linear(_WIDTH + _SHAPING, _CODE)
        self.centre = torch.tensor((STATE_LOW + STATE_HIGH)[:_SHAPING] / 2)
        self.gain = torch.tensor(1 / STATE_SCALE[:_SHAPING])

    def forward(self, states: Tensor) -> Tensor:
        scaled = (states[:, :_SHAPING] - self.centre) * self.gain
        hidden = nn.functional.silu(self.second(nn.functional.silu(self.first(scaled))))
        return self.last(torch.cat([hidden, scaled], 1))


class Geometry(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.coder, self.shapes = Coder(), nn.Linear(_CODE, len(ARTICULATORS) * POINTS * 2)

    def decoder(self) -> Decoder:
        return Decoder(self.coder, self.shapes, PAIRS, ARTICULATORS, STATE_NAMES)


def load_geometry(model_folder: Path) -> Geometry:
    """Its decoder is the differentiable twin of a shipped model's decoder.onnx."""
    geometry = Geometry().requires_grad_(False)
    geometry.load_state_dict(load_file(model_folder / GEOMETRY_FILE))
    return geometry


def learn_geometry(folder: Path, seed: int, measured: Path, steps: int) -> None:
    """Fit the network to the contours drawn around the outlines that `vtl.measure_outlines` left in `measured`."""
    torch.manual_seed(seed)
    parameters, outlines = vtl.load_measured(measured)
    tuck = np.clip(np.random.default_rng(seed).uniform(-2.0, 1.4, len(parameters)), 0, 1)
    contours = torch.tensor(draw(outlines, parameters[:, column("VO")], tuck)).flatten(1)
    states = torch.tensor(np.c_[parameters, tuck], dtype=torch.float32)
    # The principal shapes are the basis, so that the network is trained on 56 numbers rather than 1,100.
    mean = contours.mean(0)
    spread, basis = torch.linalg.eigh(torch.cov(contours.T).double())
    spread, basis = spread[-_CODE:].float(), basis[:, -_CODE:].float()
    size = spread**0.25 * 2
    codes = (contours - mean) @ basis
    geometry = Geometry()
    geometry.shapes.weight.data, geometry.shapes.bias.data = (basis * size).contiguous(), mean

    def loss(_step: int) -> Tensor:
        chosen = torch.randint(len(states), (256,))
        return (geometry.coder(states[chosen]) * size - codes[chosen]).norm(dim=1).mean()

    schedule = Schedule(steps, rate=6e-3, weight_decay=0.02, seed=seed)
    train("geometry", geometry.coder, loss, schedule, folder / "checkpoint")
    save_file(geometry.state_dict(), folder / GEOMETRY_FILE)
