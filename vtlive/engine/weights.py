"""Noticing that a model's weights are damaged. ONNX Runtime does not: its GRU even turns NaN into numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vtlive.checksum import checksum

GRAPHS = ("encoder.onnx", "decoder.onnx")
_GRAPH, _INITIALIZER, _DATA_TYPE, _RAW_DATA, _FLOAT = 7, 5, 2, 9, 1  # from onnx.proto
_LARGEST_WEIGHT = 1e6
_SMALLEST_LAYER = 256  # among fewer numbers, NaN may stand for a channel that the model cannot give


def checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file of weights."""
    paths = sorted(path for pattern in ("*.onnx", "*.safetensors") for path in folder.glob(pattern))
    return {path.name: checksum(path) for path in paths}


def check_weights(folder: Path, stated: Mapping[str, str]) -> None:
    """Go by the stated checksums. A graph that has none must at least hold numbers that training could give."""
    for name, found in checksums(folder).items():
        if name in stated and found != stated[name]:
            raise ValueError(f"{name} is damaged: its checksum is not the one in model.json")
        if name not in stated and name in GRAPHS and not _plausible((folder / name).read_bytes()):
            raise ValueError(f"{name} is damaged: it holds absurd weights")


def _plausible(model: bytes) -> bool:
    for graph in _field(model, _GRAPH):
        for tensor in _field(graph, _INITIALIZER):
            for data in _field(tensor, _RAW_DATA) if _field(tensor, _DATA_TYPE) == [_FLOAT] else ():
                weights = np.frombuffer(data, "<f4")
                if len(weights) >= _SMALLEST_LAYER and not np.abs(weights).max() < _LARGEST_WEIGHT:
                    return False
    return True


def _field(message: bytes, number: int) -> list[Any]:
    """A protobuf field's values, read without the schema: serving does not need the large onnx package."""
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    return [field.data for field in UnknownFieldSet(Empty.FromString(message)) if field.field_number == number]
