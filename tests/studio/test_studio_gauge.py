from dataclasses import replace

import numpy as np
import pytest
from child_continua import CONTINUA, token
from voices import RATE, hiss, vowel, word

from vtlive.audio.resample import resample
from vtlive.errors import VtliveError
from vtlive.phones.speak import speak
from vtlive.studio.alignment import distances, warp
from vtlive.studio.calibration import PROMPTS, Calibration, answer, calibrate
from vtlive.studio.contrasts import R_VOWEL_HINT, SUBSTITUTES
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import NARROW_BAND, PASS, gauge_for
from vtlive.studio.hearing import HeardTake
from vtlive.studio.lesson import Lesson
from vtlive.studio.live_gauge import LiveGauge
from vtlive.studio.practice_target import Models, Target
from vtlive.studio.store import ClientProfile

MODELS = Models.load()
CHILD = 1.3, 270
EEE, AAH, OOO, IH = (270, 2290, 3010), (730, 1090, 2440), (300, 870, 2240), (430, 1900, 2550)


def judge(ipa, take, client=None):
    return Lesson(Target(ipa, ipa), MODELS, client).hear(take, 1, 0.0, False)[0]


def held(formants_hz):
    return Take(word(vowel(formants_hz, 0.6, *CHILD[::-1])).astype(np.float32), RATE)


def calibration(*vowels):
    sentence = speak("We found a tiny puppy at home")
    takes = [*map(held, vowels), Take(sentence.samples, round(1.25 * sentence.sample_rate))]
    return calibrate([answer(*pair, MODELS) for pair in zip(PROMPTS, takes, strict=True)], MODELS)


@pytest.mark.parametrize("pair", [("ɹ", "w"), ("s", "ʃ"), ("ɝ", "ʊ"), ("ɝ", "ʌ"), ("i", "ɪ")], ids="/".join)
def test_a_childs_target_passes_and_its_substitute_does_not(pair):
    wrong, right = (judge(CONTINUA[pair].format(pair[0]), token(pair, share, *CHILD)) for share in (0, 1))
    assert wrong.score < PASS <= right.score
    assert not right.hint


def test_a_childs_k_does_not_pass_as_t():
    t, k = (judge("tɑ", token(("k", "t"), share, *CHILD)).score or 0 for share in (0, 1))
    assert k < PASS <= t


def test_f3_is_measured_and_no_hint_for_r_names_the_tip():
    attempt = judge("ɝ", token(("ɝ", "ʊ"), 0, *CHILD))
    assert attempt.f3_hz == pytest.approx(2240 * CHILD[0], rel=0.06)
    assert attempt.hint == R_VOWEL_HINT
    assert not any("tip" in hint for hint in [R_VOWEL_HINT, *SUBSTITUTES["ɹ"].values()])


def test_either_r_counts_and_the_chosen_one_is_drawn():
    take, target = token(("ɹ", "w"), 1, 1.0, 120), Target("", "ɹɑ")
    lessons = [Lesson(target, MODELS, ClientProfile(1, "", retroflex=way)) for way in (False, True)]
    (bunched, frames), (retroflex, _) = (lesson.hear(take, 1, 0.0, False) for lesson in lessons)
    assert bunched == retroflex
    assert [lesson.assumption for lesson in lessons] == ["Bunched r, assumed", "Retroflex r, assumed"]
    row = lessons[0].in_step(frames)[1]
    tongues = [lesson.as_shown(frames).contour("tongue") for lesson in lessons]
    curled = lessons[1].demonstration.pose.contour("tongue")[0]
    assert np.linalg.norm(tongues[1][row] - curled) < np.linalg.norm(tongues[0][row] - curled)
    np.testing.assert_array_equal(tongues[0][row + 14], tongues[1][row + 14])  # the vowel
    assert lessons[0].gauge.closeness(lessons[1].demonstration.pose, None) >= PASS


@pytest.mark.parametrize(("rate", "noise"), [(8000, 0), (48000, 0), (48000, 0.001)])
def test_s_is_withheld_on_narrow_band_sound(rate, noise):
    narrow = resample(resample(token(("s", "ʃ"), 0.4, 1.0, 120).samples, RATE, 8000), 8000, rate)
    narrow = narrow + noise * np.random.default_rng(0).standard_normal(len(narrow), np.float32)
    attempt = judge("ʃɑ", Take(narrow, rate))
    assert (attempt.score, attempt.hint, attempt.doubt) == (None, "", NARROW_BAND)


def test_no_score_or_hint_on_bad_sound():
    take = held(IH)
    noisy = take.samples + np.random.default_rng(0).normal(0, 0.05, len(take.samples)).astype(np.float32)
    for samples, reason in ((np.clip(30 * take.samples, -1, 1), "loud"), (noisy, "nois")):
        attempt = judge("i", Take(samples, RATE))
        assert attempt.score is None and not attempt.hint and reason in attempt.doubt
    rustle = Take(word(hiss(0.3, 500)).astype(np.float32), RATE)
    assert Lesson(Target("", "hid"), MODELS).hear(rustle, 1, 0.0, False) is None


def test_stops_wait_for_the_end_and_some_sounds_have_no_gauge():
    assert not gauge_for(Target("", "ki"), MODELS.phonemes).live
    assert gauge_for(Target("", "y", language="fr"), MODELS.phonemes) is None
    assert judge("h", held(AAH)).score is None


@pytest.mark.parametrize(("formants_hz", "passes"), [(EEE, True), (OOO, False)])
def test_the_live_gauge_follows_a_held_vowel(formants_hz, passes):
    heard, live_gauge = (
        HeardTake(held(formants_hz), MODELS.audio),
        LiveGauge(gauge_for(Target("", "i"), MODELS.phonemes)),
    )
    for row in range(20, 45):
        live_gauge.follow(heard.frames[row : row + 1], speaking=True)
        live_gauge.listen(Take(heard.take.samples[288 * (row - 8) : 288 * row], RATE))
    assert (live_gauge.score >= PASS) == passes


def test_calibration_does_not_teach_an_error():
    wrong = calibration(IH, AAH, OOO)
    assert [sample.vowel for sample in wrong.samples] == ["ɑ", "u"]
    assert judge("i", held(IH), ClientProfile(1, "", calibration=wrong.to_bytes())).score < PASS
    with pytest.raises(VtliveError, match="two of the three"):
        calibration(AAH, EEE, EEE)


def test_calibration_finds_the_size_and_leaves_consonants_alone():
    found = calibration(EEE, AAH, OOO)
    client, take = ClientProfile(1, "", calibration=found.to_bytes()), token(("ɹ", "w"), 0.5, *CHILD)
    assert Calibration.read(client.calibration) == found
    assert found.voice().shift[2] > 0.03
    assert judge("ɹɑ", take, client) == replace(judge("ɹɑ", take), calibrated=True)
    lesson = Lesson(Target("", "kɛ"), MODELS, client)
    frames = lesson.demonstration.frames
    moved_mm = np.abs(lesson.as_shown(frames).contours - frames.contours).max((1, 2, 3))
    assert moved_mm[frames.track("TBCD") <= 0.5].max() <= 0.5 < moved_mm.max() <= 4.001


def test_warp_follows_a_change_of_pace():
    model = np.sin(np.arange(40)[:, None] / np.array([3.0, 7.0]))
    rows = np.r_[0:10, np.repeat(np.arange(10, 20), 4), 21:40:2]
    np.testing.assert_array_equal(warp(distances(model[rows], model)), rows)
    assert warp(distances(model[[0, 39]], model)).tolist() == [0, 39]
