import shutil

import pytest

from vtlive.engine.model import SHIPPED
from vtlive.learn.model_folder import is_model_folder


@pytest.fixture
def model(tmp_path):
    shutil.copytree(SHIPPED / "phonemes", tmp_path / "phonemes", ignore=shutil.ignore_patterns("*.md"))
    return tmp_path / "phonemes"


def test_a_model_and_a_folder_of_models_are_recognised(model):
    assert is_model_folder(model)
    assert is_model_folder(model.parent)
    assert not is_model_folder(model / "model.json")


@pytest.mark.parametrize("name", ["notes.txt", "keys/daemon.key_secret", "model.json", "audio/encoder.onnx"])
def test_a_model_with_anything_else_in_it_is_not(model, name):
    (model / name).parent.mkdir(exist_ok=True)
    (model / name).write_text('{"format": "layers-model"}')
    assert not is_model_folder(model)
