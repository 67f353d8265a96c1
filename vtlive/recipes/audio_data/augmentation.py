"""Batches for the audio model: clips at other tempos, pitches and sizes, in rooms, noise and cheap microphones."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vtlive import FRAME_S
from vtlive.audio.mfcc import BANDS, BIN_HZ, FFT, FILTERS, SAMPLE_RATE, TAPER, cepstra, mel_filters
from vtlive.learn.networks.geometry import column
from vtlive.learn.teacher.prior import rest
from vtlive.recipes.audio_data.clips import UNNAMED, Clips
from vtlive.recipes.audio_data.isolated_words import as_words
from vtlive.recipes.audio_data.noises import BACKGROUNDS

_WARPS = np.exp(np.linspace(np.log(0.78), np.log(1.5), 64))
_PITCHES_HZ = np.exp(np.linspace(np.log(70), np.log(520), 400))
_BAND_HZ = BIN_HZ @ FILTERS / FILTERS.sum(0)
_FULL_SCALE = FFT * float(TAPER @ TAPER) / 2  # the bands' total for a sound at 0 dB
_CLIP_DB = -26.0


class AugmentedBatch(NamedTuple):
    mfcc: Tensor  # (T, lanes, COEFFICIENTS)
    states: Tensor  # (T, lanes, S)
    active: Tensor
    trust: Tensor
    sounds: Tensor


def _combs() -> Tensor:
    """The power spectrum of equal harmonics at each pitch, with a mean of 1, (pitches, 257)."""
    fine = np.abs(np.fft.rfft(TAPER, SAMPLE_RATE)) ** 2
    combs = np.array([fine[np.abs(BIN_HZ[:, None] - np.arange(hz, 8000, hz)).astype(int)].sum(1) for hz in _PITCHES_HZ])
    return torch.tensor(combs / combs.mean(1, keepdims=True)).float()


class Augmenter:
    def __init__(self, clips: dict[str, Clips], noises: Tensor, lanes: dict[str, int], listed: float) -> None:
        """A batch has `lanes` of each kind of sound; the `listed` share of real speech is cut into words."""
        self.lanes, self.listed = lanes, listed
        self.clips, self.noises, self.combs = clips, noises, _combs()
        self.starts = {name: np.r_[0, np.cumsum(own.frames.numpy())] for name, own in clips.items()}
        self.filters = torch.tensor(np.array([mel_filters(warp) for warp in _WARPS]))
        blur = np.clip(1 - np.abs(BIN_HZ[:, None] - BIN_HZ) / 150, 0, None)
        self.blur = torch.tensor(blur / blur.sum(0)).bfloat16()

    def _frames(self, kind: str, count: int, random: np.random.Generator) -> np.ndarray:
        """The frames that a lane is labelled by and hears, (T, 2): a speaker's clips, with some parts drawn out."""
        clips, starts = self.clips[kind], self.starts[kind]
        chance = np.cumsum(clips.chance.numpy())
        number = np.searchsorted(chance, random.random() * chance[-1])
        same = np.flatnonzero(clips.speaker.numpy() == clips.speaker[number].item())
        tempo = np.exp(random.normal(0.08, 0.14)) if kind == "speech" else 1.0
        drawl = random.choice([0, 0, 0, 0.7, 1.5, 2.5]) if kind != "vowels" else 0
        listed = kind == "speech" and random.random() < self.listed
        shown: list[np.ndarray] = []
        while sum(map(len, shown)) < count:
            first, end = starts[number], starts[number + 1]
            order = as_words(clips, first, end, random) if listed else np.zeros((0, 2), int)
            if not len(order):
                if not shown and end - first > count and random.random() < 0.75:
                    first += random.integers(end - first - count // 2)
                order = np.repeat(np.arange(first, end)[:, None], 2, 1)
            steady, places = clips.steady.numpy()[order[:, 1]], np.arange(len(order))
            silent = (clips.active.numpy()[order[:, 0]] < 0.3) & (kind != "vowels" and not listed)
            dwell = tempo * (1 + (drawl + 0.6 * listed) * steady + silent * random.choice([0, 0, 0, 1, 5]))
            if drawl and random.random() < 0.2 and (steady == 1).any():  # one sound held for a long while
                chosen = np.abs(places - random.choice(np.flatnonzero(steady == 1))) < 2
                dwell += random.uniform(10, 60) * (steady == 1) * chosen
            clock = np.cumsum(dwell) - dwell / 2
            at = np.interp(np.arange(int(clock[-1]))[:count], clock, places)
            # One frame repeated would be steadier than any voice.
            heard = at + (dwell[at.round().astype(int)] > 2) * random.uniform(-0.8, 0.8, len(at))
            shown.append(order[np.c_[at, heard].round().astype(int).clip(0, len(order) - 1), [0, 1]])
            number = random.choice(same) if kind == "speech" else random.integers(len(chance))
        return np.concatenate(shown)[:count]

    def _voice(self, kind: str, frames: Tensor, random: np.random.Generator) -> Tensor:
        """A lane's mel band power, (T, 40), as a speaker of another size, and perhaps pitch, would make it."""
        spectra, pitch_hz = self.clips[kind].spectra[frames], self.clips[kind].pitch_hz[frames]
        usual_hz = float(pitch_hz[pitch_hz > 0].median().nan_to_num(200))
        warp = np.exp(random.normal(0.02 if usual_hz > 170 else 0, 0.0 if kind == "vowels" else 0.055))
        if kind == "syllables":
            warp *= np.interp(usual_hz, (110, 150, 230), (1, 1.1, 1.3))
        elif kind == "speech" and usual_hz < 150 and random.random() < 0.35:
            # A low voice samples its formants finely enough to be given other harmonics.
            warp = random.uniform(1.05, 1.42)
            wanted_hz = np.interp(warp, (1, 1.17, 1.35), (125, 210, 245)) * np.exp(random.normal(0.04, 0.2))
            steps = np.searchsorted(_PITCHES_HZ[:-1], pitch_hz.numpy() * (wanted_hz / warp / usual_hz))
            noisy = torch.tensor(np.clip((BIN_HZ / 5000) ** 2 + np.exp(random.uniform(-6.5, -3.5)), 0, 1)).float()
            harmonics = (spectra @ self.blur) * torch.lerp(self.combs[steps], torch.ones(1), noisy)
            spectra = torch.where(pitch_hz[:, None] > 0, harmonics, spectra)
        elif kind == "speech" and 170 < usual_hz < 240 and random.random() < 0.25:
            warp = random.uniform(1.05, 1.22)
        return spectra.float() @ self.filters[np.abs(_WARPS - warp).argmin()]

    @staticmethod
    def _echo(bands: Tensor, random: np.random.Generator) -> Tensor:
        """Add a room's decay to (T, 40)."""
        lag_s = (torch.arange(len(bands))[:, None] - torch.arange(len(bands))) * FRAME_S
        decay = torch.exp((-13.8 * lag_s.clamp(min=0) / random.uniform(0.12, 0.65)).clamp(min=-40))
        decay *= torch.where(lag_s == 0, 0.4, (lag_s > 0).float())
        # An echo's phases are random, so its power scatters, most in the narrow bands and in ways that last.
        strays = 0.75 * torch.randn_like(bands) + 0.5 * torch.randn(BANDS)
        scatter = torch.exp(strays * torch.linspace(1, 0.35, BANDS))
        wet = 1 / (1 + 10 ** (random.uniform(-10, 12) / 10))
        return (1 - wet) * bands + wet * (decay / decay[:, 0].sum()) @ bands * scatter

    def _noise(self, count: int, kinds: int, random: np.random.Generator) -> Tensor:
        """Band power (T, 40) at 0 dB, of one of the bank's first sounds."""
        sound = self.noises[random.integers(kinds)]
        return sound[(torch.arange(count) + int(random.integers(len(sound)))) % len(sound)] * _FULL_SCALE

    def _lane(self, kind: str, count: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        gain_db = random.uniform(-42, 10) if random.random() < 0.5 else random.normal(0, 6)
        if kind == "noise":
            states, active, trust = torch.tensor(rest()).repeat(count, 1), torch.zeros(count), torch.ones(count)
            sounds = torch.full((count, 2), UNNAMED)
            level_db = random.uniform(-95, -10)
            bands = self._noise(count, len(self.noises), random) * 10 ** (level_db / 10)
            bands += self._noise(count, BACKGROUNDS, random) * 10 ** (random.uniform(-130, -55) / 10)
        else:
            clips = self.clips[kind]
            frames, heard = torch.tensor(self._frames(kind, count, random)).T
            states, active, trust = clips.states[frames], clips.active[frames], clips.trust[frames]
            sounds, bands = clips.sounds[frames], self._voice(kind, heard, random)
            if random.random() < 0.2:
                bands = self._echo(bands, random)
            quiet = random.random() < 0.6
            clear_db = random.uniform(35, 60 if kind == "speech" else 110) if quiet else random.uniform(10, 38)
            level_db = _CLIP_DB + gain_db - clear_db
            bands = bands * 10 ** (gain_db / 10) + self._noise(count, BACKGROUNDS, random) * 10 ** (level_db / 10)
        # In speech, confidence follows how clear of the noise it is; outside speech, how quiet the noise is.
        states[:, column("confidence")] = float(np.interp(level_db, (-60, -40), (1, 0)))
        if kind != "noise":
            states[active > 0.5, column("confidence")] = float(np.interp(clear_db, (3, 25), (0.3, 1)))

        colour = random.normal(0, 1, 7) * (0.7, 0.5, 0.35, 0.3, 0.22, 0.18, 0.15) * random.choice([0.3, 0.7, 1.2])
        response = np.exp(colour @ np.cos(np.outer(np.arange(1, 8), np.linspace(0, np.pi, BANDS))))
        response /= 1 + (np.exp(random.uniform(2.5, 5.6)) / _BAND_HZ) ** 4
        if random.random() < 0.17:
            cutoff_hz = random.choice([3900, 3700, random.uniform(3400, 7600), 7200])
            passed = 1 / (1 + (_BAND_HZ / cutoff_hz) ** random.choice([12, 20, 60, 120]))
            response *= passed + 10 ** random.uniform(-11, -5)
        bands = bands * torch.tensor(response).float()
        if random.random() < 0.5:  # the rounding noise of 16-bit sound
            bands = bands + torch.tensor(FILTERS.sum(0)) * 1.2e-8 * torch.exp(0.35 * torch.randn_like(bands))
        if kind != "noise" and random.random() < 0.1:  # a noise gate, or an editor, leaves digital silence
            bands = bands * (active > 0.6)[:, None]
        return cepstra(bands, torch), states, active, trust, sounds

    def idle(self, count: int, lanes: int, random: np.random.Generator) -> Tensor:
        """The MFCC of rooms in which nobody speaks, (T, lanes, COEFFICIENTS)."""
        return torch.stack([self._lane("noise", count, random)[0] for _ in range(lanes)], 1)

    def batch(self, count: int, random: np.random.Generator) -> AugmentedBatch:
        lanes = [self._lane(kind, count, random) for kind, number in self.lanes.items() for _ in range(number)]
        return AugmentedBatch(*(torch.stack(parts, 1) for parts in zip(*lanes, strict=True)))
