import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vtlive.audio.file import write_wav
from vtlive.errors import VtliveError
from vtlive.phones.speak import speak
from vtlive.studio.cutting import Cutter, cut_file, cut_sound

RATE = speak("a").sample_rate
WORDS = [speak(word).samples for word in ("red", "cupcake", "sock")]


def quiet(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def in_a_room(*parts, noise=0.001):
    sound = np.concatenate([piece for part in parts for piece in (quiet(0.5), part)] + [quiet(0.6)])
    return (sound + np.random.default_rng(0).normal(0, noise, len(sound))).astype(np.float32)


def tone(seconds, hertz=400):
    return 0.2 * np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE)


@pytest.mark.parametrize(("gain", "noise"), [(1, 0), (1, 0.006), (0.08, 0.0002)])
def test_each_word_is_cut_whole(gain, noise):
    takes = Cutter(RATE).push(in_a_room(*(gain * word for word in WORDS), noise=noise))
    assert len(takes) == len(WORDS)
    for take, word in zip(takes, WORDS, strict=True):
        assert take.samples @ take.samples > 0.99 * gain**2 * (word @ word)
        assert take.duration_s < len(word) / RATE + 0.3


@settings(max_examples=8)
@given(st.integers(100, 30000))
def test_any_chunking_gives_the_same_takes(size):
    sound, cutter = in_a_room(*WORDS[:2]), Cutter(RATE)
    takes = [take for at in range(0, len(sound), size) for take in cutter.push(sound[at : at + size])]
    for take, whole in zip(takes, Cutter(RATE).push(sound), strict=True):
        np.testing.assert_array_equal(take.samples, whole.samples)


def test_a_held_sound_is_one_attempt_and_a_key_is_none():
    click = np.random.default_rng(0).normal(0, 0.2, 900) * np.exp(-np.arange(900) / 200)
    (take,) = Cutter(RATE).push(in_a_room(click, tone(6), np.r_[click, quiet(0.08), click]))
    assert take.duration_s == pytest.approx(6.5, abs=0.1)


def test_words_are_found_again_after_a_fan_starts():
    fan = in_a_room(quiet(14), *WORDS, noise=0.005)
    assert len(Cutter(RATE).push(np.r_[quiet(1), fan])) == len(WORDS)


def test_a_file_trimmed_to_its_word_is_one_attempt(tmp_path):
    assert len(cut_sound(np.trim_zeros(WORDS[0]), RATE)) == 1
    write_wav(path := tmp_path / "nothing.wav", in_a_room(quiet(1)), RATE)
    with pytest.raises(VtliveError, match="holds no attempt"):
        cut_file(path)
