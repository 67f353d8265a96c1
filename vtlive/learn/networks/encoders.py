"""The two streaming networks: phone features to states, and MFCC frames to states."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import hardtanh, relu

from vtlive import FRAME_MS
from vtlive.audio.mfcc import COEFFICIENTS, DCT
from vtlive.engine.model_json import Kind
from vtlive.phones.features import FEATURE_NAMES
from vtlive.phones.segment import TimedPhone
from vtlive.phones.timeline import TICK_MS, WINDOW_TICKS, Timeline

_MARGIN = 0.12
_HEARD = COEFFICIENTS + 1
_DEPTH = 16.0  # how far under a frame's strongest band the others still count, in log power: 70 dB


class Encoder(nn.Module):
    """Inputs (T, streams, input_size) and a hidden state to states (T, streams, S) and the next hidden state.

    Its raw outputs are each value's distance from rest, in units of `scale`, and then how far the speaker is from
    being at rest at all. That last one saturates, so silence is exactly still.
    """

    kind: ClassVar[Kind]
    input_size: int
    max_lookahead_ms: int
    gru: nn.GRU
    rest: Tensor
    scale: Tensor
    low: Tensor
    high: Tensor
    restless: Tensor

    def __init__(self, rest: Tensor, scale: Tensor, low: Tensor, high: Tensor) -> None:
        super().__init__()
        for name, value in {"rest": rest, "scale": scale, "low": low, "high": high}.items():
            self.register_buffer(name, value.detach().clone().float())
        self.register_buffer("restless", torch.zeros(len(rest)))  # 1 for a value that may change at rest, too

    @property
    def hidden_shape(self) -> tuple[int, int]:
        return self.gru.num_layers, self.gru.hidden_size

    def unbounded(self, raw: Tensor) -> Tensor:
        """Raw outputs (..., S + 1) as states that may still lie out of range."""
        away, active = raw.float().split([len(self.rest), 1], -1)
        return self.rest + away * self.scale * torch.maximum(hardtanh(active, 0, 1), self.restless)

    def states(self, raw: Tensor) -> Tensor:
        return torch.minimum(torch.maximum(self.unbounded(raw), self.low), self.high)

    def errors(self, raw: Tensor, states: Tensor, active: Tensor) -> tuple[Tensor, Tensor]:
        """By how much raw outputs miss states (..., S), in units of `scale`, and miss their activity (...).

        Whatever lies at the end of its range is wanted a little beyond it, so that shut means shut.
        """
        found, moving = self.unbounded(raw), (active > 0.99)[..., None]
        missed = _beyond(
            found / self.scale,
            states / self.scale,
            moving & (states <= self.low + 1e-3),
            moving & (states >= self.high - 1e-3),
        )
        return missed, _beyond(raw[..., -1].float(), active, active <= 0, active >= 1)


def _beyond(found: Tensor, wanted: Tensor, at_low: Tensor, at_high: Tensor) -> Tensor:
    missed = found - wanted
    return torch.where(at_low, relu(missed + _MARGIN), torch.where(at_high, -relu(_MARGIN - missed), missed))


def tick_features(phones: Sequence[TimedPhone], frames: int | None = None) -> np.ndarray:
    """The features at each half frame as the engine lays them out, (2 × frames, features); by default, to the end."""
    timeline = Timeline()
    for timed in phones:
        timeline.push(timed)
    timeline.end()
    windows = timeline.read(frames or int(timeline.end_ms / FRAME_MS))[0]
    return windows[:, np.isin(WINDOW_TICKS, (0, 1))].reshape(-1, len(FEATURE_NAMES))


def phone_windows(ticks: Tensor, frames: Tensor, lookahead: Tensor) -> Tensor:
    """A PhoneEncoder's input from `tick_features`, at frames (T, streams) that each have a lookahead."""
    window = torch.from_numpy(WINDOW_TICKS).to(frames.device)
    rows = ticks[(2 * frames[..., None] + window) % len(ticks)]
    return (rows * (window <= 2 * lookahead[..., None])[..., None]).flatten(2).float()


