"""What users stored with 0.1.0 opens whole: with the values that 0.1.0 read from it, and in every command."""

import json
import shutil
import socket
import subprocess
import sys
import tarfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pythonosc.osc_packet import OscPacket

from vtlive.cli import main
from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.engine import Frames, load_model
from vtlive.files.recording import Recording
from vtlive.phones import spell
from vtlive.studio.calibration import Calibration
from vtlive.studio.store import Store

TRACKS = {
    "tract_variables": ("LA", "LP", "TTCD", "TTCL", "TBCD", "TBCL", "VEL", "GLO"),
    "signals": ("lateral", "voicing", "confidence", "pitch_hz", "level_db"),
}
EXPORTS = {
    "npz": ["--format", "npz"],
    "csv": ["--format", "csv"],
    "parquet": ["--format", "parquet"],
    "variables": ["--variables-only"],
}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(unpacked, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(unpacked, tmp_path / "stored"))
    yield
    monkeypatch.undo()
    shutil.rmtree(tmp_path / "stored")


def run(*arguments):
    try:
        main([str(argument) for argument in arguments])
    except SystemExit as stop:
        assert not stop.code, arguments


def noted(name):
    return json.loads(Path("read", f"{name}.json").read_text("utf-8"))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_frames_are(frames, path):
    with np.load(path) as old:
        assert list(frames.articulators) == old["articulators"].tolist()
        assert list(frames.phones) == old["phones"].tolist()
        assert_array_equal(frames.contours, old["contours"])
        for array, names in TRACKS.items():
            assert_array_equal(np.transpose([frames.track(name) for name in names]), old[array])


def assert_npz_holds(new_path, old_path, within=0.0):
    """By name, since later versions may have more signals."""
    with np.load(new_path) as new, np.load(old_path) as old:
        assert new["phones"].tolist() == old["phones"].tolist()
        assert_allclose(new["time_s"], np.arange(len(old["phones"])) * 0.018, atol=1e-6)
        if "contours" in old:
            assert new["articulators"].tolist() == old["articulators"].tolist()
            assert_allclose(new["contours"], old["contours"], 0, within)
        for array, names in TRACKS.items():
            columns = [new[f"{array[:-1]}_names"].tolist().index(name) for name in names]
            assert_allclose(new[array][:, columns], old[array], 0, within)


@pytest.mark.parametrize("name", ["phones", "sound", "mfcc", "gap"])
def test_a_recording_gives_its_frames_input_and_gaps(name):
    recording, old = Recording(f"recordings/{name}.vtrec"), noted(name)
    assert_frames_are(Frames.join(list(recording)), f"read/{name}.npz")
    assert recording.problems == old["problems"]
    phones, sound, mfcc = recording.phones(), recording.sound(), recording.mfcc()
    assert (phones and [[spell(each.phone), each.duration_ms, each.pitch_hz] for each in phones]) == old["phones"]
    assert (sound and [sound[0].tolist(), sound[1]]) == old["sound"]
    assert_array_equal(mfcc, old["mfcc"])
    run("replay", f"recordings/{name}.vtrec", "--out", "new")
    assert_npz_holds(f"new/{name}.npz", f"read/{name}.npz")
    with np.load(f"new/{name}.npz") as new:
        assert (new["gaps"], new["missing_frames"]) == (old["gaps"], old["missing_frames"])


@pytest.mark.parametrize(
    ("source", "stored"),
    [
        ("exports/shipped/shoe.npz", "exports/shipped/shoe.npz"),
        ("exports/npz/ma.npz", "exports/npz/ma.npz"),
        ("fit", "fit/ma.npz"),
    ],
)
def test_stored_frames_are_replayed_unchanged(source, stored):
    run("replay", source, "--out", "new")
    assert_npz_holds(Path("new", Path(stored).name), stored)


