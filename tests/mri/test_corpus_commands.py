import json
import re
import shutil

import numpy as np
import pytest
import torch
from lab import run, sentence, write_npz
from safetensors.numpy import load_file

from vtlive.engine import Frames, load_model, load_models, replay_phones
from vtlive.learn import loop
from vtlive.learn.provenance import hash_files
from vtlive.mri import streaming
from vtlive.mri.measures import VARIABLES, correlation, p2cp, tract_variables
from vtlive.phones import TimedPhone, parse_phone
from vtlive.tract import CONTACT_MM, LANDMARKS

TRACKED = ("tongue", "upper-lip", "lower-lip", "upper-incisor", "soft-palate", "pharynx")


def say(model, phones):
    return Frames.join(list(replay_phones(model, [TimedPhone(parse_phone(s), ms) for s, ms in phones])))


def assert_stops_close(model):
    for stop, name in {"p": "LA", "t": "TTCD", "k": "TBCD"}.items():
        frames = say(model, [("", 180), ("a", 126), (stop, 126), ("a", 126)])
        gaps_mm = tract_variables(frames.contours, frames.articulators)[:, VARIABLES.index(name)]
        assert gaps_mm[16:25].min() <= CONTACT_MM, stop
        assert gaps_mm[-3] > 1, stop


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("anna")
    for number in range(16):
        write_npz(folder, number, TRACKED)
    return folder


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "anna"
    assert run("train", corpus, "--out", out, "--steps", 110) is None
    assert [path.name for path in out.parent.iterdir()] == ["anna"]
    return out


def test_a_trained_model_follows_its_speaker_on_a_new_sentence(trained):
    (model,) = load_models(trained).values()
    phones, true = sentence(99)
    frames = say(model, phones)[: len(true)]
    assert (model.name, frames.articulators) == ("anna", TRACKED)
    for name in ("LA", "TTCD", "TBCD"):
        assert correlation(frames.track(name), true.track(name)) > 0.8
    assert np.isnan(frames.track("GLO")).all()
    assert_stops_close(model)


def assert_landmarks_are_true(model):
    def place(model, articulator, name):
        return model.rest.contour(articulator)[0, model.landmarks[articulator][name]]

    assert set(model.landmarks) == set(TRACKED) - {"pharynx"}
    assert model.landmarks["upper-incisor"]["tip"] != LANDMARKS["upper-incisor"]["tip"]
    for articulator, names in model.landmarks.items():
        for name in names:
            apart_mm = place(model, articulator, name) - place(load_model("phonemes"), articulator, name)
            assert np.linalg.norm(apart_mm) < 4, (articulator, name)


def test_trained_and_adapted_models_state_their_landmarks_and_what_made_them(corpus, trained, tmp_path):
    assert run("adapt", corpus / "003.npz", "--model", trained, "--frame", 3, "--out", tmp_path / "new") is None
    before, after = (load_model("phonemes", folder) for folder in (trained, tmp_path / "new"))
    made = before.description.provenance
    assert (made.seed, made.data_sha256, made.settings["steps"]) == (0, hash_files(corpus.iterdir()), 110)
    adapted = after.description.provenance
    assert (adapted.data_sha256, adapted.settings["frame"]) == (hash_files([corpus / "003.npz"]), 3)
    assert (adapted.settings["from"], adapted.settings["from_provenance"]["seed"]) == (before.fingerprint, 0)
    for model in (before, after):
        assert_landmarks_are_true(model)
        assert "shapes.safetensors" in model.description.sha256
        assert str(tmp_path.parent) not in (model.folder / "model.json").read_text()


def test_training_starts_from_a_models_features_by_name(corpus, trained, tmp_path):
    start = shutil.copytree(trained / "phonemes", tmp_path / "start")
    about = json.loads((start / "model.json").read_bytes())
    about["inputs"]["features"].reverse()
    (start / "model.json").write_text(json.dumps(about))
    assert run("train", corpus, "--start-from", start, "--steps", 1, "--out", tmp_path / "new") is None
    old, new = (load_file(at / "encoder.safetensors")["embed.weight"] for at in (start, tmp_path / "new" / "phonemes"))
    np.testing.assert_allclose(new, old[:, ::-1], atol=0.01)


