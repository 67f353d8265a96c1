import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from annotation_samples import SAMPLES
from hypothesis import given
from hypothesis import strategies as st

from vtlive.audio.file import write_wav
from vtlive.cli import main
from vtlive.engine import Frames, animate
from vtlive.errors import VtliveError
from vtlive.files.export import write_csv
from vtlive.files.frames_file import read_frames, write_frames
from vtlive.files.source import ReadOptions, open_source
from vtlive.phones import PAUSE
from vtlive.phones.speak import speak


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    """Run the command in a folder that holds she.pho; give its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)
    Path("she.pho").write_text(SAMPLES["mbrola.pho"])

    def replay(arguments):
        with pytest.raises(SystemExit) as stop:
            main(["replay", "--out", "out", *arguments.split()])
        printed = capsys.readouterr()
        return int(bool(stop.value.code)), f"{printed.out}{printed.err}{stop.value.code}"

    return replay


def outputs():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*") if path.is_file())


def test_the_npz_holds_the_engines_frames_and_what_made_them(replay):
    code, printed = replay("she.pho --lookahead 54")
    assert code == 0
    assert "1 read as xsampa, no --language\npauses: 1 _" in printed
    expected = animate([("", 100), ("ʃ", 120), ("i", 180)], lookahead_ms=54)
    with np.load("out/she.npz") as saved:
        np.testing.assert_allclose(saved["time_s"], 0.018 * np.arange(24))
        np.testing.assert_allclose(saved["contours"], expected.contours, atol=1e-3)
        assert saved["contours"].dtype == np.float32
        assert saved["tract_variables"].shape == (24, len(saved["tract_variable_names"]))
        assert tuple(saved["articulators"]) == expected.articulators
        assert list(saved["phones"]) == expected.phones
        assert (saved["lookahead_ms"], saved["format_version"], saved["source"]) == (54, 1, "she.pho")
        assert saved["model"] == open_source("she.pho").model.name


def test_csv_and_parquet_hold_the_same(replay):
    parquet = pytest.importorskip("pyarrow.parquet")
    for name in ("npz", "csv", "parquet"):
        assert replay(f"she.pho --format {name}")[0] == 0
        assert "1 already done" in replay(f"she.pho --format {name}")[1]
    frames, table = read_frames("out/she.npz"), parquet.read_table("out/she.parquet")
    rows = list(csv.DictReader(io.StringIO(Path("out/she.csv").read_text("utf-8-sig"))))
    assert [row["phone"] for row in rows] == table["phone"].to_pylist() == frames.phones
    np.testing.assert_allclose([float(row["LA"]) for row in rows], frames.track("LA"), atol=1e-3)
    np.testing.assert_allclose(
        [float(row["tongue_y7_mm"]) for row in rows], frames.contour("tongue")[:, 7, 1], atol=1e-3
    )
    np.testing.assert_array_equal(np.reshape(table["tongue"].to_pylist(), (-1, 50, 2)), frames.contour("tongue"))


def test_a_name_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "a.csv", [animate([("a", 18)])], {"model": '=SUM(1,"2")'}, variables_only=True)
    row = next(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig"))))
    assert row["model"] == '\'=SUM(1,"2")'


def test_variables_only(replay):
    replay("she.pho --variables-only")
    with np.load("out/she.npz") as saved:
        assert "contours" not in saved
        assert saved["tract_variables"].shape == (24, 8)
    with pytest.raises(VtliveError, match="without --variables-only"):
        read_frames("out/she.npz")


def test_a_second_run_skips_only_what_was_done_in_the_same_way(replay):
    replay("she.pho")
    before = Path("out/she.npz").read_bytes()
    assert replay("she.pho")[0] == 0
    for other in ("--lookahead 0", "--language fr", "--variables-only"):
        code, printed = replay(f"she.pho {other}")
        assert (code, "--overwrite" in printed) == (1, True)
    Path("she.pho").write_text("a 90\n")
    assert replay("she.pho")[0] == 1
    assert Path("out/she.npz").read_bytes() == before
    assert replay("she.pho --overwrite")[0] == 0
    assert read_frames("out/she.npz").phones[0] == "a"


def test_bad_files_are_reported_and_the_rest_finish(replay):
    Path("words.ctm").write_text("u 1 0 0.3 hello\n")
    Path("noise.wav").write_bytes(b"RIFF not sound")
    code, printed = replay("words.ctm she.pho noise.wav gone.lab --jobs 2")
    assert code == 1
    assert all(text in printed for text in ("words.ctm: ", "noise.wav", "gone.lab: ", "1 written", "3 failed"))
    assert "unexpected" not in printed
    assert outputs() == ["she.npz"]


@pytest.mark.parametrize("option", ["--lookahead 9999", "--language zz", "--model nowhere", "--time-unit days"])
def test_a_bad_option_is_refused_once(replay, option):
    code, printed = replay(f"she.pho {option}")
    assert (code, printed.count(option.split()[1]), Path("out").exists()) == (1, 1, False)


def test_folders_globs_and_equal_stems(replay):
    for name in ("corpus/a/x.pho", "corpus/b/x.pho", "corpus/b/y.pho", "corpus/.hidden/z.pho", "corpus/notes.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("she.pho", name)
    write_wav("corpus/b/y.wav", np.zeros(1600), 16000)
    for arguments in ("corpus", "corpus/*/*", "corpus/a/x.pho corpus/b corpus/b/x.pho"):
        assert replay(arguments)[0] == 0
        assert [name.removeprefix("b/") for name in outputs()] == ["a/x.npz", "x.npz", "y.pho.npz", "y.wav.npz"]
        shutil.rmtree("out")


def test_an_input_is_never_replaced(replay):
    Path("she.csv").write_text("phone,duration_ms\na,90\n")
    assert "would replace the input" in replay("she.csv --format csv --out . --overwrite")[1]
    assert Path("she.csv").read_text().startswith("phone")


@pytest.mark.parametrize("overwrite", ["", "--overwrite"])
@pytest.mark.parametrize("name", ["csv", "npz", "parquet", "a fit's npz", "a folder's npz"])
def test_only_replays_own_outputs_are_replaced_or_said_to_be_replaceable(replay, name, overwrite):
    path = Path("out", f"she.{name.split()[-1]}")
    path.parent.mkdir()
    if name == "npz":
        np.savez(path, mine=[1])
    elif "fit" in name:
        write_frames(path, [animate([("a", 18)])], {"model": "vtlive fit (descent)"})
    elif "folder" in name:
        path.mkdir()
        (path := path / "mine.npz").write_text("mine")
    else:
        path.write_text("speaker,score\nA,3\n")
    before = path.read_bytes()
    code, printed = replay(f"she.pho --format {path.suffix[1:]} {overwrite}")
    assert (code, "did not make" in printed, "with --overwrite" in printed) == (1, True, False)
    assert path.read_bytes() == before


def test_an_option_file_or_an_input_under_another_name_is_never_replaced(replay):
    Path("she.csv").write_text("Q,a\n")
    assert "would replace the input" in replay("she.pho --phone-map she.csv --format csv --out . --overwrite")[1]
    replay("she.pho")
    Path("she.npz").hardlink_to("out/she.npz")
    assert "would replace the input" in replay("she.npz --variables-only --overwrite")[1]


def test_sound_goes_to_the_audio_model_unless_a_transcript_is_given(replay):
    pytest.importorskip("pocketsphinx")
    text = "Zorblax sees 25 fish."
    speech = speak(text)
    write_wav("said.wav", speech.samples, speech.sample_rate)
    Path("said.txt").write_text(text, encoding="utf-16")
    assert replay("said.wav")[0] == 0
    assert set(read_frames("out/said.npz").phones) == {""}
    assert replay("said.wav --transcript . --overwrite")[0] == 0
    aligned = read_frames("out/said.npz").phones
    truth = animate([(each.phone.symbol, each.duration_ms) for each in speech.phones], "en").phones
    assert abs(aligned.index("ʃ") - truth.index("ʃ")) <= 3
    assert abs(len(aligned) - len(truth)) <= 1
    assert open_source("said.wav", ReadOptions(transcript=Path("said.txt"))).phones[0].phone is PAUSE
    assert "only English" in replay("said.wav --transcript said.txt --language fr --overwrite")[1]
    Path("said.txt").write_text("far too many words " * 20)
    assert "does not fit" in replay("said.wav --transcript said.txt --overwrite")[1]


def test_stored_frames_open_as_a_source(tmp_path, replay):
    frames = animate([("a", 3000), ("m", 3000)])
    write_frames(tmp_path / "fit" / "word.npz", [frames[:100], frames[100:]], {"model": "mine"})
    (tmp_path / "fit" / "targets.json").write_text('{"frames": "word.npz"}')
    source = open_source(tmp_path / "fit")
    again = Frames.join(list(source.frames()))
    np.testing.assert_array_equal(again.contours, frames.contours)
    assert (source.kind, source.about["model"], again.phones) == ("frames", "mine", frames.phones)
    assert replay("fit --format csv --variables-only")[0] == 0
    assert outputs() == ["word.csv"]


def test_an_output_that_is_named_like_a_file_makes_no_folder(replay):
    assert "takes a folder" in replay("she.pho --out she.npz")[1]
    assert not Path("she.npz").exists()


@pytest.fixture(scope="module")
def small_npz(tmp_path_factory):
    path = tmp_path_factory.mktemp("npz") / "good.npz"
    write_frames(path, [animate([("a", 1)])[:1]], {"model": "m"})
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer"),
        ({"contours": np.zeros((1, 3))}, "shape"),
        ({"contours": np.full((1, 11, 50, 2), np.nan)}, "finite"),
        ({"phones": np.array([None])}, "neither numbers nor text"),
    ],
)
def test_an_npz_that_is_not_ours(small_npz, tmp_path, change, message):
    with np.load(small_npz) as good:
        np.savez_compressed(tmp_path / "bad.npz", **{**good, **change})
    with pytest.raises(VtliveError, match=message):
        read_frames(tmp_path / "bad.npz")


@given(st.integers(0, 8000), st.binary(max_size=4))
def test_a_damaged_npz_gives_frames_or_a_clear_error(small_npz, at, damage):
    data = small_npz.read_bytes()
    path = small_npz.with_name("damaged.npz")
    path.write_bytes(data[:at] + damage + data[at + len(damage) :] if damage else data[:at])
    try:
        assert len(Frames.join(list(open_source(path).frames()))) == 1
    except VtliveError as error:
        assert "damaged.npz" in str(error)
