"""Targets to paths. Each parameter is a mean of the targets near in time, weighted by how hard each insists."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vtlive.learn.networks.geometry import GATES, STATE_HIGH, STATE_LOW, STATE_NAMES, STATE_SCALE, column
from vtlive.learn.teacher.prior import prior, rest
from vtlive.learn.teacher.sequence import REACH, SegmentSequence, Unit
from vtlive.learn.vtl import PARAMETERS, SHAPE

TABLE_FILE = "teacher.json"
# Parameters that move together share their timing: the Gaussian's width in ms to begin with, and their names.
GROUPS = {
    "larynx": (70, "HX HY"),
    "jaw": (40, "JX JA"),
    "protrusion": (60, "LP"),
    "aperture": (25, "LD"),
    "velum": (40, "VS VO"),
    "body": (40, "TCX TCY TRX TRY TS1 TS2"),
    "blade": (32, "TBX TBY"),
    "tip": (25, "TTX TTY TS3"),
}
_GROUP = torch.tensor([next(n for n, (_, own) in enumerate(GROUPS.values()) if p in own.split()) for p in PARAMETERS])
_SWITCHED = [column(name) for name in (*GATES, "lateral")]
# All other values, such as those of the glottis, pass quickly from each segment's own to the next one's.
_QUICK = [at for at in range(SHAPE, len(STATE_NAMES)) if at not in (*_SWITCHED, column("confidence"))]
_GATE_RAMP_MS, _BEAT_RAMP_MS, _SHORTEST_CLOSURE_MS, _QUICK_MS = 34.0, 8.0, 34.0, 11.0
_BREATH_WAITS_MS = 70.0
_WAKES_MS, _SETTLES_MS = (180.0, 30.0), (320.0, 50.0)  # from speech: where rest ends, and where movement is full
_LOW, _HIGH, _SCALE = (torch.tensor(a[:SHAPE]) for a in (STATE_LOW, STATE_HIGH, STATE_SCALE))
# What a row holds. The first two are per parameter, the next two per group, and the last is a closure's two ends.
_FIELDS = {"target": SHAPE, "strength": SHAPE, "early": len(GROUPS), "late": len(GROUPS), "closure": 2}


class UnitTargets(NamedTuple):
    """For each of a sequence's units."""

    target: Tensor  # (U, S)
    strength: Tensor  # (U, SHAPE)
    early_ms: Tensor  # (U, groups): how long before its segment a target takes hold
    late_ms: Tensor
    closure: Tensor  # (U, 2): the shares of its segment, at each end, for which a constriction is not shut
    oral: Tensor  # (U,): the velum must be shut
    nasal: Tensor  # (U,): it must be open


class Priors(NamedTuple):
    target: Tensor
    strength: Tensor
    oral: Tensor
    rows: Tensor  # (U, rows): 1 where a row applies


def _ease(x: Tensor) -> Tensor:
    x = x.clamp(0, 1)
    return x * x * (3 - 2 * x)