def test_a_trained_model_rests_in_silence_and_touches_nowhere(trained):
    model = load_model("phonemes", trained)
    frames = say(model, [("t", 90), ("a", 180), ("", 5000)])
    assert np.abs(frames.contours[40:] - model.rest.contours).max() < 0.01
    assert min(model.rest.track(name)[0] for name in ("LA", "TTCD", "TBCD")) > CONTACT_MM


def test_sound_trains_an_audio_model_even_with_a_tongue_alone(tmp_path):
    for number in range(6):
        write_npz(tmp_path / "lab", number, ["tongue"], sound=True)
    write_npz(tmp_path / "new", 99, sound=True)
    assert run("train", tmp_path / "lab", "--out", tmp_path / "model", "--steps", 70, "--start-from", "shipped") is None
    assert run("replay", tmp_path / "new" / "099.wav", "--out", tmp_path / "out", "--model", tmp_path / "model") is None
    true = sentence(99)[1].contour("tongue")
    with np.load(tmp_path / "out" / "099.npz") as result:
        assert result["articulators"].tolist() == ["tongue"]
        assert np.isnan(result["tract_variables"]).all()
        assert correlation(result["contours"][: len(true), 0, 15:40, 1], true[:, 15:40, 1]).mean() > 0.6


def test_a_stopped_run_resumes_to_the_same_model_and_a_seed_changes_it(corpus, tmp_path, monkeypatch):
    real, calls = streaming.streaming_loss, []

    def interrupted_once(*arguments):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(*arguments)

    def weights(name, *options):
        run("train", corpus, "--out", tmp_path / name, "--steps", 5, *options)
        path = tmp_path / name / "phonemes" / "encoder.safetensors"
        return path.read_bytes() if path.exists() else None

    monkeypatch.setattr(loop, "_SAVE_EVERY_S", 0)
    monkeypatch.setattr(streaming, "streaming_loss", interrupted_once)
    assert weights("stopped") is None
    resumed = weights("stopped")
    assert len(calls) == 6
    assert resumed == weights("whole") != weights("other", "--seed", 1)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["notes.txt", "keys/daemon/daemon.key_secret", "model.json", "phonemes/lab.npz"])
