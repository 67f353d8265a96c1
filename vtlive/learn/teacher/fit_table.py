"""Fitting the teacher's table: to how real speakers move, to where each consonant is made, and to how vowels sound."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import relu

from vtlive.learn.loop import Schedule, train
from vtlive.learn.networks.decoder import Decoded
from vtlive.learn.networks.geometry import PAIRS, load_geometry
from vtlive.learn.teacher import babble
from vtlive.learn.teacher.blend import Teacher, UnitTargets
from vtlive.learn.teacher.bounds import bounds_of
from vtlive.learn.teacher.formant_goals import FORMANT_GOALS
from vtlive.learn.teacher.formant_network import load_formants
from vtlive.learn.teacher.measured import MeasuredSpeaker, Measures, from_contours, read_speakers
from vtlive.learn.teacher.sequence import SegmentSequence
from vtlive.learn.vtl import PARAMETERS
from vtlive.phones import parse_phone
from vtlive.phones.segment import TimedPhone
from vtlive.tract import ARTICULATORS, LANDMARKS, TRACT_VARIABLES

_MEASURE_WEIGHTS = {"LA": 1.0, "TTCD": 1.0, "TBCD": 1.0, "VEL": 1.6, "jaw": 0.25, "protrusion": 0.05, "root": 0.15}
_PELLET_WEIGHT = 0.1
_CORPUS_WEIGHTS = {"xray": 1.0, "mri": 0.45}
_SIZE_WEIGHT = 0.15  # correlation is blind to size, so the pellets' ranges are asked for too
_PULLS = {"target": 1.6e-3, "strength": 3e-4, "early": 5e-4, "late": 5e-4, "closure": 3e-4}  # toward the priors
_UNSEEN = [PARAMETERS.index(name) for name in ("HX", "HY", "JX", "VS", "TS1", "TS2", "TS3")]
_FRAMES, _CENTRES = 384, 384  # a step takes this many of each speaker's frames, and of made-up segments
_PULLED = torch.tensor([[share == 1 for share in pair.pull] for pair in PAIRS])


def model_measures(decoded: Decoded, articulators: Sequence[str]) -> Measures:
    shape = dict(zip(articulators, decoded.contours.unbind(1), strict=True))
    uvula, tooth = LANDMARKS["soft-palate"]["uvula"], LANDMARKS["upper-incisor"]["tip"]
    roof = torch.cat(
        [shape["soft-palate"][:, 1 : uvula + 1 : 3].flip(1), shape["upper-incisor"][:, : tooth + 1 : 2]], 1
    )
    gaps = {name: decoded.values[:, TRACT_VARIABLES.index(name)] for name in ("LA", "VEL")}
    return from_contours(shape, roof) | gaps


def correlation(predicted: Tensor, measured: Tensor) -> Tensor:
    known = measured.isfinite()
    a, b = (values[known] - values[known].mean() for values in (predicted, measured))
    return a @ b / (a.norm() * b.norm() + 1e-6)


def _misfit(speaker: MeasuredSpeaker, predicted: Measures, chosen: np.ndarray) -> Tensor:
    total = torch.zeros(())
    for name, values in speaker.measures.items():
        weight, measured = _MEASURE_WEIGHTS.get(name, _PELLET_WEIGHT), values[chosen]
        total = total + weight * (1 - correlation(predicted[name], measured))
        if speaker.corpus == "xray" and name != "protrusion":
            size = predicted[name].std() / measured[measured.isfinite()].std()
            total = total + _SIZE_WEIGHT * min(weight, 0.5) * size.log() ** 2
    return _CORPUS_WEIGHTS[speaker.corpus] * total


def _outside(values: Tensor, bounds: Tensor) -> Tensor:
    excess = relu(bounds[..., 0] - values) + relu(values - bounds[..., 1])
    return (excess**2 + 1).sqrt() - 1


class _Phonetics:
    """What must hold at the middle of each segment, whatever its neighbours."""

    def __init__(self, sequence: SegmentSequence) -> None:
        self.sequence = sequence
        self.middles_s = ((sequence.start_s + sequence.end_s) / 2)[(sequence.unit > 0) & ~sequence.beat]
        wanted = [bounds_of(unit.segment) for unit in sequence.units]
        self.gaps, self.variables, self.targets = (
            torch.tensor(np.array(part)).float() for part in zip(*wanted, strict=True)
        )

    def loss(self, decoded: Decoded, time_s: np.ndarray, table: UnitTargets) -> Tensor:
        unit = self.sequence.unit[self.sequence.at(time_s)]
        gaps = decoded.distances.masked_fill(~_PULLED, 100).amin(-1)
        variables = decoded.values[:, : len(TRACT_VARIABLES)]
        wrong = _outside(1.5 * gaps, 1.5 * self.gaps[unit]).sum(1)
        wrong = wrong + 0.5 * _outside(variables, self.variables[unit]).sum(1)
        return 0.6 * wrong.mean() + 0.01 * _outside(15 * table.target, 15 * self.targets).sum()


def _kinks(contours: Tensor) -> Tensor:
    """How sharply the tongue's upper surface bends inward, which blending unrelated parameters can make it do."""
    root, tip = (LANDMARKS["tongue"][name] for name in ("root", "tip"))
    edges = contours[:, ARTICULATORS.index("tongue"), root + 5 : tip - 6].diff(dim=1)
    edges = edges / edges.norm(dim=-1, keepdim=True)
    turn = edges[:, :-1, 0] * edges[:, 1:, 1] - edges[:, :-1, 1] * edges[:, 1:, 0]
    return (relu(turn - 0.05) ** 2 + relu(-turn - 0.3) ** 2).sum(1).mean()


