import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vtlive.engine import animate, load_model
from vtlive.learn import vtl
from vtlive.recipes import area_table as fitting
from vtlive.tract import CONTACT_MM
from vtlive.tract.air import TABLE, air_column, nasal_cm2
from vtlive.tract.tube import resample, resonances_hz


def columns(frames):
    return [
        air_column(each, frames.articulators, side)
        for each, side in zip(frames.contours, frames.track("lateral"), strict=True)
    ]


def between(vowel, consonant):
    """The middle frames of a consonant between two vowels."""
    return animate([(vowel, 180), (consonant, 108), (vowel, 180)])[12:15]


def test_a_plain_tube_resonates_at_odd_quarter_waves():
    open_end_cm = 0.8 * np.sqrt(1 / np.pi)
    expected = 35_000 / 4 / (17.5 + open_end_cm) * np.array([1, 3, 5])
    np.testing.assert_allclose(resonances_hz(np.ones(44), 175)[:3], expected, rtol=0.003)


def test_the_stock_vowels_have_the_formants_of_vocaltractlabs_tubes():
    model, vowels = load_model("phonemes"), np.array([vtl.stock(name) for name in fitting.VOWELS])
    table = json.loads(TABLE.read_bytes())["stations"]
    assert np.abs(fitting.formant_errors(model, vowels, np.array(table))).max() < 0.1


def test_the_fit_learns_a_table_from_few_shapes():
    cases = fitting.examples(load_model("phonemes"), 90, seed=0)
    table, errors = fitting.air.SPREAD @ fitting.fit(cases[:-10], steps=2), []
    for cuts, target in cases[-10:]:
        column = fitting.air.from_cuts(cuts, table)
        errors.append(resonances_hz(column.areas_cm2(44), column.length_mm)[:2] / resonances_hz(*target)[:2] - 1)
    assert np.abs(errors).mean() < 0.08


@pytest.mark.parametrize("vowel", "aiu")
@pytest.mark.parametrize(("stop", "place"), [("b", (0.9, 1)), ("d", (0.75, 0.95)), ("ɡ", (0.45, 0.82))])
def test_a_stop_is_zero_at_its_place_with_any_number_of_sections(vowel, stop, place):
    column = columns(between(vowel, stop))[1]
    assert all(column.areas_cm2(sections).min() == 0 for sections in (1, 8, 44, 500))
    assert place[0] < np.flatnonzero(column.areas_cm2(200) == 0).mean() / 200 < place[1]


@pytest.mark.parametrize("vowel", "aiu")
@pytest.mark.parametrize("consonant", "lsʃfθjw")
def test_air_passes_in_laterals_fricatives_and_glides(vowel, consonant):
    assert all(column.areas_cm2(44).min() > 0.02 for column in columns(between(vowel, consonant)))


def test_the_column_shuts_when_the_tract_variables_do():
    frames = animate([(phone, 75) for phone in "abidukitapunikomeŋadiɡu"])
    least_mm = np.min([frames.track(name) for name in ("LA", "TTCD", "TBCD")], axis=0)
    shut = np.array([column.areas_cm2(44).min() == 0 for column in columns(frames)])
    assert shut[least_mm < CONTACT_MM - 0.1].all()
    assert not shut[least_mm > CONTACT_MM + 0.1].any()
    assert 20 < shut.sum() < 70


def test_the_nose_opens_for_nasals_only():
    assert nasal_cm2(between("a", "m").track("VEL")[1]) > 0.3
    assert nasal_cm2(between("a", "b").track("VEL")[1]) == 0


def test_the_centre_line_runs_from_the_folds_to_the_lips_and_rounding_lengthens_it():
    frames = animate([("i", 360), ("u", 360)])
    spread, rounded = columns(frames[10:11])[0], columns(frames[32:33])[0]
    line = rounded.centre_mm(200)
    assert np.linalg.norm(line[0] - frames.contour("vocal-folds")[32].mean(axis=0)) < 5
    assert 0 < line[-1, 0] < frames.contour("lower-lip")[32, :, 0].max()
    assert np.linalg.norm(np.diff(line, axis=0), axis=1).sum() == pytest.approx(rounded.length_mm, rel=0.02)
    assert 150 < spread.length_mm < rounded.length_mm - 5 < 200
    assert rounded.widths_mm(200)[-25:].min() == pytest.approx(frames.track("LA")[32], abs=1)


def test_another_anatomy_needs_no_landmarks():
    rest = load_model("phonemes").rest
    contours, names = rest.contours[0], rest.articulators
    whole = air_column(contours, names)
    reordered = air_column(contours[::-1, ::-1], names[::-1])
    np.testing.assert_allclose(reordered.areas_cm2(44), whole.areas_cm2(44), rtol=1e-3)
    assert air_column(0.8 * contours, names).length_mm == pytest.approx(0.8 * whole.length_mm, rel=0.01)
    without_larynx = air_column(contours[:8], names[:8])
    np.testing.assert_allclose(without_larynx.formants_hz()[:2], whole.formants_hz()[:2], rtol=0.15)
    assert air_column(contours[:3], names[:3]) is None


@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 0.01, 1, 30, 3000, np.nan]), st.booleans())
def test_any_contours_give_a_finite_column_or_none(seed, noise_mm, alone):
    rest = load_model("phonemes").rest
    noise = noise_mm * np.random.default_rng(seed).standard_normal(rest.contours[0].shape)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        column = air_column(noise + (0 if alone else rest.contours[0]), rest.articulators)
        if column is not None:
            assert np.isfinite([*column.areas_cm2(44), *column.formants_hz(), *column.centre_mm(9).ravel()]).all()


def test_resampling_keeps_a_constriction_shorter_than_a_section():
    places_mm, areas = np.arange(171.0), np.where(np.abs(np.arange(170) - 140) < 2, 0.1, 4.0)
    coarse, fine = (resonances_hz(resample(places_mm, areas, count), 170)[0] for count in (44, 170))
    assert coarse == pytest.approx(fine, rel=0.1)
