"""Making sound with VocalTractLab."""

from collections.abc import Iterable

import numpy as np
import vocaltractlab_cython as api

from vtlive import FRAME_S
from vtlive.audio.mfcc import HOP, SAMPLE_RATE
from vtlive.audio.resample import resample
from vtlive.learn import vtl
from vtlive.learn.networks.geometry import STATE_HIGH, STATE_LOW, column

_GLOTTIS = [parameter["name"] for parameter in api.get_param_info("glottis")]
PITCH, PRESSURE, *_WOBBLES = map(_GLOTTIS.index, ("F0", "PR", "FL", "DP"))  # columns of a glottal state
PRESSURE_DPA = 8000
_PITCH_HZ = (40, 600)  # VocalTractLab's range
_TONGUE, _LOWER_LIP = 1, 3  # its numbers for what bounds a section of the tube
_NARROWEST_CM2, _FRICATIVE_CM2, _SHUT_CM2 = 0.15, 0.16, 1e-4
_TIP_CM, _BODY_CM = 3.0, 9.0  # how far behind the incisors each reaches
_TEETH, _LIPS, _TIP, _BODY, _LATERAL = map(column, ("teeth", "lips", "tip", "body", "lateral"))


def constrictions(path: np.ndarray) -> np.ndarray:
    """How far the lips, tip and body shut the airway, (T, 3): 0.5 for a fricative, 1 for a stop."""
    lips = np.maximum(path[:, _LIPS], path[:, _TEETH] / 2)
    return np.stack([lips, path[:, _TIP] * (1 - path[:, _LATERAL]), path[:, _BODY]], 1)


def _gated_tube(shape: np.ndarray, closed: np.ndarray) -> vtl.Tube:
    """The tube of parameters (SHAPE,), with constrictions (3,) finished.

    As in the contours, only a gate closes the tract, and it does so at the narrowest place of its articulator.
    """
    found = vtl.tube(shape, fast=True)
    length, area, owner = found.lengths_cm, np.maximum(found.areas_cm2, _NARROWEST_CM2), found.articulators
    behind = found.incisor_cm - (np.cumsum(length) - length / 2)
    tongue = owner == _TONGUE
    places = (behind < 0) & (owner == _LOWER_LIP), behind < _TIP_CM, (behind >= _TIP_CM) & (behind < _BODY_CM)
    places[0][-1] = True
    for gate, place, reach_cm in zip(
        closed, (places[0], places[1] & tongue, places[2] & tongue), (1, 1, 2), strict=True
    ):
        if gate > 0.02 and place.any():
            at = np.argmin(np.where(place, area, np.inf))
            goal = np.interp(gate, (0, 0.45, 0.55, 0.8), (area[at], _FRICATIVE_CM2, _FRICATIVE_CM2, _SHUT_CM2))
            share = np.clip(1.2 - np.abs(behind - behind[at]) / reach_cm, 0, 1)
            area = np.maximum(area - share * (area[at] - goal), np.minimum(area, goal))
    return found._replace(areas_cm2=area)


def glottis_shapes(*names: str) -> np.ndarray:
    return np.array([api.get_shape(name, "glottis") for name in names])


def sound_of(tubes: Iterable[vtl.Tube], glottis: np.ndarray, step: int) -> np.ndarray:
    """The samples at VocalTractLab's rate, (N - 1, step), from each of N tubes and glottal states to the next."""
    api.synthesis_reset()
    (first, start), *others = zip(tubes, glottis, strict=True)
    api.synthesis_add_tube(0, *first, start)
    return np.array([api.synthesis_add_tube(step, *tube, state) for tube, state in others], np.float32)


def synthesize(
    path: np.ndarray, pitch_hz: np.ndarray, voiced: np.ndarray, breathing: np.ndarray, warp: float = 1.0
) -> np.ndarray:
    """16 kHz sound (288 T,) for states (T, S), or their columns up to `lateral`, and three tracks (T,).

    A shorter tract is the same tract heard faster: the synthesizer speaks slower and lower by `warp`, and is sped up.
    """
    path = np.clip(path, STATE_LOW[: path.shape[1]], STATE_HIGH[: path.shape[1]])
    closed = constrictions(path)
    tightest = closed.max(1, keepdims=True)
    aspirated, voiceless, modal, buzzing = glottis_shapes("h", "voiceless-fricative", "modal", "voiced-fricative")
    glottis = np.where(
        voiced[:, None],
        modal + np.interp(tightest, (0.3, 0.5, 0.8), (0, 1, 0)) * (buzzing - modal),
        aspirated + np.interp(tightest, (0, 0.4), (0, 1)) * (voiceless - aspirated),
    )
    glottis[:, PITCH], glottis[:, PRESSURE] = np.clip(pitch_hz / warp, *_PITCH_HZ), PRESSURE_DPA
    glottis[:, _WOBBLES] = 0  # the pitch is the one given
    step = round(FRAME_S * vtl.RATE * warp)
    sound = np.zeros((len(path), step), np.float32)
    for start, end in np.flatnonzero(np.diff(np.r_[0, breathing, 0])).reshape(-1, 2):
        rows = np.minimum(np.r_[start, start : end + 1], len(path) - 1)
        voice = glottis[rows]
        voice[0, PRESSURE] = 0  # it rises unheard, in a step of its own
        sound[start:end] = sound_of((_gated_tube(path[at, : vtl.SHAPE], closed[at]) for at in rows), voice, step)[1:]
    samples = resample(np.nan_to_num(sound.ravel()), round(step / FRAME_S), SAMPLE_RATE)
    return np.pad(samples, (0, HOP))[: len(path) * HOP]