def test_stored_frames_convert_to_the_same_tables():
    import pyarrow.csv
    import pyarrow.parquet

    for form, read in {"csv": pyarrow.csv.read_csv, "parquet": pyarrow.parquet.read_table}.items():
        run("replay", "exports/npz/shoe.npz", "--format", form, "--out", "new")
        new, old = (read(f"{folder}/shoe.{form}").to_pydict() for folder in ("new", f"exports/{form}"))
        for column in old.keys() - {"recipe", "format_version"}:
            assert_array_equal(new[column], old[column], column)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_second_replay_skips_old_outputs_and_overwrite_replaces_them(name, capsys):
    command = ["replay", "inputs", "--model", "models/trained", "--out", f"exports/{name}", *EXPORTS[name]]
    before = contents(f"exports/{name}")
    run(*command)
    assert "2 already done" in "".join(capsys.readouterr())
    assert contents(f"exports/{name}") == before
    run(*command, "--lookahead", 0, "--overwrite")
    after = contents(f"exports/{name}")
    assert after.keys() == before.keys()
    assert all(after[path] != before[path] for path in before)


def test_stored_frames_and_models_are_rendered():
    """In a process of its own, as a window's tests cannot share one with drawing that has no display."""
    rows = [f"{number}.png,{source}" for number, source in enumerate(["recordings/gap.vtrec", "fit"])]
    rows += ["2.png,exports/npz/shoe.npz", "3.mp4,recordings/sound.vtrec", "4.png,inputs/shoe.csv"]
    Path("course.csv").write_text("\n".join(["output,input", *rows]))
    options = ["--size", "160x90", "--fps", "5", "--model", "models/child", "--jobs", "1"]
    subprocess.run(
        [sys.executable, "-m", "vtlive", "render", "--list", "course.csv", "-o", "new", *options], check=True
    )
    import av

    for name in (row.partition(",")[0] for row in rows):
        with av.open(f"new/{name}") as picture:
            assert len(picture.streams.audio) == name.endswith("mp4")
            assert next(picture.decode(video=0)).to_ndarray(format="gray").std() > 5


@pytest.mark.parametrize("name", ["trained", "child", "traced"])
def test_a_model_gives_the_same_frames_and_so_does_its_rebuilt_decoder(name):
    olds = sorted(Path("read", name).iterdir())
    sources = [next(Path("inputs").glob(f"{old.stem}.*")) for old in olds]
    run("adapt", "--model", f"models/{name}", "--palate", 1e-6, "--out", "adapted")
    assert load_model("phonemes", "adapted").landmarks["tongue"]["tip"] == 40
    for model, out in {f"models/{name}": "new", "adapted": "again"}.items():
        run("replay", *sources, "--model", model, "--out", out)
        for old in olds:
            assert_npz_holds(Path(out, old.name), old, within=0.02)


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "mri")
    from lab import write_npz

    for number in range(8):
        write_npz(Path("lab"), number, ("tongue", "upper-lip", "lower-lip", "upper-incisor"), sound=True)
    return "lab"


@pytest.mark.parametrize(("start", "replaced"), [("trained", "child"), ("child", "trained")])
def test_training_starts_from_an_old_model_and_replaces_another(corpus, start, replaced):
    from safetensors.numpy import load_file

    run("train", corpus, "--start-from", f"models/{start}", "--steps", 1, "--out", f"models/{replaced}", "--overwrite")
    for kind in ("phonemes", "audio"):
        old, new = (load_file(f"models/{name}/{kind}/encoder.safetensors") for name in (start, replaced))
        assert_allclose(new["gru.weight_hh_l0"], old["gru.weight_hh_l0"], atol=0.01)


def test_adapt_replaces_an_old_model():
    run("adapt", "--model", "models/traced", "--mouth", 0.9, "--out", "models/child", "--overwrite")
    assert [path.name for path in Path("models/child").iterdir()] == ["phonemes"]


