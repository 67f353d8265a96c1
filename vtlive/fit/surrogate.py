"""A differentiable stand-in for the synthesizer: a state and a voice to the mel bands that they would make.

The network gives resonances, which are sampled at the voice's own harmonics. So a child's sparse harmonics are
compared like with like, and a formant's gradient points the right way even when it lies between two of them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from vtlive.audio.mfcc import BAND_HZ, FFT, FILTERS, HIGH_HZ, SAMPLE_RATE, TAPER
from vtlive.engine.model import SHIPPED
from vtlive.fit.target_approximation import HIGH, LOW, NAMES, SCALE
from vtlive.learn.teacher.formant_network import USUAL_LOG_HZ, FormantNetwork
from vtlive.learn.vtl import SHAPE

SURROGATE = SHIPPED / "synthesizer" / "surrogate.safetensors"
_UPPER_HZ = (3400.0, 4300.0, 5600.0, 6900.0)  # about where the resonances above F3 lie
_POLES, _RIPPLES, _WIDTH = 3 + len(_UPPER_HZ), 24, 192
_STEP_HZ = SAMPLE_RATE / FFT / 8
_NOISE_SPACING_HZ = 80.0  # noise is taken for harmonics too close to resolve


@cache
def _tone_bands() -> np.ndarray:
    """The band powers of a pure tone at every step of frequency, (2049, 40)."""
    leakage = np.abs(np.fft.fft(TAPER, 8 * FFT)) ** 2
    apart = np.arange(4 * FFT + 1)[:, None] - 8 * np.arange(FFT // 2 + 1)
    return ((leakage / leakage[0] + 2e-5)[apart] @ FILTERS).astype(np.float32)


class Harmonics(NamedTuple):
    pitch_hz: Tensor  # (T,)
    voiced: Tensor  # (T,) 0 or 1
    hertz: Tensor  # (T, H)
    spread: Tensor  # (T, H, 40): each harmonic's share in each band

    @staticmethod
    def of(pitch_hz: np.ndarray, voiced: np.ndarray) -> "Harmonics":
        spacing = np.where(voiced, np.maximum(pitch_hz, 60), _NOISE_SPACING_HZ)
        hertz = spacing[:, None] * np.arange(1, HIGH_HZ // spacing.min() + 1)
        hertz = np.minimum(hertz, SAMPLE_RATE / 2)
        spread = _tone_bands()[np.rint(hertz / _STEP_HZ).astype(int)] * (hertz < SAMPLE_RATE / 2)[..., None]
        return Harmonics(*(torch.tensor(values, dtype=torch.float32) for values in (pitch_hz, voiced, hertz, spread)))


class Surrogate(nn.Module):
    habits: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.formants = FormantNetwork()
        self.layers = nn.Sequential(
            nn.Linear(len(NAMES) + 5, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, 3 * _POLES + _RIPPLES),
        )
        # The covariance of VocalTractLab's parameters over the vowels of speech: which of them move together.
        self.register_buffer("habits", torch.eye(SHAPE))

    def forward(self, states: Tensor, harmonics: Harmonics, warp: Tensor) -> Tensor:
        """Log band powers (T, 40), up to a gain for each frame, of states (T, NAMES) in a tract shortened by `warp`."""
        formants = self.formants(states)
        pitch = (harmonics.pitch_hz / (140 * warp)).log() * harmonics.voiced
        inputs = [(states - (LOW + HIGH) / 2) / (2 * SCALE), 3 * (formants - USUAL_LOG_HZ)]
        found = self.layers(torch.cat([*inputs, 3 * pitch[:, None], 2 * harmonics.voiced[:, None] - 1], 1))
        nudge, damping, weight, ripples = found.split([_POLES] * 3 + [_RIPPLES], 1)
        centres = torch.cat([formants, torch.tensor(_UPPER_HZ).log().expand(len(states), -1)], 1) + 0.1 * nudge
        centres = centres.exp()
        widths = (70 + 0.03 * centres) * (0.5 * damping).exp()
        hertz, centres, widths = harmonics.hertz[:, None] / warp, centres[..., None], widths[..., None]
        # Each resonance is a peak that is level far from its centre, so that none disturbs the others' heights.
        peaks = ((hertz - centres).square() + widths.square() / 4).log() - (hertz.square() + centres.square()).log()
        power = torch.bmm(-torch.sigmoid(weight + 2)[:, None] * 1.14, peaks).exp()
        bands = (torch.bmm(power, harmonics.spread)[:, 0] + 1e-9).log()
        place = torch.log1p(torch.tensor(BAND_HZ).float() / (700 * warp)) * (np.pi / 2.65)
        return bands + ripples @ torch.cos(torch.arange(1, _RIPPLES + 1)[:, None] * place)


@cache
def load_surrogate() -> Surrogate:
    surrogate = Surrogate()
    surrogate.load_state_dict(load_file(SURROGATE))
    return surrogate.requires_grad_(False)
