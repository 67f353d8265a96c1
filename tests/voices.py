"""Test sounds from a cascade of digital resonators, which is not how any training sound was made."""

import numpy as np
from scipy.signal import butter, lfilter, sosfilt

RATE = 16000
MAN = {
    "i": (300, 2250, 3000),
    "u": (330, 850, 2300),
    "ɑ": (750, 1200, 2500),
    "w": (310, 700, 2250),
    "ɹ": (330, 1100, 1500),
}


def hush(seconds, seed=0):
    return 1e-4 * np.random.default_rng(seed).standard_normal(int(seconds * RATE))


def _resonate(source, tracks):
    """Each track is a formant's frequency for every 5 ms."""
    for track in tracks:
        memory, blocks = np.zeros(2), []
        for block, hz in zip(np.array_split(source, len(track)), track, strict=True):
            radius = np.exp(-np.pi * (50 + 0.04 * hz) / RATE)
            poles = [1, -2 * radius * np.cos(2 * np.pi * hz / RATE), radius**2]
            out, memory = lfilter([sum(poles)], poles, block, zi=memory)
            blocks.append(out)
        source = np.concatenate(blocks)
    return source


def voiced(knots, pitch_hz=120, size=1.0):
    """A voice through formants that move in straight lines between (seconds, (F1, F2, F3)) knots."""
    seconds = knots[-1][0]
    time_s, steps_s = np.arange(int(seconds * RATE)) / RATE, np.arange(0, seconds, 0.005)
    phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + 0.004 * np.sin(2 * np.pi * 5 * time_s))) / RATE
    turn = np.exp(1j * phase)
    source = np.polyval([*(1 / np.arange(int(7600 / pitch_hz) - 1, 0, -1)), 0], turn).imag  # harmonic n is 1 / n high
    source = source + 0.01 * np.random.default_rng(0).standard_normal(len(time_s))
    tracks = [np.interp(steps_s, [at for at, _ in knots], [hz[n] for _, hz in knots]) for n in range(3)]
    higher = [np.full(len(steps_s), hz) for hz in (3500, 4500, 5500, 6500) if hz * size < 7400]
    sound = _resonate(source, size * np.array(tracks + higher))
    return 0.08 * sound / sound.std() * np.minimum(1, np.minimum(time_s, seconds - time_s) / 0.02)


def vowel(formants_hz, seconds, pitch_hz=120, size=1.0):
    return voiced([(0, formants_hz), (seconds, formants_hz)], pitch_hz, size)


def syllable(onset_hz, vowel_hz, times_s, pitch_hz, size):
    """Formants that leave a consonant's at the first time, reach a vowel's at the second, and end at the third."""
    return voiced([(0, onset_hz), *zip(times_s, (onset_hz, vowel_hz, vowel_hz), strict=True)], pitch_hz, size)


def hiss(seconds, low_hz, high_hz=7600, level=0.02):
    noise = np.random.default_rng(1).standard_normal(int(seconds * RATE))
    noise = sosfilt(butter(4, (low_hz, min(high_hz, 7800)), "bandpass", fs=RATE, output="sos"), noise)
    time_s = np.arange(len(noise)) / RATE
    return level * noise / noise.std() * np.minimum(1, np.minimum(time_s, seconds - time_s) / min(0.04, seconds / 8))


def word(*parts):
    """The parts in turn, after 0.3 s of a quiet room."""
    sound = np.concatenate([np.zeros(int(0.3 * RATE)), *parts, np.zeros(int(0.3 * RATE))])
    return sound + hush(len(sound) / RATE + 1)[: len(sound)]


def mix(one, other, share):
    return tuple(np.array(one, float) ** (1 - share) * np.array(other, float) ** share)


def noises(seconds):
    """What a microphone hears when nobody speaks."""
    time_s, white = np.arange(int(seconds * RATE)) / RATE, hush(seconds) * 1e4
    rumble = lfilter([1], [1, -0.97], white)
    return {
        "digital silence": 0 * white,
        "quiet room": 3e-4 * white,
        "hum": 0.02 * sum(np.sin(2 * np.pi * 50 * n * time_s) / n for n in (1, 2, 3, 5, 7)) + 1e-4 * white,
        "60 Hz hum": 0.01 * np.sin(2 * np.pi * 60 * time_s) + 0.005 * np.sin(2 * np.pi * 120 * time_s),
        "fan": 0.02 * rumble / rumble.std() * (1 + 0.15 * np.sin(2 * np.pi * 23 * time_s)),
        "loud hiss": 0.05 * white,
    }