def test_an_evaluation_is_repeated_over_the_old_one(corpus, monkeypatch):
    def flat(tree, path=()):
        branches = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else None
        return (
            {path: tree} if branches is None else {k: v for at, x in branches for k, v in flat(x, (*path, at)).items()}
        )

    monkeypatch.setattr("vtlive.mri.evaluation_page._figures", lambda found: [])  # slow, and tested elsewhere
    results = Path("evaluation/results.json")
    old = json.loads(results.read_bytes())
    run("evaluate", corpus, "--model", "models/trained", "--out", "evaluation", "--overwrite")
    new = json.loads(results.read_bytes())
    assert flat(old).keys() <= flat(new).keys()
    assert (new["test_sentences"], new["notes"]) == (old["test_sentences"], old["notes"])
    # The corpus is made anew by the shipped model, which may itself have been trained again.
    assert flat(new["methods"]["ours"]["p2cp_mm"]) == pytest.approx(flat(old["methods"]["ours"]["p2cp_mm"]), abs=0.3)


def test_a_fit_is_repeated_over_the_old_one():
    old, before = json.loads(Path("fit/targets.json").read_bytes()), contents("fit")
    run("fit", "inputs/ma.wav", "--out", "fit", "--seconds", 0.001, "--overwrite")
    new = json.loads(Path("fit/targets.json").read_bytes())
    assert contents("fit").keys() == before.keys()
    assert (len(old["errors"]), len(new["errors"])) == (3, 1)
    assert old.keys() <= new.keys()
    assert old["segments"][0]["target"].keys() <= new["segments"][0]["target"].keys()


def test_an_osc_mapping_sends_the_same_messages():
    from vtlive.files.source import open_source

    old, new = noted("mapping")["messages"], []
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(20)
        osc = f"mapping.toml@127.0.0.1:{receiver.getsockname()[1]}"
        with PrivateDaemon("--osc", osc) as daemon, Client(daemon.address, timeout_s=20) as client:
            client.show("play", Frames.join(list(open_source(Path("exports/shipped/shoe.npz")).frames())))
            client.end("play")
            while len(new) < len(old):
                new += [each.message for each in OscPacket(receiver.recv(65536)).messages]
    for message, (address, values) in zip(new, old, strict=True):
        assert (message.address, message.params) == (address, pytest.approx(values, abs=0.02))


def test_clients_keep_their_calibration_attempts_and_sound():
    old = noted("studio")
    for _ in range(2):  # the first opening may upgrade the file
        with Store(Path("studio")) as store:
            clients = store.clients()
            attempts = [attempt for client in clients for attempt in store.attempts(client.id)]
            for row, was in zip([*clients, *attempts], old["clients"] + old["attempts"], strict=True):
                assert was.items() <= (asdict(row) | {"calibration": None}).items()
            for attempt in attempts:
                assert_frames_are(store.frames(attempt), f"read/attempt-{attempt.id}.npz")
            with np.load("read/attempt-1.npz") as first:
                assert_array_equal(store.take(attempts[0]).samples, first["samples"])
            assert store.take(attempts[1]) is None
            assert store.setting("client") == "1"
    calibration = Calibration.read(clients[0].calibration)
    assert {sample.vowel: sample.strays for sample in calibration.samples} == old["vowels"]
    assert list(calibration.sentence) == old["sentence"]
    assert_allclose(calibration.voice()[0], old["voice"][0], atol=0.01)


def test_a_calibration_still_corrects_the_picture():
    """It names the audio model that it was made with, which is the same for as long as its weights are."""
    from vtlive.studio.lesson import Lesson
    from vtlive.studio.practice_target import Models, Target

    with Store(Path("studio")) as store:
        client = store.clients()[0]
        frames = store.frames(store.attempts(client.id)[0])
    shown = Lesson(Target("bed", "bɛd"), Models.load(), client).as_shown(frames)
    assert np.abs(shown.contours - frames.contours).max() > 0.1
