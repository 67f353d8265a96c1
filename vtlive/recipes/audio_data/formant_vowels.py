"""Vowels and glides from a formant synthesizer: between phones, held for seconds, at any pitch and size."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from scipy.ndimage import gaussian_filter1d
from scipy.signal import stft

from vtlive.audio.mfcc import HOP, SAMPLE_RATE
from vtlive.learn.networks.geometry import STATE_HIGH, STATE_LOW, column
from vtlive.learn.teacher.blend import Teacher
from vtlive.learn.teacher.formant_network import FormantNetwork, load_formants
from vtlive.learn.teacher.prior import rest
from vtlive.learn.teacher.sequence import SegmentSequence
from vtlive.learn.vtl import SHAPE
from vtlive.phones import parse_phone
from vtlive.phones.segment import TimedPhone
from vtlive.recipes.audio_data.clips import Clips
from vtlive.recipes.audio_data.labelled_speech import vowel_spread

_ENGLISH = "i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ə ɝ i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ɝ aɪ w ɹ j ɹ w"
_FRENCH = "i a o u y ø"
_HZ = np.fft.rfftfreq(4 * HOP, 1 / SAMPLE_RATE)


def held_states(teacher: Teacher) -> np.ndarray:
    """The states of the vowels and glides when said alone, (N, S)."""
    symbols = [("en", symbol) for symbol in _ENGLISH.split()] + [("fr", symbol) for symbol in _FRENCH.split()]
    sequence = SegmentSequence(
        [TimedPhone(parse_phone(symbol, language=language), 600)] for language, symbol in symbols
    )
    return teacher.paths(sequence, sequence.origins_s + 0.17)[0].numpy()


def off_target(held: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A state near one of the held ones, or on the way to another, or a little beyond it."""
    one, other = held[random.choice(len(held), 2, replace=False)]
    state = one + (other - one) * (random.uniform(-0.1, 0.5) if random.random() < 0.6 else random.normal(0, 0.08))
    spread = vowel_spread(torch.tensor(held)).double().numpy()
    state[:SHAPE] += 0.3 * random.multivariate_normal(np.zeros(SHAPE), spread, method="eigh")
    return np.clip(state, STATE_LOW, STATE_HIGH)


