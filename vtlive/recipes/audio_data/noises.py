"""Sounds that are not speech: what is behind a speaker, and what should leave the picture at rest."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from vtlive.audio.mfcc import HOP, SAMPLE_RATE, band_powers
from vtlive.recipes.audio_data.formant_vowels import wander

FRAMES = 400
BACKGROUNDS = 300  # the first sounds of the bank are steady enough to lie behind speech
_TIME_S = np.arange(FRAMES * HOP) / SAMPLE_RATE
_HZ = np.fft.rfftfreq(len(_TIME_S), 1 / SAMPLE_RATE)


def _hiss(random: np.random.Generator) -> np.ndarray:
    """White, pink, brown or a fan's rumble."""
    slope = random.choice([0, 0.5, 0.5, 1, random.uniform(-0.2, 1.3)])
    shape = (np.maximum(_HZ, random.uniform(10, 150)) / 1000) ** -slope
    if random.random() < 0.4:
        shape /= np.sqrt(1 + (_HZ / np.exp(random.uniform(5.5, 8.5))) ** random.choice([2, 4, 8]))
    sound = np.fft.irfft(np.fft.rfft(random.standard_normal(len(_TIME_S))) * shape)
    if random.random() < 0.25:
        sound *= 1 + random.uniform(0, 0.4) * np.sin(2 * np.pi * np.exp(random.uniform(-1, 3.6)) * _TIME_S)
    return sound / sound.std()


def _partials(pitch_hz: float | np.ndarray, time_s: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    phase = (2 * np.pi * np.cumsum(np.broadcast_to(pitch_hz, time_s.shape)) / SAMPLE_RATE) % (2 * np.pi)
    highest = min(int(random.integers(1, most + 1)), int(7900 / np.max(pitch_hz)))
    numbers = np.arange(1, highest + 1, random.choice([1, 1, 2]))
    sizes = numbers ** -random.uniform(0.5, 2) * np.exp(random.normal(0, random.choice([0, 0.6]), len(numbers)))
    offsets = random.uniform(0, 6, (len(numbers), 1)).astype(np.float32)
    return sizes @ np.sin(np.outer(numbers, phase).astype(np.float32) + offsets)


def _hum(random: np.random.Generator) -> np.ndarray:
    pitch_hz = random.choice([50, 50, 60, 60, 100, 120, random.uniform(30, 130)])
    sound = _partials(pitch_hz, _TIME_S, random.choice([5, 10, 30]), random)
    return sound / sound.std() + _hiss(random) * np.exp(random.uniform(-8, 1))


def _intruder(random: np.random.Generator) -> np.ndarray:
    """Whistles, sirens, notes and chords, knocks and clicks."""
    kind, sound = random.integers(4), np.zeros(len(_TIME_S))
    if kind == 0:
        glide = np.repeat(wander(FRAMES, 25, random), HOP) * random.choice([0, 0.1, 0.5])
        pitch_hz = np.minimum(np.exp(random.uniform(5.3, 8.3) + glide), 7000)
        return _partials(pitch_hz, _TIME_S, random.choice([1, 1, 12]), random)
    for start in random.integers(len(sound) - 100, size=random.integers(6, 40)):
        time_s = _TIME_S[: min(len(sound) - start, 12000)]
        if kind == 1:
            event = random.standard_normal(len(time_s)) * np.exp(-time_s / np.exp(random.uniform(-7, -3.5)))
        else:
            notes = 440 * 2 ** (random.integers(-17, 24, random.integers(1, 4)) / 12)
            event = sum(_partials(note, time_s, 8, random) for note in notes) * np.exp(-time_s * random.uniform(1, 8))
        sound[start : start + len(time_s)] += event * random.uniform(0.3, 1)
    return sound


@cache
def noise_bank(seed: int) -> Tensor:
    """Mel band power, (sounds, frames, 40), each sound with a mean total of 1."""
    random = np.random.default_rng(seed)
    makers = [_hiss, _hiss, _hum] * (BACKGROUNDS // 3) + [_intruder] * 160
    bands = np.array([band_powers(make(random))[2:-2] for make in makers])
    return torch.tensor(bands / bands.sum(2).mean(1)[:, None, None])
