"""Writing a model folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from vtlive.engine.model_json import CURRENT_INPUTS, FORMAT_VERSION, Description, Provenance, write_description
from vtlive.learn.networks.decoder import Decoder
from vtlive.learn.networks.encoders import Encoder
from vtlive.tract import Landmarks


class _Published(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        contours, values, _ = self.decoder(states)
        return contours, values


def _export(network: nn.Module, path: Path, inputs: dict[str, Tensor], outputs: Sequence[str], free: dict) -> None:
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it alone keeps a GRU as one node with a free length.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free,
            opset_version=17,
            dynamo=False,
        )


def export_decoder(decoder: Decoder, folder: Path) -> None:
    inputs, outputs = {"states": torch.zeros(2, len(decoder.state_names))}, ("contours", "values")
    free = {name: {0: "frames"} for name in (*inputs, *outputs)}
    _export(_Published(decoder), folder / "decoder.onnx", inputs, outputs, free)


def write_model(
    folder: Path, name: str, encoder: Encoder, decoder: Decoder, landmarks: Landmarks, provenance: Provenance | None
) -> None:
    """Write ONNX to serve, safetensors to train further and, last, the description that makes it a model.

    That holds the checksums of all weights in the folder, so put any others there first.
    """
    folder.mkdir(parents=True, exist_ok=True)
    layers, units = encoder.hidden_shape
    inputs = {"inputs": torch.zeros(3, 2, encoder.input_size), "hidden": torch.zeros(layers, 2, units)}
    free = {name: {0: "frames", 1: "streams"} for name in ("inputs", "states")}
    free |= {name: {1: "streams"} for name in ("hidden", "next_hidden")}
    _export(encoder, folder / "encoder.onnx", inputs, ("states", "next_hidden"), free)
    export_decoder(decoder, folder)
    save_file({key: value.clone() for key, value in encoder.state_dict().items()}, folder / "encoder.safetensors")
    description = Description(
        FORMAT_VERSION,
        encoder.kind,
        name,
        decoder.articulators,
        encoder.max_lookahead_ms,
        (layers, units),
        decoder.state_names,
        tuple(round(value, 6) for value in encoder.rest.tolist()),
        CURRENT_INPUTS[encoder.kind],
        decoder.variable_names,
        decoder.signal_names,
        landmarks,
        provenance,
    )
    write_description(folder, description)
