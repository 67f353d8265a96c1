"""Sound with the states that go with it, frame by frame: what the audio model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from vtlive.audio.analysis import analyse
from vtlive.audio.mfcc import SAMPLE_RATE, power_spectra

UNNAMED = -100  # cross-entropy ignores it
_FILE = "clips.safetensors"
_SPEECH_DB = -24.0  # every clip is brought to this level


@dataclass
class Clips:
    """Clips end to end. The first fields have a row a frame, the last three a row a clip."""

    spectra: Tensor  # (N, 257) bfloat16 power
    pitch_hz: Tensor  # 0 when unvoiced
    states: Tensor  # (N, S)
    active: Tensor
    trust: Tensor  # how much each frame's state should count
    steady: Tensor  # how far the frame may be drawn out: 1 in the middle of a vowel or fricative
    sounds: Tensor  # (N, 2): the numbers of its manner, and of its place and voicing; UNNAMED for synthesized sound
    frames: Tensor  # of each clip
    speaker: Tensor
    chance: Tensor  # of being drawn, relative to the others

    @staticmethod
    def of(samples: np.ndarray, states: Tensor, active: Tensor, speaker: int) -> "Clips":
        """One clip of 16 kHz sound, cut to the frames that both it and the states have."""
        heard = analyse(samples, SAMPLE_RATE)
        count = min(len(states), len(heard.mfcc))
        gain = 10 ** ((_SPEECH_DB - np.percentile(heard.level_db, 85)) / 10)
        return Clips(
            spectra=torch.tensor(power_spectra(samples)[:count] * gain).bfloat16(),
            pitch_hz=torch.tensor(heard.pitch_hz[:count]),
            states=states[:count],
            active=active[:count],
            trust=torch.ones(count),
            steady=torch.zeros(count),
            sounds=torch.full((count, 2), UNNAMED),
            frames=torch.tensor([count]),
            speaker=torch.tensor([speaker]),
            chance=torch.tensor([float(count)]),
        )

    @staticmethod
    def join(clips: Sequence["Clips"]) -> "Clips":
        return Clips(*(torch.cat([getattr(clip, field.name) for clip in clips]) for field in fields(Clips)))

    def save(self, folder: Path) -> None:
        save_file({name: value.contiguous() for name, value in vars(self).items()}, folder / _FILE)

    @staticmethod
    def load(folder: Path) -> "Clips":
        return Clips(**load_file(folder / _FILE))
