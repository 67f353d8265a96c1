"""Telling a model folder from anything else, before it is replaced."""

import re
from pathlib import Path

import msgspec

from vtlive.engine.model_json import Kind
from vtlive.files.output import holds_only

REBUILT_FILES = (
    *("model.json", "encoder.onnx", "decoder.onnx", "encoder.safetensors"),  # every model has these
    *("geometry.safetensors", "formants.safetensors", "teacher.json"),
)
MODEL_FILES = (*REBUILT_FILES, "shapes.safetensors", "contacts.json", "training.json", "adaptation.json")


class _AnyDescription(msgspec.Struct):
    """What model.json has in every format."""

    format_version: int
    kind: Kind
    state_names: list[str]


def is_model_folder(path: Path) -> bool:
    """Whether a folder holds a model, or one of each kind, and only what `train`, `adapt` or `rebuild` write."""
    if not holds_only(path, *(f"(phonemes/|audio/)?{re.escape(name)}" for name in MODEL_FILES)):
        return False
    places = {file.parent for file in path.rglob("*") if file.name in MODEL_FILES}
    try:
        return bool([msgspec.json.decode((at / "model.json").read_bytes(), type=_AnyDescription) for at in places])
    except (OSError, ValueError):
        return False
