"""A lab's anatomy: the few shapes that its contours are sums of, where they meet, and how a folder stores that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vtlive.learn.networks.contact import MOVERS, WALL, Pair, along, to_line
from vtlive.learn.networks.decoder import Decoder
from vtlive.learn.networks.geometry import GEOMETRY_FILE, PAIRS, load_geometry
from vtlive.mri.measures import CLOSURES
from vtlive.mri.outlines import incisor_tip
from vtlive.mri.sentences import Sentence, mean_contours
from vtlive.tract import LANDMARKS, POINTS, Landmarks

SHAPES = 40
SHAPE_NAMES = tuple(f"shape{number}" for number in range(1, SHAPES + 1))
GATES = tuple(CLOSURES)
SHAPES_FILE, CONTACTS_FILE = "shapes.safetensors", "contacts.json"
_SAMPLED_FRAMES = 20_000
_WEIGHTS = {"tongue": 1.5, "upper-lip": 2.0, "lower-lip": 2.0, "soft-palate": 1.5}  # whose detail is speech


@dataclass(frozen=True)
class Anatomy:
    """All that a decoder is built from."""

    coder: nn.Module
    mean: Tensor  # (articulators, 50, 2)
    basis: Tensor  # (code, articulators, 50, 2)
    pairs: tuple[Pair, ...]
    articulators: tuple[str, ...]
    state_names: tuple[str, ...]

    @property
    def traced(self) -> bool:
        """Whether it was learned from a corpus, and so has its points where `standardise` puts a tracing's."""
        return isinstance(self.coder, nn.Identity)

    @property
    def landmarks(self) -> Landmarks:
        return find_landmarks(dict(zip(self.articulators, self.mean, strict=True))) if self.traced else LANDMARKS

    def _shapes(self) -> nn.Linear:
        shapes = nn.Linear(len(self.basis), self.mean.numel())
        shapes.weight.data, shapes.bias.data = self.basis.flatten(1).T.contiguous(), self.mean.flatten().clone()
        return shapes

    def decoder(self) -> Decoder:
        return Decoder(self.coder, self._shapes(), self.pairs, self.articulators, self.state_names)

    def save(self, folder: Path) -> None:
        if self.traced:
            save_file({"mean": self.mean.contiguous(), "basis": self.basis.contiguous()}, folder / SHAPES_FILE)
            (folder / CONTACTS_FILE).write_bytes(msgspec.json.encode(self.pairs, enc_hook=list))
        else:
            network = nn.ModuleDict({"coder": self.coder, "shapes": self._shapes()})
            save_file(network.state_dict(), folder / GEOMETRY_FILE)


def load_anatomy(folder: Path, articulators: tuple[str, ...], state_names: tuple[str, ...]) -> Anatomy:
    """That of a lab's model, or of a shipped one."""
    if (folder / SHAPES_FILE).exists():
        tensors = load_file(folder / SHAPES_FILE)
        pairs = msgspec.json.decode((folder / CONTACTS_FILE).read_bytes(), type=tuple[Pair, ...])
        return Anatomy(nn.Identity(), tensors["mean"], tensors["basis"], pairs, articulators, state_names)
    network = load_geometry(folder)
    basis = network.shapes.weight.T.reshape(-1, len(articulators), POINTS, 2)
    return Anatomy(network.coder, network.shapes.bias.view(basis.shape[1:]), basis, PAIRS, articulators, state_names)


def find_landmarks(lines: dict[str, Tensor]) -> Landmarks:
    """Those that a speaker's mean contours show. No tracing marks a gum or a ridge."""
    finders: dict[str, Callable[[Tensor], dict[str, int]]] = {
        "tongue": lambda _: {name: LANDMARKS["tongue"][name] for name in ("root", "tip")},
        "upper-lip": lambda line: {"lowest": int(line[:, 1].argmin())},
        "lower-lip": lambda line: {"highest": int(line[:, 1].argmax())},
        "upper-incisor": lambda line: {"palate-back": 0, "tip": incisor_tip(line.numpy())},
        "soft-palate": lambda line: {"uvula": int((line - line[0]).norm(dim=1).argmax())},
    }
    return {name: find(lines[name]) for name, find in finders.items() if name in lines}