class Teacher(nn.Module):
    """Fitted corrections to the priors, by row, and each group's width and lead."""

    def __init__(self, rows: Sequence[str]) -> None:
        super().__init__()
        self.rows = {name: number for number, name in enumerate(rows)}
        self.corrections = nn.ParameterDict({k: torch.zeros(len(rows), size) for k, size in _FIELDS.items()})
        self.log_width = nn.Parameter(torch.tensor([float(width) for width, _ in GROUPS.values()]).log())
        self.lead = nn.Parameter(torch.zeros(len(GROUPS)))  # in units of 20 ms

    def priors(self, units: Sequence[Unit]) -> Priors:
        rows = torch.zeros(len(units), len(self.rows))
        for number, unit in enumerate(units):
            rows[number, [self.rows[name] for name in unit.rows if name in self.rows]] = 1
        own = [prior(unit.segment) for unit in units]
        target, strength = (torch.tensor(np.array([getattr(p, k) for p in own])) for k in ("target", "strength"))
        return Priors(target, strength[:, :SHAPE], torch.tensor([float(p.oral) for p in own]), rows)

    def table(self, priors: Priors) -> UnitTargets:
        fitted = {name: priors.rows @ values for name, values in self.corrections.items()}
        moved, stronger = fitted["target"] * _SCALE, fitted["strength"].clone()
        # No pellet sees the root, so it keeps its place relative to the body, unless MRI says otherwise.
        body, root = column("TCX"), [column("TRX"), column("TRY")]
        moved[:, root] = moved[:, root] + 0.85 * moved[:, body, None]
        stronger[:, column("LP")] = 0  # who rounds the lips is phonology; the pellets hardly show it
        strength = priors.strength * stronger.exp()
        strength[:, root] = strength[:, body, None].expand(-1, 2).clone()
        target = torch.cat([priors.target[:, :SHAPE] + moved, priors.target[:, SHAPE:]], 1)
        closure = 0.55 * torch.sigmoid(2 * fitted["closure"] - 1.5) - 0.1
        nasal = (priors.target[:, column("VO")] > rest()[column("VO")] + 0.1).float()
        early_ms, late_ms = 20 * fitted["early"], 20 * fitted["late"]
        # The measured speakers lower the velum before a last vowel is over; this keeps that to the vowel's end.
        early_ms[0, list(GROUPS).index("velum")] = -_BREATH_WAITS_MS
        return UnitTargets(target, strength, early_ms, late_ms, closure, priors.oral, nasal)

    def path(self, sequence: SegmentSequence, table: UnitTargets, time_s: np.ndarray) -> tuple[Tensor, Tensor]:
        """The states (N, S) at any instants of a sequence, and how far from rest each is, 0 to 1, (N,)."""
        near = sequence.at(time_s)[:, None] + np.arange(-REACH, REACH + 1)
        unit, beat = torch.tensor(sequence.unit[near]), torch.tensor(sequence.beat[near])
        start, end = (
            torch.tensor(1000 * (t[near] - time_s[:, None])).float() for t in (sequence.start_s, sequence.end_s)
        )
        target, length = nn.functional.embedding(unit, table.target), end - start
        timing = torch.cat([table.strength, table.early_ms, table.late_ms, table.closure], 1)
        sizes = [SHAPE, len(GROUPS), len(GROUPS), 2]
        strength, early, late, closure = nn.functional.embedding(unit, timing).split(sizes, -1)

        lead, width = 20 * self.lead, self.log_width.exp()
        first, last = start[..., None] - lead - early, end[..., None] - lead + late
        last = torch.maximum(last, first + 0.3 * length[..., None])
        share = torch.special.ndtr(last / width) - torch.special.ndtr(first / width)
        weight = (share + 1e-9 * length[..., None].clamp(max=1))[..., _GROUP] * strength
        blended = (weight * target[..., :SHAPE]).sum(1) / weight.sum(1)

        # Closures are switched, not blended: however short the phone and strong its neighbours, they are made.
        shuts, opens = start + closure[..., 0] * length.clamp(max=150), end - closure[..., 1] * length.clamp(max=150)
        spare = (_SHORTEST_CLOSURE_MS - (opens - shuts)).clamp(min=0) / 2
        outside = torch.where(beat, torch.maximum(start, -end), torch.maximum(shuts, -opens) - spare)
        on = 1 - (outside / torch.where(beat, _BEAT_RAMP_MS, _GATE_RAMP_MS)).clamp(0, 1)
        switched = (on[..., None] * target[..., _SWITCHED]).amax(1)
        inside = torch.minimum(-start, end) + (length / 2).clamp(max=20).neg()  # 0 at the middle of a short one
        central = _ease(1 + (inside + 8) / 36)
        sealed, opened = ((needs[unit] * central).amax(1) for needs in (table.oral, table.nasal))
        velum = torch.maximum(blended[:, column("VO")], -0.1 + 0.7 * opened)
        # Lips that a very short stop has had no time to bring together are brought most of the way by its gate.
        aperture, shutting = blended[:, column("LD")], (2 * switched[:, GATES.index("lips")] - 1).clamp(min=0)
        forced = velum + sealed * (-0.1 - velum), aperture - 0.7 * shutting * (aperture - 0.25).clamp(min=0)
        blended = blended.index_copy(1, torch.tensor([column("VO"), column("LD")]), torch.stack(forced, 1))

        share = torch.special.ndtr(end / _QUICK_MS) - torch.special.ndtr(start / _QUICK_MS)
        resting = torch.tensor(rest())
        states = resting.repeat(len(unit), 1)
        states[:, :SHAPE] = blended + (blended.clamp(_LOW, _HIGH) - blended).detach()
        states[:, _SWITCHED], states[:, _QUICK] = switched, (share[..., None] * target[..., _QUICK]).sum(1)

        waking = _ease((_WAKES_MS[0] - start) / (_WAKES_MS[0] - _WAKES_MS[1]))
        settling = _ease((_SETTLES_MS[0] + end) / (_SETTLES_MS[0] - _SETTLES_MS[1]))
        active = (torch.minimum(waking, settling) * (unit > 0)).amax(1)
        return resting + active[:, None] * (states - resting), active

    @torch.no_grad()
    def paths(self, sequence: SegmentSequence, time_s: np.ndarray) -> tuple[Tensor, Tensor]:
        """`path` for any number of instants."""
        table = self.table(self.priors(sequence.units))
        parts = [self.path(sequence, table, time_s[at : at + 2000]) for at in range(0, len(time_s), 2000)]
        return torch.cat([states for states, _ in parts]), torch.cat([active for _, active in parts])

    def save(self, folder: Path) -> None:
        """A line for each row, so that the table can be read and compared."""

        def line(values: Tensor) -> list[float]:
            return [round(value, 3) + 0.0 for value in values.tolist()]

        head: dict[str, object] = {"parameters": STATE_NAMES[:SHAPE], "groups": list(GROUPS)}
        head |= {"width_ms": line(self.log_width.exp()), "lead_ms": line(20 * self.lead)}
        rows = {name: {k: line(self.corrections[k][at]) for k in _FIELDS} for name, at in sorted(self.rows.items())}
        top, body = (",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in d.items()) for d in (head, rows))
        (folder / TABLE_FILE).write_text(f'{{{top},\n"rows": {{\n{body}\n}}}}\n', encoding="utf-8")

    @staticmethod
    def load(folder: Path) -> "Teacher":
        stored = json.loads((folder / TABLE_FILE).read_text(encoding="utf-8"))
        teacher = Teacher(list(stored["rows"]))
        for name, values in teacher.corrections.items():
            values.data = torch.tensor([row[name] for row in stored["rows"].values()])
        teacher.log_width.data = torch.tensor(stored["width_ms"]).log()
        teacher.lead.data = torch.tensor(stored["lead_ms"]) / 20
        return teacher.requires_grad_(False)