def test_a_folder_that_holds_more_than_a_model_is_never_replaced(corpus, trained, tmp_path, name):
    out = shutil.copytree(trained, tmp_path / "out")
    assert "with --overwrite" in run("train", corpus, "--out", out)
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("{}")
    before = contents(tmp_path)
    assert "did not make" in run("train", corpus, "--out", out, "--overwrite")
    assert "did not make" in run("adapt", "--to", "child", "--out", out, "--overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["results.json", "report.html"])
def test_evaluate_replaces_no_results_but_its_own(corpus, tmp_path, name):
    (tmp_path / name).write_text('{"format_version": 1}')
    assert "did not make" in run("evaluate", corpus, "--out", tmp_path, "--overwrite")
    assert "takes a folder" in run("evaluate", corpus, "--out", tmp_path / name, "--overwrite")


def test_an_output_never_holds_an_input(corpus, trained, tmp_path):
    before = contents(corpus), contents(trained)
    (tmp_path / "link").symlink_to(trained)
    for command in [
        ("train", corpus, "--out", corpus),
        ("train", corpus, "--start-from", trained, "--out", tmp_path / "link"),
        ("train", corpus, "--start-from", trained, "--out", trained / "phonemes"),
        ("adapt", corpus / "000.npz", "--out", corpus),
        ("adapt", "--model", trained / "phonemes", "--mouth", 0.9, "--out", trained),
    ]:
        assert "would replace the input" in run(*command, "--overwrite")
    assert "inside the model" in run("adapt", "--model", trained, "--mouth", 0.9, "--out", trained / "audio")
    assert (contents(corpus), contents(trained)) == before


def test_checkpoints_are_not_cleared_with_an_input_or_a_users_file_in_them(corpus, trained, tmp_path):
    work = shutil.copytree(trained, tmp_path / "out.checkpoints")
    (work / ".vtlive-checkpoints").touch()
    assert "would replace the input" in run("evaluate", corpus, "--out", tmp_path / "out", "--model", work)
    (work / "notes.txt").write_text("mine")
    assert "in the way" in run("train", corpus, "--out", tmp_path / "out")


def test_bad_requests_get_a_message_and_leave_nothing(corpus, trained, tmp_path):
    write_npz(tmp_path / "one", 0)
    out = tmp_path / "out"
    assert "too few" in run("train", tmp_path / "one", "--out", out)
    assert "not a folder" in run("train", tmp_path / "none", "--out", out)
    assert "cannot be used" in run("train", corpus, "--out", out, "--device", "abacus")
    assert "either a tracing" in run("adapt", "--out", out)
    assert "from 0.5 to 1.4" in run("adapt", "--out", out, "--mouth", "nan")
    assert "--model-is" in run("adapt", "--out", out, "--model", trained, "--to", "child")
    assert "not 9999" in run("adapt", corpus / "000.npz", "--frame", 9999, "--out", out)
    assert [path.name for path in tmp_path.iterdir()] == ["one"]


def test_evaluate_compares_three_methods_over_folds(corpus, tmp_path, capsys):
    assert run("evaluate", corpus, "--out", tmp_path / "out", "--folds", 2, "--epochs", 2, "--steps", 20) is None
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert results["test_sentences"] == ["000", "004", "008", "012"]
    tongue = {name: own["p2cp_mm"]["tongue"] for name, own in results["methods"].items()}
    assert tongue["baseline"]["mean"] < tongue["paper"]["mean"]  # two epochs teach it nothing
    assert tongue["ours"]["sd"] > 0
    assert 0 <= results["p_values"]["ours against paper"]["r"]["LA"] <= 1
    assert list(results["lookahead"]) == ["0", "18", "36", "72", "108", "144", "180"]
    printed = capsys.readouterr().out
    assert f"{tongue['ours']['mean']:.3f} ± {tongue['ours']['sd']:.3f}" in printed
    assert "capped at 2 epochs" in printed
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 9


def test_evaluate_says_when_a_model_has_seen_the_test_set(corpus, trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("vtlive.mri.evaluation_page._figures", lambda found: [])
    assert run("evaluate", corpus, "--out", tmp_path / "seen", "--model", trained) is None
    assert "trained on 4 of the test sentences" in capsys.readouterr().out
    assert run("train", corpus, "--out", tmp_path / "fair", "--hold-out", "--steps", 1) is None
    assert run("evaluate", corpus, "--out", tmp_path / "unseen", "--model", tmp_path / "fair") is None
    assert "trained on" not in capsys.readouterr().out


@pytest.mark.parametrize("own", [False, True], ids=["shipped", "lab"])
def test_one_frame_gives_a_model_the_speakers_anatomy(trained, tmp_path, own):
    def smaller(points):
        return points * (0.84, 0.78) + points[..., 1:] * (0.08, 0)

    phones, true = sentence(99)
    np.savez(tmp_path / "frame.npz", **{name: smaller(true.contour(name)[20]) + 40 for name in TRACKED})
    assert run("adapt", tmp_path / "frame.npz", "--out", tmp_path / "new", *(["--model", trained] * own)) is None
    before, after = load_model("phonemes", trained if own else None), load_model("phonemes", tmp_path / "new")
    wanted = np.stack([smaller(true.contour(name)) for name in TRACKED], 1)
    errors_mm = [
        p2cp(np.stack([say(model, phones).contour(name)[: len(true)] for name in TRACKED], 1), wanted).mean()
        for model in (before, after)
    ]
    assert errors_mm[1] < 0.4 * errors_mm[0]
    assert_stops_close(after)


def test_a_child_is_smaller_mostly_in_the_pharynx_and_still_closes_everything(tmp_path):
    assert run("adapt", "--to", "child", "--out", tmp_path / "child") is None
    models, man = load_models(tmp_path / "child"), load_model("phonemes")
    assert set(models) == {"phonemes", "audio"}
    for model in models.values():
        assert model.landmarks == LANDMARKS
        adult, child = load_model(model.kind).rest, model.rest
        assert child.contour("upper-incisor")[0, 0, 0] / adult.contour("upper-incisor")[0, 0, 0] == pytest.approx(
            0.8, 0.02
        )
        assert child.contour("vocal-folds")[..., 1].mean() / adult.contour("vocal-folds")[..., 1].mean() < 0.7
    assert_stops_close(models["phonemes"])
    phones = [("a", 150), ("s", 200), ("a", 100), ("m", 200), ("a", 150)]
    before, after = (say(model, phones).track("VEL")[[14, 31]] for model in (man, models["phonemes"]))
    assert ((before <= CONTACT_MM) == (after <= CONTACT_MM)).all()