def fit_teacher(
    folder: Path, seed: int, data: Path, leave_out: Sequence[str], geometry: Path, formant_network: Path, steps: int
) -> None:
    speakers = read_speakers(data, leave_out)
    decoder, formants = load_geometry(geometry).decoder(), load_formants(formant_network)
    random = np.random.default_rng(seed)
    phonetics = _Phonetics(SegmentSequence(babble.utterance(random, 12, held=0.12) for _ in range(1500)))
    goals = [(parse_phone(symbol, language=language), hertz) for (language, symbol), hertz in FORMANT_GOALS.items()]
    held = SegmentSequence([TimedPhone(phone, 600)] for phone, _ in goals)
    held_hz = torch.tensor([hertz for _, hertz in goals]).log()
    sequences = [*(speaker.sequence for speaker in speakers), phonetics.sequence, held]
    teacher = Teacher(sorted({row for sequence in sequences for unit in sequence.units for row in unit.rows}))
    priors = [teacher.priors(sequence.units) for sequence in sequences]
    # A particular row is pulled harder than the general one that it refines.
    depths = {row: depth for sequence in sequences for unit in sequence.units for depth, row in enumerate(unit.rows)}
    stiffness = torch.tensor([1.0 + 1.5 * depths[row] for row in teacher.rows])[:, None]

    def loss(step: int) -> Tensor:
        choose = np.random.default_rng([step, seed])
        chosen = [choose.integers(len(speaker.time_s), size=_FRAMES) for speaker in speakers]
        times = [speaker.time_s[own] for speaker, own in zip(speakers, chosen, strict=True)]
        times += [choose.choice(phonetics.middles_s, _CENTRES), held.origins_s + 0.17]
        tables = [teacher.table(own) for own in priors]
        *paths, vowels = (teacher.path(*each)[0] for each in zip(sequences, tables, times, strict=True))
        decoded, heard = decoder(torch.cat(paths)), _FRAMES * len(speakers)
        predicted = model_measures(Decoded(*(part[:heard] for part in decoded)), decoder.articulators)
        total = phonetics.loss(Decoded(*(part[heard:] for part in decoded)), times[-2], tables[-2])
        for number, (speaker, own) in enumerate(zip(speakers, chosen, strict=True)):
            part = slice(number * _FRAMES, (number + 1) * _FRAMES)
            share = 1 / sum(other.corpus == speaker.corpus for other in speakers)
            total = total + share * _misfit(speaker, {name: values[part] for name, values in predicted.items()}, own)
        off_pitch = relu((formants(vowels) - held_hz.nan_to_num()).abs() - 0.03) * held_hz.isfinite()
        total = total + 0.6 * (off_pitch**2).sum() + 1.5 * _kinks(decoded.contours)
        total = total + 10 * _PULLS["target"] * (teacher.corrections["target"][:, _UNSEEN] ** 2).sum()
        return total + sum(_PULLS[name] * (stiffness * values**2).sum() for name, values in teacher.corrections.items())

    train("teacher", teacher, loss, Schedule(steps, rate=0.025, seed=seed), folder / "checkpoint")
    teacher.save(folder)
