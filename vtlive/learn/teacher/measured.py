"""Real speakers' movements, and the same measures taken on a model's contours."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from vtlive.errors import VtliveError
from vtlive.files import read_phones
from vtlive.learn.networks.contact import to_line
from vtlive.learn.teacher.sequence import SegmentSequence

Measures = dict[str, Tensor]
_PELLETS_BEHIND_TIP_MM = torch.tensor([8.0, 25.0, 43.0, 60.0])
_XRAY_STEP = 2  # pellets are tracked at 146 Hz


@dataclass
class MeasuredSpeaker:
    name: str
    corpus: str  # "xray" or "mri"
    sequence: SegmentSequence
    time_s: np.ndarray  # (N,): the measured instants that lie in speech, on the sequence's axis
    measures: Measures  # each (N,), NaN where lost


def _gap(points: Tensor, line: Tensor) -> Tensor:
    """The least distance from points (T, N, 2) to a line (T or 1, M, 2), (T,)."""
    # `to_line` looks only beside the nearest vertex, and a traced line may have one very long segment.
    finer = interpolate(line.mT, 8 * line.shape[1] - 7, mode="linear", align_corners=True).mT
    return to_line(points, finer.expand(len(points), -1, -1)).amin(1)


def _pellets(tongue: Tensor) -> Tensor:
    """Where four pellets would lie on tongues (T, M, 2), (T, 4, 2)."""
    arc = torch.cat([torch.zeros(len(tongue), 1), tongue.diff(dim=1).norm(dim=2).cumsum(1)], 1)
    tip = ((tongue[..., 0] + 0.3 * tongue[..., 1]).softmax(1) * arc).sum(1, keepdim=True)
    at = (tip - _PELLETS_BEHIND_TIP_MM).clamp(min=0)
    after = torch.searchsorted(arc.detach(), at.detach()).clamp(1, arc.shape[1] - 1)
    start, end = arc.gather(1, after - 1), arc.gather(1, after)
    ends = [tongue.gather(1, index[..., None].expand(-1, -1, 2)) for index in (after - 1, after)]
    return torch.lerp(ends[0], ends[1], ((at - start) / (end - start + 1e-6))[..., None])


def _tongue_measures(pellets: Tensor, roof: Tensor) -> Measures:
    dorsum = torch.cat([pellets[:, 1:], (pellets[:, 1:-1] + pellets[:, 2:]) / 2], 1)
    places = {f"T{n + 1}{axis}": pellets[:, n, a] for n in range(4) for a, axis in enumerate("xy")}
    return {"TTCD": _gap(pellets[:, :1], roof), "TBCD": _gap(dorsum, roof), **places}


def from_contours(shape: dict[str, Tensor], roof: Tensor) -> Measures:
    """The measures that need only the tongue, jaw and upper lip; `roof` (T, M, 2) runs from the uvula to the teeth."""
    tongue = shape["tongue"]
    return _tongue_measures(_pellets(tongue), roof) | {
        "jaw": shape["lower-incisor"][..., 1].mean(1),
        "protrusion": shape["upper-lip"][..., 0].amax(1),
        "root": tongue[:, tongue.shape[1] // 12 : tongue.shape[1] // 4, 0].mean(1),
    }


def _from_xray(track: dict[str, Tensor]) -> Measures:
    pellets = torch.stack([track[f"T{number}"] for number in range(1, 5)], 1)
    roof = torch.cat([torch.zeros(1, 2), track["palate"]])[None]
    lips = {"LA": (track["UL"] - track["LL"]).norm(dim=1), "protrusion": track["UL"][:, 0]}
    return _tongue_measures(pellets, roof) | lips | {"jaw": track["MNI"][:, 1]}


def _from_mri(shape: dict[str, Tensor]) -> Measures:
    def gap(a: str, b: str) -> Tensor:
        return torch.minimum(_gap(shape[a], shape[b]), _gap(shape[b], shape[a]))

    hard, soft = (from_contours(shape, shape[name]) for name in ("upper-incisor", "soft-palate"))
    nearest = {name: torch.minimum(hard[name], soft[name]) for name in ("TTCD", "TBCD")}
    return hard | nearest | {"LA": gap("upper-lip", "lower-lip"), "VEL": gap("soft-palate", "pharynx")}


def _speaker(name: str, corpus: str, grids: list[Path]) -> MeasuredSpeaker:
    measure = _from_xray if corpus == "xray" else _from_mri
    sequence = SegmentSequence(read_phones(grid) for grid in grids)
    times, runs = [], []
    for grid, origin_s in zip(grids, sequence.origins_s, strict=True):
        with np.load(grid.with_suffix(".npz")) as stored:
            runs.append(measure({key: torch.tensor(stored[key], dtype=torch.float32) for key in stored.files}))
            times.append(origin_s + stored["time_s"].astype(float))
    time_s = np.concatenate(times)
    spoken = np.flatnonzero(sequence.unit[sequence.at(time_s)] > 0)[:: _XRAY_STEP if corpus == "xray" else 1]
    measures = {key: torch.cat([run[key] for run in runs])[spoken] for key in runs[0]}
    return MeasuredSpeaker(name, corpus, sequence, time_s[spoken], measures)


def measured_files(data: Path, leave_out: Collection[str] = ()) -> dict[tuple[str, str], list[Path]]:
    """The TextGrids to fit to, by speaker and corpus. Every fourth MRI sentence is kept back, to score on."""
    found: dict[tuple[str, str], list[Path]] = {}
    for grid in sorted((data / "xray").glob("*.TextGrid")):
        found.setdefault((grid.name.split("_")[0], "xray"), []).append(grid)
    if not found:
        raise VtliveError(f"{data} has no xray folder of TextGrids; docs/models.md gives the data's layout")
    for folder in sorted((data / "mri").glob("*/")):
        if grids := [grid for number, grid in enumerate(sorted(folder.glob("*.TextGrid"))) if number % 4]:
            found[folder.name, "mri"] = grids
    names = {name for name, _ in found}
    if not set(leave_out) < names:
        raise VtliveError(f"--leave-out takes some, but not all, of the speakers {', '.join(sorted(names))}")
    return {(name, corpus): grids for (name, corpus), grids in found.items() if name not in leave_out}


def read_speakers(data: Path, leave_out: Collection[str] = ()) -> list[MeasuredSpeaker]:
    return [_speaker(*who, grids) for who, grids in measured_files(data, leave_out).items()]
