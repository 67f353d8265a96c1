"""`vtlive rebuild` loses nothing, resumes only its own stages, and records what it made things from."""

import json
import shutil
from typing import get_args

import msgspec
import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from vtlive.cli import main
from vtlive.cli.rebuild import Shipped
from vtlive.engine import load_model
from vtlive.engine.model import SHIPPED
from vtlive.engine.model_json import Provenance
from vtlive.learn.networks.encoders import AudioEncoder
from vtlive.learn.networks.geometry import CLOSURES
from vtlive.recipes import audio_model, stages
from vtlive.recipes.closure_thresholds import thresholds_of
from vtlive.recipes.shipped import RECIPES

ROOT = SHIPPED.parent


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    torch.set_flush_denormal(False)


def rebuild(line, *more):
    """The error, if there is one."""
    with pytest.raises(SystemExit) as ended:
        main(["rebuild", "--trial", *line.split(), *map(str, more)])
    return ended.value.code or ""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copy_of(name, to):
    """As rebuild leaves it: without the card."""
    source = ROOT / RECIPES[name].place
    to.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        return shutil.copytree(source, to, ignore=shutil.ignore_patterns("README.md"))
    return shutil.copyfile(source, to)


def provenance_of(name, root):
    path = root / RECIPES[name].place
    if name == "synthesizer":
        with safe_open(path, "pt") as file:
            return msgspec.json.decode(file.metadata()["provenance"], type=Provenance)
    return msgspec.convert(
        json.loads((path / "model.json" if path.is_dir() else path).read_bytes())["provenance"], Provenance
    )


def test_the_command_offers_every_recipe():
    assert list(get_args(Shipped)) == [*RECIPES, "all"]


@pytest.mark.parametrize("name", RECIPES)
def test_what_ships_says_what_made_it(name):
    made = provenance_of(name, ROOT)
    assert len(made.commit) == 40
    assert (made.data_sha256 is None) == (name in ("synthesizer", "areas"))


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_knows_its_own_result_and_no_others(name, tmp_path):
    copies = {other: copy_of(other, tmp_path / other) for other in RECIPES}
    assert [other for other, path in copies.items() if RECIPES[name].ours(path)] == [name]


@pytest.mark.parametrize("name", get_args(Shipped))
def test_overwrite_spares_a_users_files_and_folders(name, tmp_path):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys" / "secret").write_text("mine")
    (tmp_path / "notes.json").write_text('{"format_version": 1}')
    before = contents(tmp_path)
    for out in ("keys", "notes.json"):
        assert "did not make" in rebuild(f"{name} --out {out} --overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("extra", ["README.md", "adaptation.json", "training.json"])
def test_overwrite_spares_a_model_that_holds_a_users_work(extra, tmp_path):
    (copy_of("phonemes", tmp_path / "new/models/phonemes") / extra).write_text("{}")
    assert "did not make" in rebuild("phonemes --out new/models/phonemes --overwrite")
    assert "did not make" in rebuild("all --out new --overwrite")


@pytest.mark.parametrize(
    "line",
    [
        "audio --out model --teacher model",
        "audio --out link --teacher model",
        "audio --out model --teacher model/../link",
        "phonemes --out model --data model",
        "phonemes --out . --data model",
        "phonemes --out model --work model/stages",
        "phonemes --out new --work new",
        "all --out new --work new/stages",
        "phonemes --out build",
    ],
)
def test_the_output_never_is_or_holds_an_input(line, tmp_path):
    (tmp_path / "link").symlink_to(copy_of("phonemes", tmp_path / "model"))
    before = contents(tmp_path)
    assert "would replace" in rebuild(line, "--overwrite")
    assert contents(tmp_path) == before


def test_bad_input_is_named_before_any_work(tmp_path):
    (tmp_path / "file").write_text("mine")
    (copy_of("phonemes", tmp_path / "trained") / "teacher.json").unlink()
    assert "is a file" in rebuild("areas --out new --work file")
    assert "no teacher.json" in rebuild("audio --out new --teacher trained")
    assert "--data" in rebuild("all --out new")
    assert "utterances.jsonl is missing" in rebuild("phonemes --out new --data data")
    for folder in ("speech", "xray"):
        (tmp_path / "data" / folder).mkdir(parents=True)
    (tmp_path / "data/xray/JW1_a.TextGrid").touch()
    line = {"audio": "a.wav", "speaker": "a", "sex": None, "age": None, "duration_s": 1, "phones": []}
    for text, error in [("", "is empty"), ("{}", "required field"), (json.dumps(line), "a.wav is missing")]:
        (tmp_path / "data/speech/utterances.jsonl").write_text(text)
        assert error in rebuild("all --out new --data data")
    assert "speakers JW1" in rebuild("phonemes --out new --data data --leave-out JW2")
    (tmp_path / "data/speech/a.wav").touch()
    assert "need every vowel" in rebuild("norms --out new --data data")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "file", "trained"]


