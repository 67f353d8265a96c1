import shutil

import numpy as np
import pytest
from lab import run, sentence, traced, write_artspeech, write_grid, write_npz, write_span

from vtlive.errors import VtliveError
from vtlive.mri.corpus import load_corpus
from vtlive.mri.layouts import Scanner
from vtlive.mri.measures import p2cp
from vtlive.mri.sentences import split
from vtlive.tract import ARTICULATORS


def assert_like_the_speaker(corpus, numbers, within_mm):
    """In the same place, and running the same way."""
    for found, number in zip(corpus.sentences, numbers, strict=True):
        true = np.stack([sentence(number)[1].contour(name) for name in corpus.articulators], 1)
        assert found.contours.shape == true.shape
        assert np.nanmean(p2cp(found.contours, true), 0).max() < within_mm
        forward, backward = (np.nanmean(np.abs(found.contours - true[:, :, ::way]), (0, 2, 3)) for way in (1, -1))
        assert (forward < backward).all()


def test_npz_is_recentred_on_the_incisor_whichever_way_it_faces_and_runs(tmp_path):
    write_npz(tmp_path, 0)
    write_npz(tmp_path, 1, change=lambda a: {k: v if k == "time_s" else 9 - v[:, ::-1] for k, v in a.items()})
    corpus = load_corpus(tmp_path)
    assert corpus.articulators == ARTICULATORS
    assert corpus.problems == []
    assert_like_the_speaker(corpus, [0, 1], 1.2)
    assert [(t.phone.symbol, round(t.duration_ms)) for t in corpus.sentences[0].phones] == sentence(0)[0]


@pytest.mark.parametrize("later", [False, True])
def test_artspeech_is_cut_into_sentences(tmp_path, later):
    names = ("tongue", "lower-lip", "upper-incisor", "soft-palate", "arytenoid")
    write_artspeech(tmp_path / "1612" / "S7", [0, 1], names, later)
    if later:
        assert "--sync-shift" in str(load_corpus(tmp_path).problems[0])
    corpus = load_corpus(tmp_path, scanner=Scanner(sync_shift=0 if later else None))
    assert (corpus.speaker, corpus.articulators, corpus.problems) == ("1612", names, [])
    assert_like_the_speaker(corpus, [0, 1], 1.2)


def test_artspeech_labels_are_french_sampa_with_the_corpus_own_additions(tmp_path):
    labels = dict.fromkeys("ptkms", "R-trille") | dict.fromkeys("aiu", "a~")
    write_artspeech(tmp_path / "1612" / "S7", [0], ["tongue"], relabel=labels)
    grid = next(tmp_path.rglob("*.textgrid"))
    grid.write_text(grid.read_text().replace('"a~"', '"ih"', 1).replace('"a~"', '"E/"', 1))
    phones = [timed.phone for timed in load_corpus(tmp_path).sentences[0].phones]
    assert [phone.symbol for phone in phones[:5]] == ["", "ʀ", "", "ʀ", "e̞"]
    assert phones[6].segments[0].nasalised


def test_a_sync_shift_moves_the_film_earlier(tmp_path):
    write_artspeech(tmp_path / "1612" / "S7", [0], ("tongue", "upper-incisor"), later=True)
    plain, shifted = (load_corpus(tmp_path, scanner=Scanner(sync_shift=n)).sentences[0].contours for n in (0, 9))
    np.testing.assert_allclose(shifted[:40], plain[10:50], atol=0.01)  # 9 frames of 20 ms are 10 of 18


def test_span_finds_its_pixel_size_and_frame_rate_or_asks(tmp_path):
    write_span(tmp_path / "a.mat", 0)
    write_span(tmp_path / "b.mat", 1, rate=83.28)
    write_span(tmp_path / "c.mat", 2, rate=40)
    corpus = load_corpus(tmp_path)
    assert len(corpus.articulators) == 8
    assert_like_the_speaker(corpus, [0, 1], 1.2)
    (problem,) = corpus.problems
    assert problem.path.name == "c.mat"
    assert "--frame-rate" in problem.message


def test_a_real_span_track_is_a_tract_of_human_size(data, tmp_path):
    shutil.copy(data / "mri" / "span_track.mat", tmp_path / "track.mat")
    (tmp_path / "track.lab").write_text("0 2.5 a\n2.5 5.05 i\n")
    corpus = load_corpus(tmp_path)
    mean = dict(zip(corpus.articulators, corpus.sentences[0].contours.mean(0), strict=True))
    assert -95 < mean["pharynx"][25, 0] < -60
    assert 5 < mean["upper-lip"][:, 0].max() < 30
    assert mean["tongue"][0, 0] < -55 < -15 < mean["tongue"][40, 0]


def test_tails_and_stray_points_are_clipped(tmp_path):
    def untidy(arrays):
        tongue = arrays["tongue"]
        root = tongue[:, :1] - np.array([[0, 45], [0, 36], [0, 27], [0, 18]])
        return arrays | {"tongue": np.concatenate([root, tongue, tongue[:, 3:4]], 1)}

    write_npz(tmp_path, 0, change=untidy)
    tongue, true = load_corpus(tmp_path).sentences[0].contours[:, 0], sentence(0)[1].contour("tongue")
    assert (tongue[:, 0, 1] > true[:, 0, 1] - 12).all()
    assert np.abs(tongue[:, -1] - true[:, -1]).mean() < 2


