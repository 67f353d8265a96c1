"""Fit the table that turns the airway's gaps into areas, against VocalTractLab's tubes.

The stock vowels are kept out of the fit, together with every shape near one, and their formant errors are printed.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from vtlive.engine import Model
from vtlive.learn import vtl
from vtlive.recipes.stages import Run, Size
from vtlive.tract import air
from vtlive.tract.cuts import Cuts, cut
from vtlive.tract.tube import resample, resonances_hz

SIZES = {"shapes": Size(3000, 90), "steps": Size(5, 2)}
VOWELS = ("a", "e", "i", "o", "u", "E:", "2", "y", "I", "E", "O", "U", "9", "Y", "@", "6")
_SECTIONS = 44
_FINE_SECTIONS = 200  # of the reference, so that it owes nothing to the way sections are averaged
_APART_MM = 1.5  # the least RMS distance of a fitted shape's tongue and lips from any stock vowel's
_FORMANT_WEIGHTS = np.array([22.0, 22.0, 8.0])  # against 1 for each section's log area
_SMOOTHNESS = 1.5

AreaFunction = tuple[np.ndarray, float]  # areas in cm² of equal sections, and the length in millimetres


def area_function(parameters: np.ndarray, sections: int = _SECTIONS) -> AreaFunction:
    """VocalTractLab's own area function of its parameters (SHAPE,)."""
    state = vtl.tube(parameters)
    places_mm = 10 * np.r_[0, np.cumsum(state.lengths_cm)]
    return resample(places_mm, state.areas_cm2, sections), float(places_mm[-1])


def draw(model: Model, parameters: np.ndarray) -> np.ndarray:
    """A shipped model's contours of VocalTractLab's parameters (N, SHAPE)."""
    states = np.tile(model.description.rest_state, (len(parameters), 1))
    states[:, : parameters.shape[1]] = parameters
    return model.pose(states).contours


def formant_errors(model: Model, parameters: np.ndarray, table: np.ndarray) -> np.ndarray:
    """How far F1 and F2 of each air column are from those of VocalTractLab's tube, as shares, (N, 2)."""
    errors = []
    for shape, drawn in zip(parameters, draw(model, parameters), strict=True):
        cuts = cut(drawn, model.articulators)
        assert cuts is not None
        column = air.from_cuts(cuts, air.SPREAD @ table)
        ours = resonances_hz(column.areas_cm2(_SECTIONS), column.length_mm)
        errors.append(ours[:2] / resonances_hz(*area_function(shape, _FINE_SECTIONS))[:2] - 1)
    return np.array(errors)


def examples(model: Model, count: int, seed: int) -> list[tuple[Cuts, AreaFunction]]:
    """Open tracts: perturbed mixtures of the stock shapes, none of them close to a stock vowel."""
    random, shapes = np.random.default_rng(seed), vtl.stock_shapes()
    chances = np.where(np.arange(len(shapes)) < len(VOWELS), 6.0, 1.0)  # consonants outnumber vowels
    chosen = random.choice(len(shapes), (count, 3), p=chances / chances.sum())
    mixed = np.einsum("nk,nkp->np", random.dirichlet([0.35] * 3, count), shapes[chosen])
    spread = shapes.std(axis=0) * random.uniform(0.1, 0.7, (count, 1))
    spread[:, vtl.PARAMETERS.index("TS1") :] = 0  # the tongue's sides, which no contour shows
    mixed = np.clip(mixed + spread * random.standard_normal(mixed.shape), vtl.LOW, vtl.HIGH)
    vowels = draw(model, np.array([vtl.stock(name) for name in VOWELS]))
    found, compared = [], [model.articulators.index(name) for name in ("tongue", "upper-lip", "lower-lip")]
    for parameters, contours in zip(mixed, draw(model, mixed), strict=True):
        if np.sqrt(((contours - vowels)[:, compared] ** 2).sum(-1).mean((1, 2))).min() > _APART_MM:
            cuts, target = cut(contours, model.articulators), area_function(parameters)
            if cuts is not None and target[0].min() > air.LEAST_CM2 and cuts.gaps_mm[cuts.sealing].min() > 0.85:
                found.append((cuts, target))
    return found


def _linearise(cuts: Cuts, target: AreaFunction, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One example's weighted errors, and their slopes with respect to the table."""
    column = air.from_cuts(cuts, air.SPREAD @ table)
    areas, bounds = column.areas_cm2(_SECTIONS), column.bounds_mm * (_SECTIONS / column.length_mm)
    shares = np.diff(np.clip(bounds - np.arange(_SECTIONS)[:, None], 0, 1))  # of each cut in each section
    slopes = shares @ (air.SPREAD[:, :, None] * air.terms(cuts)[:, None]).reshape(len(air.SPREAD), -1)
    nudged = areas * np.exp(1e-4 * np.r_[np.zeros((1, _SECTIONS)), np.eye(_SECTIONS)])
    formants = np.log(resonances_hz(nudged, column.length_mm)[:, :3]) * _FORMANT_WEIGHTS
    misses = np.log(resonances_hz(*target)[:3]) * _FORMANT_WEIGHTS - formants[0]
    errors = np.r_[np.log(target[0] / areas), misses]
    trust = (1 + (errors / 1.5) ** 2) ** -0.25  # some shapes hide their cause, such as a deep groove
    return errors * trust, np.r_[slopes, (formants[1:] - formants[0]).T / 1e-4 @ slopes] * trust[:, None]


def fit(cases: Sequence[tuple[Cuts, AreaFunction]], steps: int) -> np.ndarray:
    """The table (stations, columns), by Gauss-Newton steps on log areas and log formants."""
    start = np.tile(np.r_[np.log(0.15 * np.array(air.GAPS_MM) ** 1.2), 0.5, 0], (air.STATIONS, 1))
    unit = np.eye(start.size).reshape(*start.shape, -1)
    rough = [np.diff(unit, axis=0), 2 * np.diff(unit[:, : len(air.GAPS_MM)], 2, axis=1), 0.2 * unit]
    prior = _SMOOTHNESS**2 * np.sum([np.tensordot(each, each, ((0, 1), (0, 1))) for each in rough], axis=0)
    table = start
    for _ in range(steps):
        normal, pull = prior.copy(), prior @ (start - table).ravel()
        for cuts, target in cases:
            errors, slopes = _linearise(cuts, target, table)
            normal += slopes.T @ slopes
            pull += slopes.T @ errors
        table = table + np.linalg.solve(normal, pull).reshape(table.shape)
    return table


def make(run: Run, out: Path) -> None:
    model = Model(run.teacher())
    cases = examples(model, run.sizes["shapes"], run.seed)
    table = fit(cases, run.sizes["steps"]).round(3)
    record, rows = msgspec.json.encode(run.provenance()).decode(), ",\n".join(map(json.dumps, table.tolist()))
    out.write_text(f'{{"format_version": 1,\n"provenance": {record},\n"stations": [\n{rows}\n]}}\n', encoding="utf-8")
    print(f"Fitted to {len(cases)} shapes")
    errors = formant_errors(model, np.array([vtl.stock(name) for name in VOWELS]), table)
    for name, (first, second) in zip(VOWELS, errors, strict=True):
        print(f"{name:3} F1 {first:+6.1%}  F2 {second:+6.1%}")


def made(path: Path) -> bool:
    try:
        return {*json.loads(path.read_bytes())} - {"provenance"} == {"format_version", "stations"}
    except (OSError, ValueError, TypeError):
        return False
