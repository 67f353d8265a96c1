"""Giving a model another speaker's anatomy.

Contours are linear in the decoder's code, so the warp is folded into that basis and costs nothing when served.
The decoder finishes contact afterwards, which is why closures survive.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError

from vtlive.engine import Frames, Model, load_models, replay_phones
from vtlive.engine.model_json import write_description
from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.output import atomic_output, refuse_existing, refuse_inputs
from vtlive.learn.model_folder import MODEL_FILES, is_model_folder
from vtlive.learn.provenance import hash_files, provenance
from vtlive.learn.write_model import export_decoder
from vtlive.mri.corpus import check_size
from vtlive.mri.layouts import Film, layout_of, read_tracks
from vtlive.mri.measures import VARIABLES
from vtlive.mri.outlines import face_forward, incisor_tip, present, recentre, standardise
from vtlive.mri.shapes import Anatomy, load_anatomy
from vtlive.mri.warp import SPEAKERS, Proportions, Warp, from_proportions, from_tracing
from vtlive.phones import PAUSE, Phone, TimedPhone, parse_phone, spell
from vtlive.tract import CONTACT_MM

_RECORD = "adaptation.json"
_CONSONANTS, _VOWELS = "ptksmnlbdɡʃf", "aiuəɛo"
_SAME_LINE_MM = 9.0  # tracings of one articulator by one method are this close, point for point, once centred
_KNOWN_PHONE = 0.5  # of speech's variation that is left when the tracing's phone is known
_USUAL_MOUTH_MM = 80.0
_STEP_MM = 5.0  # over which the warp's stretch is measured: about as far as a point moves


@dataclass(frozen=True)
class Tracing:
    lines: dict[str, np.ndarray]  # (50, 2) each
    phone: Phone | None = None  # what the speaker was saying, if known
    frame: int | None = None
    sha256: str | None = None  # of its files


class Adapted(NamedTuple):
    proportions: Proportions
    contacts_kept: float | None  # the share of touching frames in a run of syllables that still touch


def read_tracing(
    path: Path, frame: int | None = None, pixel_mm: float | None = None, phone: Phone | None = None
) -> Tracing:
    """One frame, counted from 0, of a recording in any of the corpus layouts; or the median of all its frames."""
    with naming(path):
        if not path.exists():
            raise VtliveError("no such file")
        lines = read_tracks(film := Film(layout_of(path), path), pixel_mm).lines
        count = len(next(iter(lines.values())))
        if frame is not None:
            if not 0 <= frame < count:
                raise VtliveError(f"it has the frames 0 to {count - 1}, not {frame}")
            lines = {name: line[frame : frame + 1] for name, line in lines.items() if present(line[frame])}
        if len(lines) < 2:
            raise VtliveError("a tracing needs two or more articulators, to show which way the speaker faces")
        check_size(lines)
    (contours,) = standardise([face_forward(lines)], list(lines))
    recentre([contours], list(lines))
    found = zip(lines, contours.swapaxes(0, 1), strict=True)
    medians = {name: np.nanmedian(line, 0) for name, line in found if present(line).any()}
    return Tracing(medians, phone, frame, hash_files(film.contour_files()))


def _say(model: Model, phones: list[tuple[Phone, float]]) -> Frames:
    return Frames.join(list(replay_phones(model, [TimedPhone(*timed) for timed in phones])))


def _syllables(model: Model) -> Frames:
    """A sample of speech in no particular language."""
    symbols = [symbol for vowel in _VOWELS for consonant in _CONSONANTS for symbol in (consonant, vowel)]
    return _say(model, [*((parse_phone(symbol), 90.0) for symbol in symbols), (PAUSE, 400.0)])


def _mouth_mm(anatomy: Anatomy) -> float:
    """From the incisor's tip to the back wall."""
    if "pharynx" not in anatomy.articulators:
        return _USUAL_MOUTH_MM
    wall = anatomy.mean[anatomy.articulators.index("pharynx")]
    return -float(wall[wall[:, 1].abs().argmin(), 0])


def _fit(model: Model, anatomy: Anatomy, speech: Frames, tracing: Tracing) -> Warp:
    pose = speech.contours.mean(0)
    variation = speech.contours - pose
    if anatomy.traced:
        pose = anatomy.mean.numpy()  # of real speech, which the syllables only stand in for
    if tracing.phone is not None:
        pose, variation = _say(model, [(PAUSE, 100.0), (tracing.phone, 400.0)]).contours[14], variation * _KNOWN_PHONE
    names = anatomy.articulators
    if len(set(names) & set(tracing.lines)) < 2:
        raise VtliveError(f"the tracing must have two or more of the model's articulators: {', '.join(names)}")
    traced = np.array([tracing.lines.get(name, np.full_like(pose[0], np.nan)) for name in names])
    apart = traced - pose
    alike = anatomy.traced & (np.linalg.norm(apart - apart.mean(1, keepdims=True), axis=-1).mean(1) < _SAME_LINE_MM)
    return from_tracing(pose, variation, traced, names, alike.tolist(), _mouth_mm(anatomy))


