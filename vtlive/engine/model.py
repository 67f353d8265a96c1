"""Model folders, and the one pure function that live and offline use both run."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from vtlive import FRAME_MS
from vtlive.audio.mfcc import COEFFICIENTS
from vtlive.engine.frames import Frames
from vtlive.engine.model_json import (
    CURRENT_INPUTS,
    FILE_NAME,
    Kind,
    MfccInputs,
    PhoneInputs,
    fingerprint,
    read_description,
)
from vtlive.engine.weights import GRAPHS, check_weights
from vtlive.errors import VtliveError
from vtlive.tract import POINTS
from vtlive.tract.channels import check_channel_names

_DECODED_AT_ONCE = 64  # frames whose intermediate arrays still fit in a core's cache
_STREAMS_SIGNALS = ("voicing", "confidence", "pitch_hz", "level_db")  # a stream sets or lowers these from its input
_PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"  # wheel, or checkout


class Model:
    """A model folder, loaded. It holds no stream's state, so any number of streams and threads share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.description = about = read_description(folder)
            self.kind, self.name, self.articulators = about.kind, about.name, about.articulators
            self.variable_names, self.signal_names = about.tract_variables, about.signals
            self.max_lookahead_ms, self.landmarks = about.max_lookahead_ms, about.landmarks
            check_channel_names(about.tract_variables + about.signals)
            self.feature_columns = self._feature_columns()
            if isinstance(about.inputs, PhoneInputs):
                self.input_size = len(about.inputs.features) * len(about.inputs.window_ms)
            else:
                self.input_size = COEFFICIENTS + self.lookahead_frames(None) + 1
            if lacking := [name for name in _STREAMS_SIGNALS if name not in about.signals]:
                raise ValueError(f"its signals lack {', '.join(lacking)}")
            self.signal_columns = {name: about.signals.index(name) for name in _STREAMS_SIGNALS}
            check_weights(folder, about.sha256)
            self._encoder, self._decoder = (_session(folder / name) for name in GRAPHS)
            self.rest = self.pose(np.array([about.rest_state], np.float32))
            self._try_out()
        except VtliveError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise VtliveError(f"{folder} is not a whole vtlive model folder: {error}") from error

    def _feature_columns(self) -> list[int] | None:
        """Where a phoneme model's features stand among ours, if they are not just those. Other inputs are refused."""
        wanted, made = self.description.inputs, CURRENT_INPUTS[self.kind]
        if isinstance(wanted, PhoneInputs) and isinstance(made, PhoneInputs):
            unmade = [name for name in wanted.features if name not in made.features]
            unmade += ["window_ms"] * (wanted.window_ms != made.window_ms)
            if not unmade:
                return None if wanted == made else [made.features.index(name) for name in wanted.features]
        elif isinstance(wanted, MfccInputs) and isinstance(made, MfccInputs):
            if not (unmade := sorted({name for name, _ in wanted.numbers.items() ^ made.numbers.items()})):
                return None
        else:
            raise ValueError(f"it states no inputs for a model of the kind '{self.kind}'")
        raise VtliveError(
            f"the model in {self.folder} takes inputs that this vtlive does not make ({', '.join(unmade)}): "
            "upgrade vtlive"
        )

    def _try_out(self) -> None:
        """Refuse graphs that disagree with the description."""
        if self._encoder.get_inputs()[0].shape[-1] != self.input_size:
            raise ValueError("its encoder and its inputs or lookahead disagree")
        inputs = np.zeros((1, 1, self.input_size), np.float32)
        contours, values = self.decode(self.step(inputs, self.fresh_hidden())[0][:, 0])
        if contours.shape[1:] != (len(self.articulators), POINTS, 2):
            raise ValueError("its decoder and its list of articulators disagree")
        if values.shape[1] != len(self.variable_names) + len(self.signal_names):
            raise ValueError("its decoder and its lists of tract variables and signals disagree")
        if not np.isfinite(contours).all():
            raise ValueError("its weights are damaged")

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.folder, self.description)

    def lookahead_frames(self, lookahead_ms: float | None) -> int:
        """The whole frames within a lookahead; the model's longest for None."""
        if lookahead_ms is None:
            return self.max_lookahead_ms // FRAME_MS
        if not 0 <= lookahead_ms <= self.max_lookahead_ms:
            raise VtliveError(
                f"the {self.kind} model takes a lookahead from 0 to {self.max_lookahead_ms} ms, not {lookahead_ms:g}"
            )
        return int(lookahead_ms // FRAME_MS)

    def fresh_hidden(self) -> np.ndarray:
        layers, units = self.description.hidden_shape
        return np.zeros((layers, 1, units), np.float32)

    def step(self, inputs: np.ndarray, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Inputs (T, streams, features) and hidden (layers, streams, units) to states (T, streams, S) and hidden."""
        return self._encoder.run(("states", "next_hidden"), {"inputs": inputs, "hidden": hidden})

    def decode(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """States (N, S) to contours (N, articulators, 50, 2) and the tract variables, then the signals."""
        if len(states) <= _DECODED_AT_ONCE:
            return self._decoder.run(("contours", "values"), {"states": states})
        parts = [self.decode(states[at : at + _DECODED_AT_ONCE]) for at in range(0, len(states), _DECODED_AT_ONCE)]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def pose(self, states: np.ndarray, first: int = 0) -> Frames:
        """The frames that show the given states, (T, S)."""
        contours, values = self.decode(np.ascontiguousarray(states, np.float32))
        return self.frames(first, contours, values, [""] * len(states), states)

    def frames(
        self, first: int, contours: np.ndarray, values: np.ndarray, phones: list[str], states: np.ndarray
    ) -> Frames:
        """What `decode` gave, under its names."""
        names = self.variable_names
        variables, signals = values[:, : len(names)], values[:, len(names) :]
        return Frames(first, self.articulators, contours, variables, signals, phones, states, names, self.signal_names)


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # a pool would spin between frames
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])


@cache
def _shipped(kind: Kind) -> Model:
    return Model(SHIPPED / kind)


def load_models(folder: Path | str) -> dict[Kind, Model]:
    """The model in a folder, or those in its `phonemes` and `audio` subfolders."""
    folder = Path(folder)
    found = [place for place in (folder, folder / "phonemes", folder / "audio") if (place / FILE_NAME).is_file()]
    if not found:
        raise VtliveError(f"{folder} is not a model folder: it has no model.json")
    return {model.kind: model for model in map(Model, found)}


def load_model(kind: Kind, folder: Path | str | None = None) -> Model:
    """The shipped model of a kind, or the one in a folder."""
    if folder is None:
        return _shipped(kind)
    models = load_models(folder)
    if kind not in models:
        raise VtliveError(f"this input needs a model of the kind '{kind}', and {folder} holds none")
    return models[kind]