class PhoneEncoder(Encoder):
    """A frame's input is the features of the phones in its window, zero beyond the lookahead."""

    kind = "phonemes"
    input_size = len(WINDOW_TICKS) * len(FEATURE_NAMES)
    max_lookahead_ms = int(WINDOW_TICKS[-1]) * TICK_MS

    def __init__(self, rest: Tensor, scale: Tensor, low: Tensor, high: Tensor, units: int = 128) -> None:
        super().__init__(rest, scale, low, high)
        self.embed = nn.Linear(len(FEATURE_NAMES), 28)
        self.window = nn.Linear(28 * len(WINDOW_TICKS), units)
        self.gru = nn.GRU(units, units)
        self.mix = nn.Linear(2 * units, units)
        self.head = nn.Linear(units, len(rest) + 1)

    def raw(self, inputs: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        phones = self.embed(inputs.reshape(-1, len(FEATURE_NAMES))).tanh()
        window = relu(self.window(phones.view(-1, self.window.in_features)))
        memory, hidden = self.gru(window.view(-1, inputs.shape[1], self.gru.input_size), hidden)
        both = torch.cat([window, memory.reshape(-1, self.gru.hidden_size)], 1)
        return self.head(relu(self.mix(both))).view(-1, inputs.shape[1], self.head.out_features), hidden

    def forward(self, inputs: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        raw, hidden = self.raw(inputs, hidden)
        return self.states(raw), hidden


def _whitening() -> Tensor:
    """From band levels and their peak to cepstra and a level of like size, which are learned from far sooner."""
    usual = 11 / (1 + torch.arange(COEFFICIENTS)) ** 0.8 + 0.2
    usual[0] = 36  # it counts from the peak, so it is far from zero
    return torch.block_diag(torch.tensor(DCT) / usual, torch.tensor([[0.22]]))


class AudioEncoder(Encoder):
    """A frame's input is its MFCC, then a one among zeros that picks how many frames back the answer lies.

    `closures` are the state's columns that close the lips, tip and body. For those, regression only narrows:
    whether one shuts is a choice between them and none, made by further outputs, and only when it is clear.
    `closure_thresholds` (2, closures) are the probabilities at which each begins and is complete. The recipe sets them.
    """

    kind = "audio"
    max_lookahead_ms = 144
    delays = max_lookahead_ms // FRAME_MS + 1
    input_size = COEFFICIENTS + delays
    to_bands: Tensor
    whiten: Tensor
    to_closures: Tensor
    closure_thresholds: Tensor

    def __init__(
        self, rest: Tensor, scale: Tensor, low: Tensor, high: Tensor, units: int = 208, closures: Sequence[int] = ()
    ) -> None:
        super().__init__(rest, scale, low, high)
        self.register_buffer("to_bands", torch.tensor(DCT.T.copy()), persistent=False)
        self.register_buffer("whiten", _whitening(), persistent=False)
        self.register_buffer("to_closures", torch.eye(len(rest))[list(closures)], persistent=False)
        self.register_buffer("closure_thresholds", torch.tensor([[0.0], [1.0]]).repeat(1, len(closures)))
        self.choices = len(closures) + 1 if closures else 0
        self.hear = nn.Sequential(nn.Linear(3 * _HEARD, 192), nn.ReLU(), nn.Linear(192, 128), nn.ReLU())
        self.gru = nn.GRU(128, units, 2)
        self.head = nn.Sequential(
            nn.Linear(units, 160), nn.ReLU(), nn.Linear(160, self.delays * (len(rest) + 1 + self.choices))
        )

    @property
    def hidden_shape(self) -> tuple[int, int]:
        """A last row holds the two frames before the present."""
        return self.gru.num_layers + 1, self.gru.hidden_size

    def remember(self, mfcc: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The GRU's outputs (T, streams, units) and the next hidden state."""
        rows, units = self.hidden_shape
        hidden = mfcc.new_zeros(rows, mfcc.shape[1], units) if hidden is None else hidden
        with torch.autocast(mfcc.device.type, enabled=False):
            # The spectrum's shape apart from its level, so that loudness changes one input only.
            bands = mfcc @ self.to_bands
            peak = bands.amax(-1, keepdim=True)
            now = torch.cat([hardtanh(bands - peak, -_DEPTH, 0), peak], -1) @ self.whiten
        past = hidden[-1:]
        heard = torch.cat([past[..., :_HEARD], past[..., _HEARD : 2 * _HEARD], now])
        change = heard[1:] - heard[:-1]
        memory, layers = self.gru(self.hear(torch.cat([now, change[1:], change[:-1]], -1)), hidden[:-1])
        return memory, torch.cat([layers, torch.cat([heard[-2:-1], heard[-1:], past[..., 2 * _HEARD :]], -1)])

    def answer(self, memory: Tensor) -> Tensor:
        """Outputs for every delay, (T, streams, delays, S + 1 + choices)."""
        return self.head(memory).unflatten(-1, (self.delays, -1))

    def raw(self, mfcc: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        memory, hidden = self.remember(mfcc, hidden)
        return self.answer(memory), hidden

    def forward(self, inputs: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        mfcc, delay = inputs.split([COEFFICIENTS, self.delays], -1)
        raw, hidden = self.raw(mfcc, hidden)
        raw = (delay.unsqueeze(-2) @ raw).squeeze(-2)
        if not self.choices:
            return self.states(raw), hidden
        raw, choice = raw.split([len(self.rest) + 1, self.choices], -1)
        begins, complete = self.closure_thresholds
        shut = hardtanh((choice.softmax(-1)[..., 1:] - begins) / (complete - begins), 0, 1) @ self.to_closures
        high = self.high - self.to_closures.sum(0) / 2
        low = self.low + shut
        return torch.maximum(torch.minimum(self.unbounded(raw), high), low), hidden