def wander(count: int, width: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit size that changes over about `width` steps."""
    return gaussian_filter1d(random.standard_normal(count), width) * np.sqrt(3.5 * width)


def _resonate(
    formants_hz: np.ndarray,
    pitch_hz: np.ndarray,
    voice: np.ndarray,
    breath: np.ndarray,
    size: float,
    random: np.random.Generator,
) -> np.ndarray:
    """Pulses and breath through resonances. Each track has a row a frame; `size` raises every formant."""
    at, frames = np.arange(len(voice) * HOP) / HOP, np.arange(len(voice))
    pitch = np.interp(at, frames, pitch_hz) * (1 + random.uniform(0, 0.008) * wander(len(at), 40, random))
    half_phase = np.pi * (np.cumsum(pitch / SAMPLE_RATE) % 1) + 1e-6
    harmonics = np.floor(7900 / pitch)
    pulses = (np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1) * np.sqrt(pitch / SAMPLE_RATE)
    noise = random.standard_normal(len(at))
    sources = np.stack([pulses * np.interp(at, frames, voice), noise * np.interp(at, frames, breath)])
    voiced, breathed = stft(sources, nperseg=2 * HOP, nfft=4 * HOP)[2].astype(np.complex64)[..., : len(voice)]

    higher = np.array([3450.0, 4450, 5500, 6500, 7500, 8500, 9500]) * np.exp(random.normal(0, 0.04, 7))
    higher = higher[: random.integers(1, 8)]
    centres = size * np.c_[formants_hz, np.maximum(higher, formants_hz[:, 2:] + 350 * np.arange(1, len(higher) + 1))]
    damping = np.exp(random.normal(0.1, 0.3) + random.normal(0, 0.25, centres.shape[1]))
    widths = (45 + 0.028 * centres + 4e-6 * centres**2) * damping
    hz, response = _HZ[:, None].astype(np.float32), np.ones(voiced.shape, np.complex64)
    for centre, width in zip(centres.T.astype(np.float32), widths.T.astype(np.float32), strict=True):
        response *= centre**2 / (centre**2 - hz**2 + 1j * hz * width)
    # The resonances left out would have lifted the top of the spectrum: put back some of that.
    quarter_hz = 500 * size
    left_out = np.pi**2 / 8 - np.sum(1 / np.arange(1, 2 * centres.shape[1], 2) ** 2)
    missing = left_out * (np.minimum(hz, centres[0, -1]) / quarter_hz) ** 2
    response *= np.exp(missing * random.uniform(0.75, 1.0))
    low_corner_hz, high_corner_hz = pitch_hz.mean() * random.uniform(0.6, 2.5), np.exp(random.uniform(6.8, 9.5))
    glottal = 1 / (1 + 1j * hz / low_corner_hz) / (1 + 1j * hz / high_corner_hz)
    hiss = breathed * 0.25 * (hz / 700) ** 2 / (1 + (hz / 700) ** 2) / (1 + hz / 1500)
    filtered = response * (voiced * glottal + hiss)
    # Filtering lengthens each piece, so they are added at their full length rather than windowed again.
    pieces = np.fft.irfft(filtered, axis=0).T.reshape(len(voice), 4, HOP)
    sound = np.zeros((len(voice) + 3, HOP))
    for part in range(4):
        sound[part : part + len(voice)] += pieces[:, part]
    sound = sound.ravel()[HOP : HOP + len(at)]
    return (0.3 * sound / np.abs(sound).max()).astype(np.float32)


def _clip(held: np.ndarray, formants: FormantNetwork, random: np.random.Generator, speaker: int) -> Clips:
    longest = 300 if random.random() < 0.12 else 30
    lengths = np.exp(random.uniform(np.log(5), np.log(longest), random.choice([1, 1, 2, 2, 3, 4]))).astype(int) + 3
    before = random.integers(4, 25)
    breathy = random.choice([0, int(random.integers(3, 9))])
    after = random.integers(18, 30)
    voiced = np.repeat([0.0, 1.0, 0.0], [before + breathy, lengths.sum(), after])
    lengths[0] += before + breathy
    lengths[-1] += after
    steps = np.repeat([off_target(held, random) for _ in lengths], lengths, 0)
    path = gaussian_filter1d(steps, random.uniform(1.5, 4), axis=0)
    count, onset, offset = len(path), before, len(path) - after

    pitch_hz = np.exp(random.uniform(np.log(75), np.log(480)))
    # Higher voices mostly come from smaller speakers, but anyone may sing high.
    usual_size = np.interp(pitch_hz, (110, 200, 245, 480), (1, 1.16, 1.28, 1.32))
    size = np.clip(usual_size * np.exp(random.normal(0, 0.06)), 0.88, 1.5)
    size = random.uniform(0.95, 1.3) if random.random() < (0.4 if pitch_hz > 290 else 0.1) else size
    lively = random.choice([0, 0.3, 1, 1])
    vibrato = random.choice([0, 0, 0.025]) * np.sin(np.arange(count) * random.uniform(0.5, 0.75))
    pitch = pitch_hz * np.exp(lively * 0.07 * wander(count, 12, random) + vibrato)
    voice = gaussian_filter1d(voiced, random.uniform(0.4, 1.5)) * np.exp(lively * 0.25 * wander(count, 8, random))
    breath = voice * np.exp(random.uniform(-6, -1.8))
    breath[onset : onset + breathy] = random.uniform(0.05, 0.3)
    formants_hz = formants(torch.tensor(path)).exp().numpy() * np.exp(random.normal(0, (0.03, 0.015, 0.02)))
    samples = _resonate(np.sort(formants_hz), pitch, voice, breath, size, random)

    path[:, column("voicing")], path[:, column("GLO")] = voiced, 5 - 4 * voiced
    active = np.interp(np.arange(count), (onset - 4, onset, offset + 3, offset + 17), (0, 1, 1, 0)).astype(np.float32)
    states = rest() + active[:, None] * (path - rest())
    return Clips.of(samples, torch.tensor(states), torch.tensor(active), speaker)


def synthesize_vowels(folder: Path, seed: int, teacher: Path, count: int) -> None:
    random, held, formants = np.random.default_rng(seed), held_states(Teacher.load(teacher)), load_formants(teacher)
    numbers = track(range(count), "Synthesizing vowels")
    Clips.join([_clip(held, formants, random, number) for number in numbers]).save(folder)
