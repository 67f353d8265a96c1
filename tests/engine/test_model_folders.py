import json
import shutil

import numpy as np
import onnx
import pytest

from vtlive.engine import Frames, PhoneStream, load_model, replay_phones
from vtlive.engine.model import SHIPPED
from vtlive.engine.model_json import CURRENT_INPUTS
from vtlive.errors import VtliveError
from vtlive.phones import TimedPhone, parse_phone
from vtlive.tract import ARTICULATORS, LANDMARKS

FORMAT_1 = ["kind", "name", "articulators", "max_lookahead_ms", "hidden_shape", "state_names", "rest_state"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "phonemes", tmp_path / "copy")


@pytest.mark.parametrize("kind", ["phonemes", "audio"])
def test_shipped_models_are_whole_and_small(kind):
    model = load_model(kind)
    assert model.articulators == ARTICULATORS
    assert model.rest.contours.shape == (1, 11, 50, 2)
    assert (model.description.inputs, model.landmarks) == (CURRENT_INPUTS[kind], LANDMARKS)
    assert {"encoder.onnx", "decoder.onnx"} <= set(model.description.sha256)
    assert (model.folder / "README.md").is_file()
    assert sum(path.stat().st_size for path in model.folder.iterdir()) < 8e6


@pytest.mark.parametrize("name", ["model.json", "encoder.onnx", "decoder.onnx"])
def test_a_cut_file_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(VtliveError, match="not a whole vtlive model"):
        load_model("phonemes", folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(VtliveError, match="upgrade vtlive"):
        load_model("phonemes", folder)


def test_the_wrong_kind_and_too_long_a_lookahead_are_named(folder):
    with pytest.raises(VtliveError, match="'audio'"):
        load_model("audio", folder)
    with pytest.raises(VtliveError, match="0 to 180 ms"):
        PhoneStream(load_model("phonemes", folder), 500)


def described(folder):
    return json.loads((folder / "model.json").read_bytes())


def describe(folder, **changes):
    (folder / "model.json").write_text(json.dumps(described(folder) | changes))


def as_format_1(folder):
    about = described(folder)
    (folder / "model.json").write_text(json.dumps({"format_version": 1} | {key: about[key] for key in FORMAT_1}))


def damage(path, fill):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + len(fill)] = fill
    path.write_bytes(data)


def moon(model):
    return Frames.join(list(replay_phones(model, [TimedPhone(parse_phone(symbol), 120) for symbol in "mun"], 54)))


@pytest.mark.parametrize("name", ["encoder.onnx", "decoder.onnx", "encoder.safetensors"])
def test_a_few_wrong_weights_are_refused(folder, name):
    damage(folder / name, bytes(8))
    with pytest.raises(VtliveError, match=f"{name} is damaged"):
        load_model("phonemes", folder)


@pytest.mark.parametrize("name", ["encoder.onnx", "decoder.onnx"])
@pytest.mark.parametrize("fill", [b"\xff" * 64, np.random.default_rng(0).bytes(4096)], ids=["nan", "noise"])
def test_damage_is_found_without_checksums_too(folder, name, fill):
    as_format_1(folder)
    damage(folder / name, fill)
    with pytest.raises(VtliveError, match="not a whole vtlive model"):
        load_model("phonemes", folder)


def test_saying_more_of_a_model_does_not_make_it_another(folder):
    as_format_1(folder)
    old, new = load_model("phonemes", folder), load_model("phonemes")
    assert old.fingerprint == new.fingerprint
    np.testing.assert_array_equal(moon(old).contours, moon(new).contours)


def test_features_are_given_in_the_order_that_the_model_names(folder):
    inputs = described(folder)["inputs"]
    graph = onnx.load(folder / "encoder.onnx")
    (weights,) = (each for each in graph.graph.initializer if each.name == "embed.weight")
    weights.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights)[:, ::-1], weights.name))
    onnx.save(graph, folder / "encoder.onnx")
    describe(folder, inputs=inputs | {"features": inputs["features"][::-1]}, sha256={})
    found, wanted = moon(load_model("phonemes", folder)), moon(load_model("phonemes"))
    np.testing.assert_allclose(found.contours, wanted.contours, atol=1e-3)


def test_outputs_go_by_the_names_that_the_model_gives(folder):
    describe(folder, signals=["lip_width_mm", "voicing", "confidence", "level_db", "pitch_hz"])
    found, wanted = moon(load_model("phonemes", folder)), moon(load_model("phonemes"))
    for new, old in [("lip_width_mm", "lateral"), ("pitch_hz", "pitch_hz"), ("level_db", "level_db")]:
        np.testing.assert_array_equal(found.track(new), wanted.track(old))
    assert np.isnan(found.track("lateral")).all()
    assert load_model("phonemes", folder).fingerprint != load_model("phonemes").fingerprint


def test_a_description_that_would_fail_at_the_first_frame_is_refused_at_once(folder, tmp_path):
    about = described(folder)
    describe(folder, inputs=about["inputs"] | {"features": about["inputs"]["features"][1:]})
    audio = shutil.copytree(SHIPPED / "audio", tmp_path / "audio")
    describe(audio, max_lookahead_ms=described(audio)["max_lookahead_ms"] + 18)
    for kind, place in [("phonemes", folder), ("audio", audio)]:
        with pytest.raises(VtliveError, match="inputs or lookahead disagree"):
            load_model(kind, place)
    describe(folder, signals=[name.replace("level_db", "loudness") for name in about["signals"]])
    with pytest.raises(VtliveError, match="signals lack level_db"):
        load_model("phonemes", folder)


def test_inputs_that_are_not_made_here_are_named(folder, tmp_path):
    inputs = described(folder)["inputs"]
    describe(folder, inputs=inputs | {"features": ["whistled", *inputs["features"][1:]]})
    with pytest.raises(VtliveError, match=r"\(whistled\): upgrade"):
        load_model("phonemes", folder)
    audio = shutil.copytree(SHIPPED / "audio", tmp_path / "audio")
    inputs = described(audio)["inputs"]
    describe(audio, inputs=inputs | {"recipe": inputs["recipe"] | {"high_hz": 4000}})
    with pytest.raises(VtliveError, match=r"\(high_hz\): upgrade"):
        load_model("audio", audio)