def _facing(line: Tensor, wall: Tensor, step: int) -> range:
    """The run of a line's points, `step` apart, that is centred on where it comes nearest to a wall."""
    closeness = (-to_line(line[None], wall[None])[0]).softmax(0)
    span = step * (MOVERS - 1)
    first = int(np.clip(round(float(closeness @ torch.arange(float(POINTS))) - span / 2), 0, POINTS - 1 - span))
    return range(first, first + span + 1, step)


def find_pairs(lines: dict[str, Tensor]) -> tuple[Pair, ...]:
    """The shipped models' constrictions, placed on a speaker's mean contours, as far as those have them."""
    shipped, landmarks, pairs = {pair.gap: pair for pair in PAIRS}, find_landmarks(lines), []
    if {"tongue", "upper-incisor"} <= set(lines):
        tip = landmarks["upper-incisor"]["tip"]
        pairs.append(replace(shipped["TTCD"], wall=along("upper-incisor", 0, min(tip + 2, POINTS - 1), WALL)))
        roof = along("upper-incisor", 0, 0.8 * tip, WALL)
        if "soft-palate" in lines:
            uvula = landmarks["soft-palate"]["uvula"]
            roof = along("soft-palate", uvula, 1, 15) + along("upper-incisor", 1, 0.8 * tip, WALL - 15)
        pairs.append(replace(shipped["TBCD"], wall=roof))
    if {"upper-lip", "lower-lip"} <= set(lines):
        points, wall = _facing(lines["lower-lip"], lines["upper-lip"], 2), along("upper-lip", 0, 40, WALL)
        pull = (0.1, 0.3, 0.6, 0.85, *[1.0] * 8, 0.85, 0.65, 0.45, 0.25)
        pairs.append(replace(shipped["LA"], points=points, wall=wall, pull=pull, follow=(2, 4)))
    if {"soft-palate", "pharynx"} <= set(lines):
        points = _facing(lines["soft-palate"], lines["pharynx"], 1)
        near = torch.cdist(lines["soft-palate"][list(points)], lines["pharynx"]).argmin(1)
        wall = along("pharynx", max(int(near.min()) - 10, 0), min(int(near.max()) + 10, POINTS - 1), WALL)
        pairs.append(replace(shipped["VEL"], points=points, wall=wall, follow=(3, 3)))
    return tuple(pairs)


def learn_anatomy(
    sentences: Sequence[Sentence], articulators: tuple[str, ...], signals: Sequence[str]
) -> tuple[Anatomy, Tensor]:
    """The principal shapes, each scaled to its spread, and how much of each the speaker shows in pauses, (SHAPES,)."""
    mean = torch.from_numpy(mean_contours(sentences))
    every = 1 + sum(map(len, sentences)) // _SAMPLED_FRAMES
    weights = torch.tensor([_WEIGHTS.get(name, 1.0) for name in articulators])[:, None, None]

    def centred(runs: Sequence[np.ndarray]) -> Tensor:
        return ((torch.from_numpy(np.concatenate(runs)) - mean).nan_to_num() * weights).flatten(1)

    frames = centred([sentence.contours[::every] for sentence in sentences])
    variances, axes = torch.linalg.eigh((frames.T @ frames).double() / len(frames))
    spreads, axes = variances.flip(0)[:SHAPES].clamp(min=1e-2).sqrt().float(), axes.flip(1)[:, :SHAPES].float()
    paused = centred([sentence.contours[sentence.symbols == ""] for sentence in sentences])
    rest = paused.sum(0) / max(len(paused), 1) @ axes / spreads
    state_names = (*SHAPE_NAMES, *GATES, *signals)
    basis = torch.zeros(len(state_names), *mean.shape)
    basis[:SHAPES] = (axes * spreads).T.unflatten(1, mean.shape) / weights
    pairs = find_pairs(dict(zip(articulators, mean, strict=True)))
    return Anatomy(nn.Identity(), mean, basis, pairs, articulators, state_names), rest
