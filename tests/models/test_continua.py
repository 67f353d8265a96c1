"""As a sound moves by degrees from one phone to another, so does the shipped audio model's shape."""

import itertools
from functools import cache

import numpy as np
import pytest
from tract_checks import hear, tongue
from voices import MAN, RATE, hiss, mix, syllable, voiced, vowel, word

from vtlive import FRAME_S


def at(frames, time_s):
    return frames[round(time_s / FRAME_S) : round(time_s / FRAME_S) + 1]


def i_to_u(share, pitch_hz, size):
    return at(hear(word(vowel(mix(MAN["i"], MAN["u"], share), 0.4, pitch_hz, size))), 0.55)


def w_to_r(share, pitch_hz, size):
    """F3 falls, and nothing else changes."""
    start = (320, 900, mix([2300], [1450], share)[0])
    return at(hear(word(syllable(start, MAN["ɑ"], (0.16, 0.28, 0.5), pitch_hz, size))), 0.43)


def s_to_sh(share, pitch_hz, size):
    edge_hz = size * mix([4300], [2000], share)[0]
    onset = (450, 1500 + 300 * share, 2550)
    after = syllable(onset, MAN["ɑ"], (0, 0.06, 0.3), pitch_hz, size)
    return at(hear(word(hiss(0.2, edge_hz, edge_hz * 2.6), after)), 0.44)


def t_to_k(share, pitch_hz, size):
    """After a vowel: the burst sinks and narrows, and F2 and F3 pinch together."""
    edge = (300, *mix((1650, 2700), (1750, 2050), share))
    before = voiced([(0, MAN["ɑ"]), (0.17, MAN["ɑ"]), (0.23, edge)], pitch_hz, size)
    low_hz, high_hz = size * np.array(mix((3000, 6000), (1550, 2100), share))
    after = syllable((500, *edge[1:]), MAN["ɑ"], (0, 0.05, 0.25), pitch_hz, size)
    parts = (
        before,
        np.zeros(int(0.08 * RATE)),
        hiss(0.025, low_hz, high_hz, 0.03),
        hiss(0.035, low_hz, high_hz, 0.008),
        after,
    )
    return at(hear(word(*parts), 144), 0.58)


def tongue_mm(frame, first, end, axis):
    return tongue(frame, first, end)[..., "xy".index(axis)].mean()


# Each continuum, and the measure in millimetres that should rise along it.
CONTINUA = {
    "i to u": (i_to_u, lambda frame: -tongue_mm(frame, -26, -12, "x")),
    "w to ɹ": (w_to_r, lambda frame: tongue_mm(frame, -10, -2, "y")),
    "s to ʃ": (s_to_sh, lambda frame: tongue_mm(frame, -16, -8, "y")),
    "t to k": (t_to_k, lambda frame: tongue_mm(frame, -24, -16, "y") - tongue_mm(frame, -5, 1, "y")),
}
VOICES = {"man": (120, 1.0), "child": (260, 1.3)}


@cache
def steps_mm(continuum, voice):
    make, measure = CONTINUA[continuum]
    return np.diff([measure(make(share, *VOICES[voice])) for share in np.linspace(0, 1, 9)])


def cases(misses):
    """Every continuum in every voice. Those named are known to fail, for the reason given."""
    return pytest.mark.parametrize(
        ("continuum", "voice"),
        [
            pytest.param(*case, marks=pytest.mark.xfail(strict=True, raises=AssertionError, reason=misses[case]))
            if case in misses
            else case
            for case in itertools.product(CONTINUA, VOICES)
        ],
    )


@cases({("s to ʃ", "man"): "the blade ends only 1.5 mm higher than it began"})
def test_the_shape_travels(continuum, voice):
    assert steps_mm(continuum, voice).sum() > 2


@cases(
    {
        ("s to ʃ", "man"): "the lowest hisses lower the blade again",
        ("t to k", "man"): "the last step goes 2 mm back toward t",
        ("t to k", "child"): "the step before k goes 1.3 mm back toward t",
    }
)
def test_the_shape_never_turns_back(continuum, voice):
    assert steps_mm(continuum, voice).min() > -0.15 * steps_mm(continuum, voice).sum()


@cases({("t to k", voice): "the model chooses between two closures, within one step" for voice in VOICES})
def test_the_shape_never_leaps(continuum, voice):
    assert steps_mm(continuum, voice).max() < 0.6 * steps_mm(continuum, voice).sum()


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("continuum", ["i to u", "w to ɹ", "s to ʃ"])
def test_vowels_glides_and_hisses_cover_2_mm_and_never_step_back_1_mm(continuum, voice):
    steps = steps_mm(continuum, voice)
    range_mm = np.ptp(np.r_[0, steps.cumsum()])
    assert range_mm > 2 and steps.sum() > 0.4 * range_mm
    assert steps.min() > -1
