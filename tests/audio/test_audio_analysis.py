import csv
import json

import numpy as np
import parselmouth
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from vtlive.audio.analysis import Analyser, Analysis, analyse, samples_to_next_frame
from vtlive.audio.file import read_audio
from vtlive.audio.mfcc import DCT, FLOOR, RECIPE, level_db, mel_filters, power_spectra
from vtlive.audio.resample import Resampler
from vtlive.errors import VtliveError

RATES = [8000, 11025, 16000, 22050, 44100, 44101, 48000, 192000]


def noise(count, level=0.1):
    return np.random.default_rng(0).normal(0, level, count).astype(np.float32)


def vowel(pitch_hz, formants_hz=(730, 1090, 2440), rate=16000):
    harmonics = np.arange(1, 3900 // pitch_hz)
    sound = (np.sin(2 * np.pi * pitch_hz * np.outer(np.arange(rate // 3) / rate, harmonics)) / harmonics).sum(1)
    for hz in formants_hz:
        radius = np.exp(-np.pi * (50 + 0.04 * hz) / rate)
        sound = scipy.signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hz / rate), radius**2], sound)
    return (0.1 * sound / sound.std()).astype(np.float32)


def test_the_recipe_is_enough_to_compute_the_same_mfccs():
    r, sound = json.loads(json.dumps(RECIPE)), noise(3000)
    mels = np.linspace(*(2595 * np.log10(1 + r[end] / 700) for end in ("low_hz", "high_hz")), r["bands"] + 2)
    corners, hz = 700 * (10 ** (mels / 2595) - 1), np.fft.rfftfreq(r["fft"], 1 / r["sample_rate"])
    padded, found = np.pad(sound, r["window"] // 2), analyse(sound, 16000).mfcc
    for k, row in enumerate(found):
        frame = padded[k * r["hop"] :][: r["window"]] * scipy.signal.get_window("hann", r["window"])
        power = np.abs(np.fft.rfft(frame, r["fft"])) ** 2
        bands = [
            power @ np.maximum(0, np.minimum((hz - a) / (b - a), (c - hz) / (c - b)))
            for a, b, c in zip(corners, corners[1:], corners[2:], strict=False)
        ]
        expected = scipy.fft.dct(np.log(np.add(bands, r["floor"])), norm="ortho")[: r["coefficients"]]
        np.testing.assert_allclose(row, expected, atol=1e-3)
    np.testing.assert_allclose(np.log(power_spectra(sound) @ mel_filters() + FLOOR) @ DCT, found, atol=1e-4)


@pytest.mark.parametrize("warp", [0.8, 1.25])
def test_a_warp_moves_a_tone_and_empties_no_band(warp):
    def loudest_band(hz, filters):
        return (power_spectra(np.sin(2 * np.pi * hz * np.arange(2000) / 16000))[3] @ filters).argmax()

    assert loudest_band(2000, mel_filters(warp)) == loudest_band(2000 * warp, mel_filters())
    assert mel_filters(warp).sum(0).min() > 0.5


@given(st.sampled_from(RATES), st.lists(st.integers(0, 2500), min_size=1, max_size=12))
def test_any_chunking_gives_the_same_frames_and_they_cover_the_sound(rate, sizes):
    sound = np.resize(vowel(140, rate=rate), sum(sizes)) + noise(sum(sizes), 0.003)
    analyser = Analyser(rate)
    chunks = np.split(sound, np.cumsum(sizes)[:-1])
    chunked = Analysis.join([*map(analyser.push, chunks), analyser.finish()])
    for part, whole in zip(chunked, analyse(sound, rate), strict=True):
        assert part.dtype == np.float32
        assert len(part) == -(-len(sound) * 1000 // (18 * rate))
        np.testing.assert_allclose(part, whole, atol=0.02)


@pytest.mark.parametrize("rate", RATES)
def test_a_frame_comes_as_soon_as_its_window_is_full(rate):
    analyser, count = Analyser(rate), 0
    for taken in range(1, rate // 16):
        if len(analyser.push(np.zeros(1, np.float32)).mfcc):
            late_ms = 1000 * taken / rate - (18 * count + 12.5)
            assert late_ms == pytest.approx(0) if rate == 16000 else 0 <= late_ms < 2.5
            count += 1
    assert count == 3


@pytest.mark.parametrize("rate", RATES)
def test_a_sender_can_tell_when_the_next_frame_is_due(rate):
    analyser, taken = Analyser(rate), 0
    for _ in range(500):
        wanted = samples_to_next_frame(taken, rate)
        assert len(analyser.push(np.zeros(wanted, np.float32)).mfcc) == 1
        taken += wanted
    assert 1000 * taken / rate < 499 * 18 + 15


@pytest.mark.parametrize("rate", [8000, 44100, 44101])
def test_resampling_neither_shifts_nor_drifts(rate):
    resampler, second = Resampler(rate, 16000), np.sin(2 * np.pi * 997 * np.arange(rate) / rate)
    sound = np.concatenate([*(resampler.push(second) for _ in range(60)), resampler.finish()])
    assert len(sound) == 60 * 16000
    np.testing.assert_allclose(
        sound[100:-100], np.sin(2 * np.pi * 997 * np.arange(len(sound)) / 16000)[100:-100], atol=1e-3
    )


@pytest.mark.parametrize(
    ("formants_hz", "lowest_hz"),
    [((270, 2290, 3010), 60), ((730, 1090, 2440), 60), ((300, 870, 2240), 60), ((1030, 1370, 3170), 100)],
    ids=["man i", "man ɑ", "man u", "child ɑ"],
)
def test_pitch_of_vowels_from_60_to_1000_hz(formants_hz, lowest_hz):
    for pitch_hz in np.geomspace(lowest_hz, 1000, 30):
        found = analyse(vowel(pitch_hz, formants_hz), 16000)
        np.testing.assert_allclose(found.pitch_hz[4:-2], pitch_hz, rtol=0.01)
        assert found.voicing[4:-2].min() > 0.5


@pytest.mark.parametrize(
    "sound",
    [np.zeros(32000), np.full(32000, 0.2), noise(32000), scipy.signal.lfilter([0.05], [1, -0.99], noise(32000))],
    ids=["silence", "offset", "hiss", "rumble"],
)
def test_what_is_not_a_voice_has_no_pitch(sound):
    found = analyse(sound, 16000)
    assert not found.pitch_hz.any()
    assert all(np.isfinite(track).all() for track in found)


def test_quiet_speech_differs_only_in_level():
    sound = vowel(120) + noise(5333, 0.001)
    loud, quiet = analyse(sound, 16000), analyse(sound * 10 ** (-30 / 20), 16000)
    np.testing.assert_allclose(quiet.mfcc[:, 1:], loud.mfcc[:, 1:], atol=0.02)
    np.testing.assert_allclose(quiet.pitch_hz, loud.pitch_hz, rtol=1e-3)
    np.testing.assert_allclose(loud.level_db[3:-2], -20, atol=0.7)
    np.testing.assert_allclose(quiet.level_db, loud.level_db - 30, atol=0.01)
    np.testing.assert_allclose(level_db(loud.mfcc), loud.level_db, atol=1.5)
    assert np.isfinite(level_db(np.full((1, 30), 1e6, np.float32))).all()


@pytest.mark.parametrize("bad", [np.nan, -np.inf, 1e30])
def test_refused_samples_change_nothing(bad):
    analyser, sound = Analyser(44100), noise(5000)
    with pytest.raises(VtliveError, match="NaN"):
        analyser.push(np.full(1000, bad, np.float32))
    np.testing.assert_array_equal(analyser.push(sound).mfcc, Analyser(44100).push(sound).mfcc)


@pytest.mark.parametrize("rate", [0, 7999, 192001])
def test_a_rate_out_of_range_is_refused(rate):
    with pytest.raises(VtliveError, match="8000 to 192000"):
        Analyser(rate)


def test_pitch_of_real_vowels(data):
    """Against the corpus's own pitch word by word, and Praat's frame by frame."""
    with (data / "vowels/vowels.csv").open(encoding="utf-8") as file:
        words = list(csv.DictReader(file))[::3]
    by_word, by_frame = [], []
    for word in words:
        sound, rate = read_audio(data / f"vowels/{word['word']}.flac")
        pitch_hz = analyse(sound, rate).pitch_hz
        time_s = np.arange(len(pitch_hz)) * 0.018 - 0.011  # the middle of the pitch window
        inside = (time_s > float(word["start_s"])) & (time_s < float(word["end_s"]))
        by_word.append(np.median(pitch_hz[inside]) / float(word["f0_hz"]))
        praat = parselmouth.Sound(sound.astype(float), rate).to_pitch(pitch_floor=70)
        by_frame.extend(pitch_hz[inside] / [praat.get_value_at_time(instant) for instant in time_s[inside]])
    words_right = np.mean(np.abs(np.subtract(by_word, 1)) < 0.2)
    frames_right = np.mean(np.abs(np.array(by_frame)[np.isfinite(by_frame)] - 1) < 0.2)
    print(f"pitch within 20 %: {words_right:.3f} of {len(words)} words, {frames_right:.3f} of frames")
    assert words_right > 0.97
    assert frames_right > 0.97
