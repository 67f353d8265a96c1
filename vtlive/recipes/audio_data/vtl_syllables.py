"""Syllables from VocalTractLab itself, whose consonants and vowels are known exactly and often lie between phones."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from scipy.ndimage import gaussian_filter1d

from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.audio.resample import resample
from vtlive.learn import vtl
from vtlive.learn.networks.geometry import CLOSURES, column
from vtlive.learn.teacher.blend import Teacher
from vtlive.learn.teacher.prior import rest
from vtlive.learn.vtl import SHAPE
from vtlive.learn.vtl_sound import PITCH, PRESSURE, PRESSURE_DPA, glottis_shapes, sound_of
from vtlive.recipes.audio_data.clips import Clips
from vtlive.recipes.audio_data.formant_vowels import held_states, off_target

STEP_S = 0.003  # between the states that are synthesized: six a frame
_BODY = [column("TCX"), column("TCY")]
# A row is a consonant's stock shape, the gate that it closes and how far, and a neighbour that it may lean toward.
CONSONANTS = {
    "p": ("ll-labial-closure", "lips", 1.0, "p"),
    "t": ("tt-alveolar-closure", "tip", 1.0, "c"),
    "c": ("tt-postalveolar-closure", "tip", 1.0, "t"),
    "k": ("tb-velar-closure", "body", 1.0, "k"),
    "s": ("tt-alveolar-fricative", "tip", 0.5, "ʃ"),
    "ʃ": ("tt-postalveolar-fricative", "tip", 0.5, "s"),
}


def consonant(symbol: str, context: np.ndarray) -> np.ndarray:
    """A consonant's state, mixed from its shapes beside a, i and u by three shares."""
    name, gate, closed, _ = CONSONANTS[symbol]
    state = rest().astype(float)
    state[:SHAPE] = context @ [vtl.stock(f"{name}({vowel})") for vowel in "aiu"]
    state[column(gate)] = closed
    return state


def _say(targets: np.ndarray, durations_s: np.ndarray, pitch_hz: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """16 kHz sound for states (N, S) in turn, with silence at both ends, and the states and activity of its frames."""
    steps = np.maximum(1, np.round(durations_s / STEP_S).astype(int))
    silence = int(0.15 / STEP_S)
    sounding = np.repeat([0.0, 1.0, 0.0], [silence, steps.sum(), silence])
    steps[[0, -1]] += silence
    held = np.repeat(targets.astype(float), steps, 0)
    closed = held[:, CLOSURES].max(1) > 0
    path = gaussian_filter1d(held, 0.028 / STEP_S, axis=0)
    # Smoothing must not undo a constriction, so the consonant's own shape takes over while it lasts.
    for target, end, length in zip(targets, np.cumsum(steps), steps, strict=True):
        if closed[end - 1]:
            at = np.arange(len(path))
            share = gaussian_filter1d(((at >= end - length - 14) & (at < end + 13)).astype(float), 8)
            path += share[:, None] * (target - path)
    path[:, SHAPE:] = gaussian_filter1d(held[:, SHAPE:], 3, axis=0)
    voiced = gaussian_filter1d(np.roll(held[:, column("voicing")], 5), 4)
    modal, voiceless = glottis_shapes("modal", "voiceless-fricative")
    glottis = voiceless + voiced[:, None] * (modal - voiceless)
    glottis[:, PITCH] = pitch_hz * np.linspace(1.08, 0.92, len(path))
    glottis[:, PRESSURE] = PRESSURE_DPA * gaussian_filter1d(sounding, 4)
    step = round(STEP_S * vtl.RATE)
    sound = sound_of(map(vtl.tube, path[:, :SHAPE]), glottis, step)
    # A step is 132 samples rather than 132.3, which reading it at this rate puts right.
    samples = resample(np.pad(sound.ravel(), (0, step)), round(step / STEP_S), SAMPLE_RATE)
    count = len(path)
    active = np.interp(np.arange(count), (silence - 30, silence, count - silence + 15, count), (0, 1, 1, 0))
    path[:, column("voicing")] = voiced * sounding
    return samples, (rest() + active[:, None] * (path - rest()))[::6].astype(np.float32), active[::6].astype(np.float32)


def _clip(held: np.ndarray, random: np.random.Generator, speaker: int) -> Clips:
    targets, durations = [], []
    for syllable in range(random.integers(2, 6)):
        vowel = off_target(held, random)
        if (syllable or random.random() < 0.5) and random.random() < 0.8:
            symbol = random.choice(list("pttkkkssʃʃ"))
            nearness = np.exp([-3 * np.linalg.norm(vowel[_BODY] - vtl.stock(name)[_BODY]) for name in "aiu"])
            own, other = (consonant(one, nearness / nearness.sum()) for one in (symbol, CONSONANTS[symbol][3]))
            state = own + (other - own) * random.uniform(0, 0.6) * (random.random() < 0.6)
            if random.random() < 0.3:
                state[[column("voicing"), column("GLO")]] = 1
            targets.append(state)
            durations.append(random.uniform(0.06, 0.16))
        targets.append(vowel)
        durations.append(random.uniform(0.16, 0.33))
    pitch_hz = np.exp(random.uniform(np.log(90), np.log(240)))
    samples, states, active = _say(np.array(targets), np.array(durations), pitch_hz)
    return Clips.of(samples, torch.tensor(states), torch.tensor(active), speaker)


def synthesize_syllables(folder: Path, seed: int, teacher: Path, count: int) -> None:
    random, held = np.random.default_rng(seed), held_states(Teacher.load(teacher))
    Clips.join([_clip(held, random, number) for number in track(range(count), "Synthesizing syllables")]).save(folder)
