"""The shipped audio model shows what was said, holds still, and ignores what is not speech."""

import numpy as np
import pytest
from tract_checks import hear, overlaps
from voices import MAN, RATE, noises, vowel, word

from vtlive.engine import animate, load_model
from vtlive.phones.speak import speak


def tongue_distance_mm(a, b):
    return float(np.linalg.norm(a.contour("tongue").mean(0) - b.contour("tongue").mean(0), axis=1).mean())


def tongue_rms_mm(frames):
    tongue = frames.contour("tongue")
    return float(np.sqrt(((tongue - tongue.mean(0)) ** 2).sum(-1).mean()))


@pytest.mark.parametrize(("pitch_hz", "size"), [(80, 1), (130, 1), (220, 1.17), (300, 1.3), (450, 1.3)])
def test_a_held_vowel_has_its_shape_and_stays_still(pitch_hz, size):
    meant = {symbol: animate([(symbol, 600)], "en")[15:16] for symbol in "iɑu"}
    for symbol in meant:
        frames = hear(word(vowel(MAN[symbol], 5, pitch_hz, size)))[35:290]
        assert min(meant, key=lambda other: tongue_distance_mm(frames, meant[other])) == symbol
        assert tongue_rms_mm(frames) < 0.5
        assert frames.track("confidence").mean() > 0.7


def test_confidence_falls_at_a_pitch_too_high_for_formants():
    assert hear(word(vowel(MAN["i"], 1, 650, 1.3)))[25:65].track("confidence").mean() < 0.4


@pytest.mark.parametrize("name", noises(1))
def test_a_minute_without_speech_is_at_rest_and_harms_no_word(name):
    said, rest = word(vowel(MAN["i"], 0.4), vowel(MAN["ɑ"], 0.4)), load_model("audio").rest
    frames = hear(np.r_[noises(60)[name][: 3333 * 288], said])
    assert np.sqrt(((frames[:3333].contour("tongue") - rest.contour("tongue")) ** 2).sum(-1).mean()) < 0.1
    for part in (slice(25, 37), slice(47, 59)):
        assert tongue_distance_mm(frames[3333:][part], hear(said)[part]) < 1.5


def test_confidence_falls_on_noise_and_on_a_whistle():
    whistle = 0.1 * np.sin(2 * np.pi * 1400 * np.arange(2 * RATE) / RATE)
    for sound in (noises(2)["fan"], noises(2)["loud hiss"], whistle):
        assert hear(sound)[20:].track("confidence").mean() < 0.3


def test_no_articulator_passes_through_another_when_listening():
    speech = speak("Think of five big dogs running along the beach with Pam and her young uncle.", "en")
    frames = hear(speech.samples, 18, speech.sample_rate)
    assert max(overlaps(frames).values(), default=0) <= 0.3
