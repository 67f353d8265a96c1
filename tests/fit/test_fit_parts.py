from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np
import pytest
import torch
from scipy.integrate import solve_ivp

from vtlive import FRAME_S
from vtlive.audio.analysis import analyse
from vtlive.engine import animate, load_model
from vtlive.errors import VtliveError
from vtlive.fit import descent, random_search
from vtlive.fit.original import CEPSTRA, listen, log_bands
from vtlive.fit.result import frames_of
from vtlive.fit.start import find_segments, find_start
from vtlive.fit.surrogate import Harmonics, load_surrogate
from vtlive.fit.synthesis import attempt
from vtlive.fit.target_approximation import GROUPS, NAMES, Targets, time_constants_s
from vtlive.learn import vtl
from vtlive.learn.vtl_sound import synthesize
from vtlive.phones import TimedPhone, parse_phone
from vtlive.phones.segment import PAUSE


def stock_targets(names, ends_s, tau_s=0.012):
    values = torch.tensor(np.pad([vtl.stock(name) for name in names], ((0, 0), (0, len(NAMES) - vtl.SHAPE)))).float()
    together = torch.zeros(len(names) - 1, len(GROUPS))
    return Targets(list(names), np.array(ends_s), values, time_constants_s(tau_s), together)


def say(symbols, each_ms=150, pitch_hz=120.0, warp=1.0):
    """VocalTractLab's sound for English phones, their frames, and the phones."""
    frames = animate([(symbol, each_ms) for symbol in symbols.split()], "en")
    voiced = frames.track("voicing") > 0.5
    sound = synthesize(
        frames.states[:, : len(NAMES)], np.full(len(frames), pitch_hz), voiced, np.ones_like(voiced), warp
    )
    return sound, frames, [TimedPhone(parse_phone(symbol, language="en"), each_ms) for symbol in symbols.split()]


def test_the_path_is_a_damped_system_whose_state_crosses_boundaries():
    targets, tau_s, column = stock_targets("aiua", [0.1, 0.15, 0.21, 0.4], 0.02), 0.02, NAMES.index("TCX")
    onsets_s, goals = targets.onsets_s[:, 0].numpy(), targets.values[:, column].numpy()

    def change(time_s, stages):
        return (np.r_[goals[np.searchsorted(onsets_s, time_s)], stages[:-1]] - stages) / tau_s

    times_s = np.arange(22) * FRAME_S
    solved = solve_ivp(change, (0, 0.4), np.full(4, goals[0], float), t_eval=times_s, max_step=2e-4).y[-1]
    np.testing.assert_allclose(targets.path(22)[:, column], solved, atol=0.01)
    assert solved.max() < goals[1] - 0.3  # the short /i/ is undershot


def test_a_long_path_reaches_every_target():
    targets = stock_targets("ai" * 20, 0.27 * np.arange(1, 41))
    torch.testing.assert_close(targets.path(600)[9::15], targets.values, atol=0.01, rtol=0)


def test_segments_are_found_where_the_features_step():
    steps = np.repeat([[0.0], [2], [-1], [1]], [9, 3, 12, 6], 0)
    assert list(find_segments(steps + np.random.default_rng(0).normal(0, 0.1, steps.shape))) == [9, 12, 24, 30]


def test_gates_make_stops_silent_and_fricatives_hiss():
    sound, _, _ = say("ɑ p ɑ s ɑ")
    bands = log_bands(sound)
    vowel, stop, fricative = (bands[round(time_s / FRAME_S)] for time_s in (0.39, 0.21, 0.53))
    assert stop.max() < vowel.max() - 6
    assert fricative.argmax() > 30 > 15 > vowel.argmax()


@pytest.mark.parametrize("warp", [1.0, 1.3])
def test_the_surrogate_predicts_the_synthesizer_at_any_size(warp):
    def missed(said, predicted):
        sound, states = say(said, 200, 130 * warp, warp)[0], animate([(predicted, 200)], "en").states[5:6, : len(NAMES)]
        voice = Harmonics.of(np.array([130 * warp]), np.ones(1))
        bands = load_surrogate()(torch.tensor(states), voice, torch.tensor(warp))[0].numpy()
        return np.linalg.norm((bands - log_bands(sound)[5]) @ CEPSTRA)

    assert missed("i", "i") < 0.4 * missed("i", "ɪ") + 1.5
    assert missed("ɑ", "ɑ") < 0.4 * missed("ɑ", "u")


