"""VocalTractLab: its parameters, its speaker's stock shapes, and a shape's outline, tube and formants."""

import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import vocaltractlab_cython as api
from rich.progress import track
from scipy.signal import find_peaks

api.calculate_tongueroot_automatically(False)  # pharyngeals and the English r need a root of their own

_INFO = api.get_param_info("tract")
PARAMETERS = tuple(str(parameter["name"]) for parameter in _INFO)
SHAPE = len(PARAMETERS)  # they are the first columns of a state
LOW, HIGH = (np.array([float(parameter[end]) for parameter in _INFO]) for end in ("min", "max"))
POLYLINE_POINTS = (9, 8, 27, 5, 8, 25, 37)
_INCISOR_TIP_MM = (54.4, -8.0)
RATE = int(api.get_constants()["sr_audio"])
_BINS = 2048
_BIN_HZ = RATE / _BINS


class Tube(NamedTuple):
    """In the order in which the synthesizer takes it. The first three have a row a section, from the glottis."""

    lengths_cm: np.ndarray
    areas_cm2: np.ndarray
    articulators: np.ndarray
    incisor_cm: float
    velum_cm2: float
    tip_side_elevation: float


def stock(name: str) -> np.ndarray:
    """One of the speaker's shapes, (SHAPE,). A consonant without a context is the mean of its three."""
    if "-" in name and not name.endswith(")"):
        return np.mean([stock(f"{name}({vowel})") for vowel in "aiu"], axis=0)
    return np.array(api.get_shape(name, "tract"))


@cache
def stock_shapes() -> np.ndarray:
    """Every vowel, and every consonant in each context, (N, SHAPE)."""
    speaker = Path(api.active_speaker()).read_text(encoding="utf-8")
    names = re.findall(r'<shape name="([^"]+)"', speaker.split("</vocal_tract_model>")[0])
    return np.array([api.get_shape(name, "tract") for name in names if not name.endswith("-raw")])


def outline(parameters: np.ndarray) -> np.ndarray:
    """The points of VocalTractLab's seven polylines, (119, 2), in millimetres from the upper incisor's tip."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tract.svg")
        api.tract_state_to_svg(np.asarray(parameters, np.float64), str(path))
        lines = re.findall(r'points="([^"]+)"', path.read_text(encoding="utf-8"))[: len(POLYLINE_POINTS)]
    points = np.array(" ".join(lines).replace(",", " ").split(), np.float32).reshape(-1, 2)
    return (points * (10 / 37.8, -10 / 37.8) - _INCISOR_TIP_MM).astype(np.float32)


def tube(parameters: np.ndarray, fast: bool = False) -> Tube:
    found = api.tract_state_to_tube_state(np.ascontiguousarray(parameters, np.float64), fast_calculation=fast)
    sections = (found[f"tube_{name}"] for name in ("length", "area", "articulator"))
    return Tube(
        *sections, *(found[name] for name in ("incisor_position", "velum_opening", "tongue_tip_side_elevation"))
    )


def formants_hz(parameters: np.ndarray) -> np.ndarray:
    """F1 to F3 of parameters (SHAPE,), with the nose shut off; NaN for a tract that is closed."""
    oral = np.clip(np.asarray(parameters, np.float64), LOW, HIGH)
    oral[PARAMETERS.index("VO")] = -0.1
    response = api.tract_state_to_transfer_function(oral, n_spectrum_samples=_BINS)
    level = np.log(np.asarray(response["magnitude_spectrum"][: int(5000 / _BIN_HZ)]) + 1e-12)
    peaks = find_peaks(level)[0][:3]
    if len(peaks) < 3 or level[peaks[0]] < 0 or peaks[0] * _BIN_HZ < 190:
        return np.full(3, np.nan)
    before, at, after = level[peaks - 1], level[peaks], level[peaks + 1]
    return (peaks + (before - after) / (2 * (before - 2 * at + after))) * _BIN_HZ


def scattered(shapes: np.ndarray, count: int, random: np.random.Generator, widest: float = 0.25) -> np.ndarray:
    """Mixtures of shapes (N, SHAPE), perturbed by up to the `widest` share of each range, (count, SHAPE)."""
    weights = random.dirichlet([0.4] * 3, count)
    mixed = np.einsum("nk,nkp->np", weights, shapes[random.integers(len(shapes), size=(count, 3))])
    spread = np.minimum(HIGH - LOW, 4.0) * random.uniform(0.03, widest, (count, 1))
    mixed += spread * random.standard_normal(mixed.shape)
    for name in ("VO", "VS", "LP", "JX", "JA"):  # the stock speaker hardly uses these
        column, chosen = PARAMETERS.index(name), random.random(count) < 0.35
        mixed[chosen, column] = random.uniform(LOW[column], HIGH[column], chosen.sum())
    return np.clip(mixed, LOW, HIGH)


def save_measured(folder: Path, measure: Callable[[np.ndarray], np.ndarray], parameters: np.ndarray) -> None:
    """Measure each row of parameters. VocalTractLab holds the interpreter's lock, so processes share them."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = track(pool.map(measure, parameters, chunksize=100), f"Measuring {measure.__name__}", len(parameters))
        np.savez(folder / "measured.npz", parameters, np.array(list(results)))


def load_measured(folder: Path) -> list[np.ndarray]:
    """The parameters (N, SHAPE), and what was measured of each."""
    with np.load(folder / "measured.npz") as stored:
        return list(stored.values())


def measure_outlines(folder: Path, seed: int, count: int) -> None:
    save_measured(folder, outline, scattered(stock_shapes(), count, np.random.default_rng([0, seed])))