def _warped(anatomy: Anatomy, warp: Warp, pose: np.ndarray) -> Anatomy:
    """The warp to first order about each point's place in `pose`, with the incisor's tip back at the origin."""
    points = pose.reshape(-1, 2).astype(float)
    slopes = [(warp.field(points + step) - warp.field(points - step)) / (2 * _STEP_MM) for step in _STEP_MM * np.eye(2)]
    stretch = (np.eye(2) + np.stack(slopes, -1)).reshape(*pose.shape, 2)
    mean = pose + warp.field(points).reshape(pose.shape) + warp.own
    mean += np.einsum("apij,apj->api", stretch, anatomy.mean.numpy() - pose)
    if "upper-incisor" in anatomy.articulators:
        number = anatomy.articulators.index("upper-incisor")
        tip = incisor_tip(pose[number])
        mean -= mean[number, tip] - anatomy.mean[number, tip].numpy()
    basis = np.einsum("apij,kapj->kapi", stretch, anatomy.basis.numpy())
    return replace(anatomy, mean=torch.tensor(mean).float(), basis=torch.tensor(basis).float())


def _resealed(old: Anatomy, new: Anatomy, states: torch.Tensor) -> Anatomy:
    """No state value finishes the velum's closure, so move the velum until it meets the wall as it did."""
    pair = next((number for number, pair in enumerate(old.pairs) if pair.gap == "VEL"), None)
    if pair is None:
        return new
    number = old.articulators.index("soft-palate")
    wanted = old.decoder()(states).distances[:, pair].amin(1)
    raised = wanted <= wanted.median()
    forward = new.mean[number, :, 0]
    share = ((forward.max() - forward) / (0.8 * (forward.max() - forward.min()))).clamp(max=1)
    for _ in range(2):
        mean = new.mean.clone()
        mean[number, :, 0] -= share * (new.decoder()(states).distances[:, pair].amin(1) - wanted)[raised].mean()
        new = replace(new, mean=mean)
    return new


def _anatomy_of(model: Model) -> Anatomy:
    try:
        return load_anatomy(model.folder, model.articulators, model.description.state_names)
    except (OSError, RuntimeError, KeyError, SafetensorError, msgspec.DecodeError) as error:
        raise VtliveError(f"{model.folder} lacks what is needed to rebuild its decoder: {error}") from None


def relative_to(speaker: str, model: Path, model_is: str | None, own: Proportions) -> Proportions:
    """`own`, on top of the change from the kind of speaker that a model is of to another kind."""
    if model_is is None:
        first = next(iter(load_models(model).values()))
        if _anatomy_of(first).traced or (first.folder / _RECORD).exists():
            raise VtliveError(f"say whose proportions {model} has now: --model-is {' or '.join(SPEAKERS)}")
    new, old = SPEAKERS[speaker], SPEAKERS[model_is or "man"]
    return replace(own, mouth=own.mouth * new.mouth / old.mouth, pharynx=own.pharynx * new.pharynx / old.pharynx)


def _write(model: Model, old: Anatomy, new: Anatomy, warp: Warp, target: Tracing | Proportions, folder: Path) -> None:
    folder.mkdir(parents=True)
    for path in model.folder.iterdir():
        if path.name in MODEL_FILES:
            shutil.copyfile(path, folder / path.name)  # its contents alone, without a read-only model's mode
    new.save(folder)
    export_decoder(decoder := new.decoder(), folder)
    settings: dict = {"from": model.fingerprint, **{name: float(size) for name, size in vars(warp.proportions).items()}}
    (folder / _RECORD).write_bytes(msgspec.json.encode({"format_version": 1, **settings}) + b"\n")
    settings["from_provenance"] = model.description.provenance
    if isinstance(target, Tracing):
        settings |= {"frame": target.frame, "phone": target.phone and spell(target.phone)}
    made_by = provenance(None, target.sha256 if isinstance(target, Tracing) else None, settings)
    landmarks = model.landmarks or old.landmarks  # a warp moves points, and renumbers none
    about = msgspec.structs.replace(model.description, landmarks=landmarks, provenance=made_by)
    about = msgspec.structs.replace(about, tract_variables=decoder.variable_names, signals=decoder.signal_names)
    write_description(folder, about)


def adapt(folder: Path, out: Path, target: Tracing | Proportions, overwrite: bool = False) -> Adapted:
    """Write the models of `folder` with the target's anatomy to `out`."""
    models = load_models(folder)
    refuse_inputs(out, [each.folder for each in models.values()])
    if folder.resolve() in out.resolve().parents:
        raise VtliveError(f"{out} is inside the model that is adapted; choose a folder apart from it")
    refuse_existing(out, overwrite, is_model_folder)
    model = models.get("phonemes") or models["audio"]
    anatomy = _anatomy_of(model)
    if model.kind == "phonemes":
        speech = _syllables(model)
    elif isinstance(target, Tracing):
        raise VtliveError(f"a tracing is compared with a phoneme model's speech, and {folder} holds none")
    else:
        speech = model.rest
    if isinstance(target, Tracing):
        warp = _fit(model, anatomy, speech, target)
    else:
        target.check()
        warp = from_proportions(target, _mouth_mm(anatomy))
    pose, states = speech.contours.mean(0), torch.tensor(speech.states)
    warped = _warped(anatomy, warp, pose)
    sealed = _resealed(anatomy, warped, states)
    reseal = sealed.mean - warped.mean
    with atomic_output(out, overwrite, is_model_folder) as partial:
        for kind, each in models.items():
            own = _anatomy_of(each)
            if own.articulators != anatomy.articulators:
                raise VtliveError(f"the models in {folder} have different articulators; adapt each subfolder alone")
            new = _warped(own, warp, pose)
            _write(each, own, replace(new, mean=new.mean + reseal), warp, target, partial / kind)
    decoder = sealed.decoder()
    touched = np.transpose([speech.track(name) for name in VARIABLES]) <= CONTACT_MM
    touching = decoder(states).values[:, list(map(decoder.variable_names.index, VARIABLES))].numpy() <= CONTACT_MM
    return Adapted(warp.proportions, float(touching[touched].mean()) if touched.any() else None)