def test_an_attempt_has_the_originals_length_pitch_and_timing():
    original = listen(np.pad(say("ɑ", 300, 210.0, 1.15)[0], (3000, 3001)))
    said = attempt(original, replace(stock_targets("e", [original.duration_s]), warp=1.2)).samples
    heard = analyse(said, 16000)
    assert len(said) == len(original.samples)
    np.testing.assert_allclose(heard.pitch_hz[14 : len(NAMES)], 210, rtol=0.02)
    np.testing.assert_allclose(heard.level_db[12:26], original.level_db[12:26], atol=2)
    assert np.abs(said[:1800]).max() < 1e-5


def test_descent_finds_a_childs_size_and_sound_with_the_larynx_in_place():
    sound, truth, _ = say("ɑ i", 200, 240.0, 1.35)
    original = listen(sound)
    start = find_start(original)
    tries = list(descent.search(original, start))
    best = min(tries, key=lambda tried: tried.error)
    assert best.error < 0.2 * attempt(original, stock_targets("@", [original.duration_s])).error
    assert best.targets.warp == pytest.approx(1.35, abs=0.08)
    larynx = best.targets.values[:, NAMES.index("HY")]
    assert descent.LARYNX_CM[0] - 1e-4 <= larynx.min() <= larynx.max() <= descent.LARYNX_CM[1] + 1e-4
    apart = frames_of(original, start, best.targets).contour("tongue") - truth.contour("tongue")
    assert np.linalg.norm(apart[3:-3], axis=-1).mean() < 4


def test_labelled_consonants_close_while_the_tongue_goes_on_to_the_vowel():
    sound, _, phones = say("ɑ m i")
    original = listen(sound)
    start = find_start(original, phones)
    frames = frames_of(original, start, next(descent.search(original, start)).targets)
    shut = np.flatnonzero(frames.track("LA") <= 0.5)
    assert {frames.phones[at] for at in shut[1:-1]} == {"m"}
    assert frames.track("VEL")[shut].min() > 0.5
    front_mm = frames.contour("tongue")[:, 15:30, 0].mean(1)
    assert front_mm[shut[-1]] > front_mm[shut[0]] + 2


def test_the_audio_models_guess_is_taken_by_name(monkeypatch):
    """As it must be while only the phoneme model has been rebuilt with another signal."""
    original, model = listen(say("ɑ", 200)[0]), load_model("phonemes")
    usual, about = find_start(original).states, model.description
    wider = {"state_names": (*about.state_names[:-1], "new", about.state_names[-1])}
    wider["rest_state"] = (*about.rest_state[:-1], 45.0, about.rest_state[-1])
    monkeypatch.setattr(model, "description", msgspec.structs.replace(about, **wider))
    np.testing.assert_array_equal(find_start(original).states, np.insert(usual, -1, 45.0, axis=1))


def test_segments_must_suit_the_sound():
    original, vowel = listen(say("ɑ", 200)[0]), parse_phone("a")
    assert find_start(original, [TimedPhone(vowel, 100), TimedPhone(PAUSE, 9000)]).labels == ["a", ""]
    assert find_start(original, [TimedPhone(vowel, 100)]).ends_s[-1] == pytest.approx(original.duration_s)
    with pytest.raises(VtliveError, match="go on after"):
        find_start(original, [TimedPhone(PAUSE, 900), TimedPhone(vowel, 20)])
    with pytest.raises(VtliveError, match="all pauses"):
        find_start(original, [TimedPhone(PAUSE, 100)])


def test_sound_in_a_labelled_pause_is_not_speech():
    sound, _, phones = say("ɑ", 200)
    assert listen(np.tile(sound, 3)).speech[20:].any()
    assert not listen(np.tile(sound, 3), phones).speech[20:].any()


def test_the_blade_drags_tip_and_body_by_a_fifth():
    dragged = dict(zip(NAMES, random_search.coupling()[NAMES.index("TBY")], strict=False))
    assert {name: share for name, share in dragged.items() if share} == {"TBY": 1, "TTY": 0.2, "TCY": 0.2}
    np.testing.assert_array_equal(random_search.coupling(False), np.eye(vtl.SHAPE))


def test_the_papers_search_is_seeded_improves_and_shares_targets():
    original = listen(say("ɑ i ɑ", 40)[0])

    def run(seed, count):
        return list(islice(random_search.search(original, list("aia"), np.array([0.04, 0.08, 0.14]), seed), count))

    tries = run(1, 16)
    assert [tried.error for tried in run(1, 2)] == [tried.error for tried in tries[:2]]
    assert run(2, 1)[0].error != tries[0].error > min(tried.error for tried in tries)
    first, second, third = tries[-1].targets.values
    assert torch.equal(first, third)
    assert not torch.equal(first, second)
