import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from praatio import textgrid

from vtlive.audio.file import read_audio, write_wav
from vtlive.audio.resample import resample
from vtlive.cli import main
from vtlive.files.source import open_source
from vtlive.fit.fit_file import fit_file
from vtlive.fit.fit_jobs import FitJob, is_fitted
from vtlive.phones.speak import speak_ipa

RESULTS = {"word.npz", "original.wav", "resynthesis.wav", "fit.png", "targets.json"}


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    """Run the command in a folder that holds word.wav and word.TextGrid; give its exit code and what it printed."""
    monkeypatch.chdir(tmp_path)
    speech = speak_ipa("ja", rate=1.5)
    write_wav("word.wav", resample(speech.samples, speech.sample_rate, 44100), 44100)
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("phones", [(0.15, 0.22, "j"), (0.22, 0.34, "a")], 0, 0.4))
    grid.save("word.TextGrid", "long_textgrid", True)

    def fit(arguments):
        with pytest.raises(SystemExit) as stop:
            main(["fit", "--out", "out", *arguments.split()])
        printed = capsys.readouterr()
        return int(bool(stop.value.code)), f"{printed.out}{printed.err}{stop.value.code}"

    return fit


def stored(folder="out"):
    return json.loads(Path(folder, "targets.json").read_bytes())


def names(folder="out"):
    return {path.name for path in Path(folder).iterdir()}


def test_a_fit_leaves_results_that_can_be_played(fit):
    code, printed = fit("word.wav")
    assert (code, names()) == (0, RESULTS)
    assert "100%" in printed
    assert len(read_audio("out/resynthesis.wav")[0]) == len(read_audio("word.wav", 16000)[0])
    result, source = stored(), open_source("out")
    assert (result["format_version"], result["interrupted"], result["error"]) == (1, False, min(result["errors"]))
    assert [one["start_s"] for one in result["segments"][1:]] == [one["end_s"] for one in result["segments"][:-1]]
    assert source.duration_s == pytest.approx(result["segments"][-1]["end_s"], abs=0.018)
    assert source.audio_path == Path("out/original.wav")
    assert np.isfinite(next(source.frames()).tract_variables).all()


def test_results_are_replaced_only_when_told_and_never_the_input(fit):
    quickly = "--method paper --seconds 0.01 --segments word.TextGrid"
    assert fit(f"word.wav {quickly}")[0] == 0
    first = stored()
    assert [one["label"] for one in first["segments"]] == ["", "j", "a", ""]
    Path("out/notes.txt").write_text("mine")
    assert "already exists" in fit(f"word.wav {quickly} --seed 1")[1]
    for name in ("original", "resynthesis"):
        assert "would replace the input" in fit(f"out/{name}.wav {quickly} --overwrite")[1]
    assert stored() == first
    assert fit(f"word.wav {quickly} --seed 1 --overwrite")[0] == 0
    assert stored()["segments"] != first["segments"]
    assert names() == RESULTS | {"notes.txt"}

    shutil.copy("word.wav", "out/original.wav")
    assert "original.wav already exists and holds something" in fit(f"word.wav {quickly} --overwrite")[1]
    assert Path("out/original.wav").read_bytes() == Path("word.wav").read_bytes()
    del first["sha256"]  # as release 0.1.0 wrote it
    Path("out/targets.json").write_text(json.dumps(first))
    assert all(is_fitted(Path("out", name)) for name in RESULTS)


@pytest.mark.parametrize("name", sorted(RESULTS))
def test_a_users_own_file_of_a_results_name_is_never_replaced(fit, name):
    Path("out").mkdir()
    Path("out", name).write_text(mine := '{"frames": "word.npz", "segments": []}')
    for option in ("", "--overwrite"):
        code, printed = fit(f"word.wav {option}")
        assert (code, "did not make" in printed, "with --overwrite" in printed) == (1, True, False)
    assert (names(), Path("out", name).read_text()) == ({name}, mine)


def test_an_interrupted_fit_keeps_its_best(fit):
    def press_control_c(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_file(FitJob(Path("word.wav"), Path("out")), press_control_c)
    assert (names(), stored()["interrupted"], len(stored()["errors"])) == (RESULTS, True, 1)


def test_several_sounds_get_a_folder_each_and_a_bad_one_stops_nothing(fit):
    for name in ("silent", "unlabelled"):
        write_wav(f"{name}.wav", np.zeros(8000), 16000)
    shutil.copy("word.TextGrid", "silent.TextGrid")
    Path("notes.pdf").touch()
    code, printed = fit(". --segments . --jobs 2 --seconds 0.01")
    assert (code, names(), names("out/word")) == (1, {"word"}, RESULTS)
    assert "silent.wav: it is silent" in printed
    assert "no annotation named unlabelled" in printed
    assert "1 written to out, 2 failed\n1 file passed over: 1 .pdf" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.wav", "no such file"),
        ("word.TextGrid", "word.TextGrid"),
        ("short.wav", "too short"),
        ("long.wav", "more than 60 s"),
        ("word.wav --segments none.TextGrid", "there is no none.TextGrid"),
        ("word.wav --segments word.wav", "not a kind of annotation"),
        ("word.wav short.wav --segments word.TextGrid", "takes a folder"),
        ("word.wav --out short.wav", "is a file"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(fit, arguments, message):
    write_wav("short.wav", np.full(300, 0.1), 16000)
    write_wav("long.wav", np.zeros(61 * 8000), 8000)
    code, printed = fit(arguments)
    assert (code, message in printed, "unexpected" in printed) == (1, True, False)
    assert not Path("out").exists()


def test_without_the_extra_it_says_how_to_install_it(fit, monkeypatch):
    monkeypatch.setitem(sys.modules, "vocaltractlab_cython", None)
    assert 'pip install ".[fit]"' in fit("word.wav")[1]