def test_a_stage_is_reused_only_when_all_that_made_it_is_the_same(tmp_path, monkeypatch):
    made = []

    def count(folder, *_):
        made.append(folder)

    def is_made(seed=0, steps=1):
        run, before = stages.Run(tmp_path, seed, {}, tmp_path, tmp_path, ()), len(made)
        run.stage(count, run.stage(count, run.data(lambda folder: sorted(folder.glob("*.wav"))), steps))
        return {0: False, 2: True}[len(made) - before]

    def write(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.wav").write_text(text)

    def edit(module, text):
        monkeypatch.setitem(stages._SOURCES, module, text)

    write(a="1", b="2")
    edit(__name__, b"from vtlive.learn import vtl")
    assert [is_made(), is_made(), is_made(seed=1), is_made(steps=2), is_made()] == [True, False, True, True, False]
    write(a="2", b="1")
    assert is_made()
    edit("vtlive.recipes.area_table", b"unrelated = 1")
    edit("vtlive.learn.vtl", stages._SOURCES["vtlive.learn.vtl"] + b"# a comment")
    assert not is_made()
    edit("vtlive.learn.vtl", b"changed = 1")
    assert is_made()


def test_the_seed_governs_a_run_and_is_recorded(tmp_path):
    tables = []
    for seed in (1, 2, 1):
        assert not rebuild("areas --out vtlive/tract/areas.json --overwrite --seed", seed)
        assert provenance_of("areas", tmp_path).seed == seed
        tables.append(json.loads((tmp_path / RECIPES["areas"].place).read_bytes())["stations"])
    assert tables[0] == tables[2] != tables[1]
    assert "already exists" in rebuild("areas --out vtlive/tract/areas.json")


def test_thresholds_show_as_many_closures_as_were_made():
    """Three closures, the faintest of which is outdone by one other phone; a spill beside a closure is no error."""
    chances, shut = np.full(200, 0.02), np.zeros(200, bool)
    shut[[10, 11, 50, 51, 90, 91]] = True
    chances[[10, 12, 51, 90, 130, 131, 170]] = 0.9, 0.95, 0.7, 0.2, 0.4, 0.38, 0.1
    assert thresholds_of(chances, shut, np.arange(200) // 10) == (0.02, 0.4)
    assert thresholds_of(np.full(200, 0.3), shut, np.arange(200) // 10) == (0.15, 0.3)


def test_thresholds_travel_with_the_weights_and_decide_the_closures(tmp_path):
    encoder, loaded = audio_model.new_encoder(), audio_model.new_encoder()
    inputs = torch.zeros(4, 1, encoder.input_size)  # no delay is picked, so each of the four choices has a quarter
    encoder.closure_thresholds = torch.tensor([[0.0, 0.2, 0.3], [0.25, 0.3, 0.5]])
    save_file(encoder.state_dict(), tmp_path / "weights")
    loaded.load_state_dict(load_file(tmp_path / "weights"))
    torch.testing.assert_close(loaded.eval()(inputs, None)[0][-1, 0, CLOSURES], torch.tensor([1, 0.5, 0]))
    save_file(AudioEncoder(*torch.ones(4, 5)).state_dict(), tmp_path / "without closures")


@pytest.mark.timeout(900)
def test_everything_is_rebuilt_and_a_second_run_resumes(data, tmp_path):
    line = f"--data {data} --leave-out JW61 --leave-out F1 --leave-out F5 --seed 7"
    assert not rebuild(f"all --out new {line}")
    assert {provenance_of(name, tmp_path / "new").seed for name in RECIPES} == {7}
    assert RECIPES.keys() == {name for name, recipe in RECIPES.items() if recipe.ours(tmp_path / "new" / recipe.place)}
    kept = contents(tmp_path / "build")
    for kind in ("phonemes", "audio"):
        assert not rebuild(f"{kind} --out again/{kind} --teacher new/models {line}")
        assert load_model(kind, "again").fingerprint == load_model(kind, "new/models").fingerprint
    assert contents(tmp_path / "build") == kept
    assert not load_file("again/audio/encoder.safetensors")["closure_thresholds"].eq(0).any()
