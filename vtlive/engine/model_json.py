"""model.json: what a model takes, what it gives and what made it. docs/models.md lists the fields."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from vtlive.audio.mfcc import RECIPE
from vtlive.engine.weights import GRAPHS, checksums
from vtlive.errors import VtliveError
from vtlive.phones.features import FEATURE_NAMES
from vtlive.phones.timeline import TICK_MS, WINDOW_TICKS
from vtlive.tract import Landmarks
from vtlive.tract.channels import UNNAMED_SIGNALS, UNNAMED_VARIABLES

FORMAT_VERSION = 2
FILE_NAME = "model.json"
Kind = Literal["phonemes", "audio"]


class PhoneInputs(Struct, frozen=True, tag="phones"):
    """A frame's input is these features of the phone at each of these times from its instant."""

    features: tuple[str, ...]
    window_ms: tuple[int, ...]


class MfccInputs(Struct, frozen=True, tag="mfcc"):
    """A frame's input is its MFCCs, then a one among zeros that picks the lookahead in frames."""

    recipe: dict[str, int | float | str]

    @property
    def numbers(self) -> dict[str, float]:
        return {name: value for name, value in self.recipe.items() if not isinstance(value, str)}


class Provenance(Struct, frozen=True, omit_defaults=True):
    """What made a model. None is what is not known."""

    version: str
    commit: str | None
    seed: int | None
    data_sha256: str | None
    settings: dict[str, Any]
    note: str = ""


class Description(Struct, frozen=True, omit_defaults=True):
    format_version: int
    kind: Kind
    name: str
    articulators: tuple[str, ...]
    max_lookahead_ms: int
    hidden_shape: tuple[int, int]  # layers, units
    state_names: tuple[str, ...]
    rest_state: tuple[float, ...]
    # Format 1 ends here.
    inputs: PhoneInputs | MfccInputs | None = None
    tract_variables: tuple[str, ...] = ()  # the decoder's values are these, then the signals
    signals: tuple[str, ...] = ()
    landmarks: Landmarks = {}
    provenance: Provenance | None = None
    sha256: dict[str, str] = {}  # of each file of weights


class _Version(Struct):
    format_version: int


CURRENT_INPUTS: dict[Kind, PhoneInputs | MfccInputs] = {
    "phonemes": PhoneInputs(FEATURE_NAMES, tuple((WINDOW_TICKS * TICK_MS).tolist())),
    "audio": MfccInputs(dict(RECIPE)),  # type: ignore[arg-type]
}
# Format 1 left these unsaid. They never change.
_FORMAT_1_FEATURES = """
    known pause vowel stop release nasal tap fricative approximant bilabial labiodental dental alveolar postalveolar
    retroflex alveolopalatal palatal velar uvular pharyngeal glottal palatalised velarised pharyngealised close open
    front back close-mid open-mid rounding voiced aspirated glottalised nasalised sibilant lateral rhotic weak glide
    english
"""
_FORMAT_1_INPUTS: dict[Kind, PhoneInputs | MfccInputs] = {
    "phonemes": PhoneInputs(
        tuple(_FORMAT_1_FEATURES.split()), (-9, 0, 9, 18, 27, 36, 54, 72, 90, 108, 126, 144, 162, 180)
    ),
    "audio": MfccInputs(
        {"sample_rate": 16000, "hop": 288, "window": 400, "fft": 512, "bands": 40}
        | {"low_hz": 50.0, "high_hz": 7800.0, "floor": 1e-9, "coefficients": 30}
    ),
}


def read_description(folder: Path) -> Description:
    """A folder's description, with all that an older format left unsaid."""
    text = (folder / FILE_NAME).read_bytes()
    version = msgspec.json.decode(text, type=_Version).format_version
    if version > FORMAT_VERSION:
        raise VtliveError(f"the model in {folder} has format {version}, newer than this vtlive: upgrade vtlive")
    about = msgspec.json.decode(text, type=Description)
    if version > 1:
        return about
    inputs = _FORMAT_1_INPUTS[about.kind]
    return msgspec.structs.replace(about, inputs=inputs, tract_variables=UNNAMED_VARIABLES, signals=UNNAMED_SIGNALS)


def write_description(folder: Path, about: Description) -> None:
    """Write it in today's format, with the checksums of the weights that the folder holds now."""
    (folder / FILE_NAME).write_bytes(_text(about, format_version=FORMAT_VERSION, sha256=checksums(folder)))


def fingerprint(folder: Path, about: Description) -> str:
    """Changes whenever a model's results may, and only then: clients' calibrations and finished replays go by it.

    So what format 1 took for granted is left out, and stating it does not make another model.
    """
    first: Any = _FORMAT_1_INPUTS[about.kind]
    inputs = MfccInputs(dict(about.inputs.numbers)) if isinstance(about.inputs, MfccInputs) else about.inputs
    text = _text(
        about,
        format_version=1,
        inputs=None if inputs == first else inputs,
        tract_variables=() if about.tract_variables == UNNAMED_VARIABLES else about.tract_variables,
        signals=() if about.signals == UNNAMED_SIGNALS else about.signals,
        landmarks={},
        provenance=None,
        sha256={},
    )
    return hashlib.sha256(text + b"".join((folder / name).read_bytes() for name in GRAPHS)).hexdigest()[:16]


def _text(about: Description, **changes: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(about, **changes))) + b"\n"