def test_short_gaps_are_bridged_and_long_ones_stay_missing(tmp_path):
    def gaps(arrays):
        arrays["tongue"][40:55] = np.nan
        return {name: np.delete(array, [20, 21], 0) for name, array in arrays.items()}

    write_npz(tmp_path, 0, change=gaps)
    write_npz(tmp_path, 1, [name for name in ARTICULATORS if name != "pharynx"])
    corpus = load_corpus(tmp_path)
    missing = np.isnan(corpus.sentences[0].contours).any((2, 3))
    assert missing[40:55, 0].all()
    assert not missing[:39].any()
    assert not missing[:, 1:].any()
    assert np.isnan(corpus.sentences[1].contours[:, ARTICULATORS.index("pharynx")]).all()
    listed = "\n".join(map(str, corpus.problems))
    assert "000.npz: 2 frames were dropped" in listed
    assert "tongue in 15 of" in listed
    assert "001.npz: missing or lost by the tracker: pharynx" in listed


def test_check_lists_each_fault_by_file_and_keeps_the_rest(tmp_path, capsys):
    for number in range(8):
        write_npz(tmp_path, number)
    (tmp_path / "001.TextGrid").unlink()
    (tmp_path / "002.npz").write_bytes(b"PK not a zip")
    write_grid(tmp_path / "003.TextGrid", [3], relabel={sentence(3)[0][1][0]: "zzq7"})
    write_npz(tmp_path, 4, change=lambda a: a | {"time_s": a["time_s"][::-1]})
    write_npz(tmp_path, 5, change=lambda a: {k: v if k == "time_s" else v / 10 for k, v in a.items()})
    write_npz(tmp_path, 6, change=lambda a: a | {"time_s": a["time_s"] * 1000})
    (tmp_path / "007.wav").write_bytes(b"RIFF")
    assert run("train", tmp_path, "--check") == 1
    printed = capsys.readouterr()
    causes = ["no TextGrid", "cannot be read", "zzq7", "does not rise", "millimetres", "in seconds", "without sound"]
    for number, (line, cause) in enumerate(zip(printed.err.splitlines(), causes, strict=True), 1):
        assert f"{number:03}." in line
        assert cause in line
    assert "2 sentences" in printed.out


def test_another_recordings_annotation_is_listed(tmp_path):
    write_npz(tmp_path, 0, ["tongue"])
    write_grid(tmp_path / "000.TextGrid", [1, 2])
    assert "belong together" in "".join(map(str, load_corpus(tmp_path).problems))


@pytest.mark.parametrize(("extra_s", "listed"), [(0.05, False), (0.5, True), (-0.5, True)])
def test_half_a_second_between_film_and_annotation_is_listed_however_long_they_are(tmp_path, extra_s, listed):
    duration_s = write_grid(tmp_path / "a.TextGrid", [0] * 20)
    tongue = traced([0] * 20, 20)[1]["tongue"]
    np.savez(tmp_path / "a.npz", time_s=np.linspace(0, duration_s - extra_s, len(tongue)), tongue=tongue)
    assert ("belong together" in "".join(map(str, load_corpus(tmp_path).problems))) == listed


def test_a_textgrid_and_a_wav_are_preferred_to_other_files_of_their_name(tmp_path):
    write_npz(tmp_path, 0, ["tongue"], sound=True)
    for suffix in ("avi", "mp3", "json", "txt", "csv"):
        (tmp_path / f"000.{suffix}").write_text("something else")
    corpus = load_corpus(tmp_path)
    assert corpus.problems == []
    assert corpus.sentences[0].mfcc is not None


def test_two_speakers_are_never_mixed_unasked(tmp_path):
    write_npz(tmp_path / "anna", 0)
    write_npz(tmp_path / "ben", 1)
    with pytest.raises(VtliveError, match="--speaker anna or ben"):
        load_corpus(tmp_path)
    with pytest.raises(VtliveError, match="no speaker 'carl'"):
        load_corpus(tmp_path, ["carl"])
    assert [s.name for s in load_corpus(tmp_path, ["ben"]).sentences] == ["001"]
    assert len(load_corpus(tmp_path, ["anna", "ben"]).sentences) == 2


def test_without_a_sentence_tier_a_recording_is_cut_at_long_pauses(tmp_path):
    time_s, lines = traced([0, 1], 50)
    np.savez(tmp_path / "a.npz", time_s=time_s, **lines)
    (tmp_path / "a.lab").write_text("0.1 0.4 a\n0.4 0.5 sil\n0.5 0.7 i\n0.7 1.9 sil\n1.9 2.3 u\n")
    found = ["".join(timed.phone.symbol for timed in each.phones) for each in load_corpus(tmp_path).sentences]
    assert found == ["ai", "u"]


def test_folds_share_one_test_set_and_keep_repeats_together(tmp_path):
    for number in range(10):
        write_npz(tmp_path, number, ["tongue"])
    for suffix in (".npz", ".TextGrid"):
        shutil.copy(tmp_path / f"004{suffix}", tmp_path / f"again{suffix}")
    sentences = load_corpus(tmp_path).sentences
    folds = [[[each.name for each in part] for part in split(sentences, fold, 3)] for fold in range(3)]
    for training, validation, test in folds:
        assert test == ["000", "004", "008", "again"]
        assert sorted(training + validation + test) == [each.name for each in sentences]
    assert sorted(name for fold in folds for name in fold[1]) == sorted(folds[0][0] + folds[0][1])
