import numpy as np
import pytest
import torch
from lab import sentence
from scipy.stats import ttest_rel

from vtlive.mri.measures import VARIABLES, correlation, p2cp, tract_variables
from vtlive.mri.ribeiro import MeanContours, PaperNetwork
from vtlive.mri.scores import Score, Scorer, p_values
from vtlive.mri.sentences import Sentence
from vtlive.phones import TimedPhone, parse_phone


def spoken(phones, contours):
    return Sentence("s", "", [TimedPhone(parse_phone(symbol), ms) for symbol, ms in phones], contours)


def test_p2cp_is_the_papers_equation():
    one, other = np.random.default_rng(0).normal(50, 20, (2, 7, 3, 50, 2)).astype(np.float32)
    distances = np.linalg.norm(one[:, :, :, None] - other[:, :, None], axis=-1)
    np.testing.assert_allclose(p2cp(one, other), (distances.min(2).mean(2) + distances.min(3).mean(2)) / 2, atol=1e-3)


def test_correlation_skips_gaps_and_is_zero_for_what_keeps_still():
    one, other = np.random.default_rng(0).normal(size=(2, 30, 3))
    other[:5, 0], one[:, 1], other[:, 2] = np.nan, 4.0, np.nan
    np.testing.assert_allclose(correlation(one, other), [np.corrcoef(one[5:, 0], other[5:, 0])[0, 1], 0, np.nan])


def test_variables_measured_on_contours_agree_with_the_published_ones():
    frames = sentence(0)[1]
    published = np.stack([frames.track(name) for name in VARIABLES], 1)
    assert np.abs(tract_variables(frames.contours, frames.articulators) - published).mean(0).max() < 0.5


def test_the_baseline_weights_frames_by_a_softmin_of_their_place_in_the_phone():
    values = np.array([0, 10, 50, 50, 1, 2, 3, 4], np.float32)
    baseline = MeanContours(
        [spoken([("a", 36), ("t", 36), ("a", 72)], values[:, None, None, None] * np.ones((1, 50, 2), "f4"))]
    )
    found = baseline(spoken([("a", 54), ("k", 18)], np.zeros((4, 1, 50, 2), np.float32)))[:, 0, 0, 0]
    weights = np.exp(-np.abs(np.arange(3)[:, None] / 3 - [0, 0.5, 0, 0.25, 0.5, 0.75]))
    np.testing.assert_allclose(found, [*(weights @ [0, 10, 1, 2, 3, 4] / weights.sum(1)), values.mean()], rtol=1e-5)


def test_the_papers_network_has_its_authors_size_and_sees_the_future():
    torch.manual_seed(0)
    network = PaperNetwork([str(number) for number in range(44)], np.zeros((11, 50, 2), np.float32))
    assert sum(parameter.numel() for parameter in network.parameters()) == 1_865_036
    assert not torch.equal(*network(torch.tensor([[1, 1], [2, 2], [3, 4]]))[0])


def test_the_speaker_scores_perfectly_and_a_shifted_copy_does_not():
    phones, frames = sentence(0)
    scorer = Scorer([spoken(phones, frames.contours)], frames.articulators)
    same, lagging = scorer(lambda each: each.contours), scorer(lambda each: np.roll(each.contours, 6, 0))
    assert same["p2cp_mm", "mean"].mean < 0.02
    assert same["r", "LA"].mean == pytest.approx(1)
    assert same["vowel_error_mm", "TBCD"].mean == 0
    assert lagging["p2cp_mm", "tongue"].mean > 1
    assert lagging["r", "LA"].mean < 0.8
    assert {key: score.mean for key, score in scorer.closures().items()} == {
        key: score.mean for key, score in same.items() if key[0] == "closed"
    }


def test_t_tests_pair_folds_or_else_sentences():
    values = np.random.default_rng(0).normal(size=(2, 3, 9))
    one, other = ([{("r", "LA"): Score(fold, np.ones(9))} for fold in method] for method in values)
    assert p_values(one, other)["r"]["LA"] == pytest.approx(ttest_rel(*values.mean(2)).pvalue)
    assert p_values(one[:1], other[:1])["r"]["LA"] == pytest.approx(ttest_rel(*values[:, 0]).pvalue)
