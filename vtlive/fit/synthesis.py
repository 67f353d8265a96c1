"""VocalTractLab's sound for a path, in time with a recording and on its pitch."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import vocaltractlab_cython as vtl
from scipy.fft import next_fast_len
from scipy.ndimage import minimum_filter1d

from vtlive import FRAME_S
from vtlive.audio.mfcc import HOP, SAMPLE_RATE, band_level_db
from vtlive.audio.resample import resample
from vtlive.fit.original import TONE_FIT, Original, log_bands, tone_curves
from vtlive.fit.targets import HIGH, LOW, NAMES, SHAPE, Targets

VTL_RATE = 44100
_PRESSURE_DPA = 8000
_PITCH_HZ = (40, 600)  # VocalTractLab's range
_TONGUE, _LOWER_LIP = 1, 3  # its numbers for what bounds a section of the tube
_NARROWEST_CM2, _FRICATIVE_CM2, _SHUT_CM2 = 0.15, 0.16, 1e-4
_TIP_CM, _BODY_CM = 3.0, 9.0  # how far behind the incisors each reaches
_MOST_BOOST_DB = 24.0  # of one frame over the voiced ones; more would make a closure's rumble into noise
_TEETH, _LIPS, _TIP, _BODY, _LATERAL = map(NAMES.index, ("teeth", "lips", "tip", "body", "lateral"))


def constrictions(path: np.ndarray) -> np.ndarray:
    """How far the lips, tip and body shut the airway, (T, 3): 0.5 for a fricative, 1 for a stop."""
    lips = np.maximum(path[:, _LIPS], path[:, _TEETH] / 2)
    return np.stack([lips, path[:, _TIP] * (1 - path[:, _LATERAL]), path[:, _BODY]], 1)


def tube(shape: np.ndarray, closed: np.ndarray) -> tuple:
    """VocalTractLab's tube for parameters (19,), as `synthesis_add_tube` takes it, with constrictions (3,) finished.

    As in the contours, only a gate closes the tract, and it does so at the narrowest place of its articulator.
    """
    found = vtl.tract_state_to_tube_state(np.ascontiguousarray(shape, np.float64), fast_calculation=True)
    length, area, owner = found["tube_length"], found["tube_area"], found["tube_articulator"]
    area = np.maximum(area, _NARROWEST_CM2)
    behind = found["incisor_position"] - (np.cumsum(length) - length / 2)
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
    return length, area, owner, found["incisor_position"], found["velum_opening"], found["tongue_tip_side_elevation"]


@cache
def _glottal_shapes() -> np.ndarray:
    names = ("h", "voiceless-fricative", "modal", "voiced-fricative")
    shapes = np.array([vtl.get_shape(name, "glottis") for name in names])
    columns = [parameter["name"] for parameter in vtl.get_param_info("glottis")]
    shapes[:, [columns.index("FL"), columns.index("DP")]] = 0  # the pitch is the recording's, with no wobble added
    return shapes


def synthesize(
    path: np.ndarray, pitch_hz: np.ndarray, voiced: np.ndarray, breathing: np.ndarray, warp: float = 1.0
) -> np.ndarray:
    """16 kHz sound (288 T,) for a path (T, 24) and three tracks (T,).

    A shorter tract is the same tract heard faster: the synthesizer speaks slower and lower by `warp`, and is sped up.
    """
    path = np.clip(path, LOW.numpy(), HIGH.numpy())
    closed = constrictions(path)
    tightest = closed.max(1, keepdims=True)
    aspirated, voiceless, modal, buzzing = _glottal_shapes()
    glottis = np.where(
        voiced[:, None],
        modal + np.interp(tightest, (0.3, 0.5, 0.8), (0, 1, 0)) * (buzzing - modal),
        aspirated + np.interp(tightest, (0, 0.4), (0, 1)) * (voiceless - aspirated),
    )
    glottis[:, 0], glottis[:, 1] = np.clip(pitch_hz / warp, *_PITCH_HZ), _PRESSURE_DPA
    step = round(FRAME_S * VTL_RATE * warp)
    sound = np.zeros((len(path), step), np.float32)
    for start, end in np.flatnonzero(np.diff(np.r_[0, breathing, 0])).reshape(-1, 2):
        vtl.synthesis_reset()
        state = tube(path[start, :SHAPE], closed[start])
        vtl.synthesis_add_tube(0, *state, glottis[start] * (np.arange(glottis.shape[1]) != 1))
        vtl.synthesis_add_tube(step, *state, glottis[start])  # the pressure rises unheard
        for frame in range(start, end):
            after = min(frame + 1, len(path) - 1)
            sound[frame] = vtl.synthesis_add_tube(step, *tube(path[after, :SHAPE], closed[after]), glottis[after])
    samples = resample(np.nan_to_num(sound.ravel()), round(step / FRAME_S), SAMPLE_RATE)
    return np.pad(samples, (0, HOP))[: len(path) * HOP]


@dataclass(frozen=True)
class Attempt:
    """Targets, tried on the real synthesizer."""

    targets: Targets
    samples: np.ndarray  # at 16 kHz, as many as the original has
    error: float  # of those samples
    tone_db: np.ndarray  # (knots,): the tone control's setting
    raw_bands: np.ndarray  # (T, 40): log band powers before tone and loudness were matched


def attempt(original: Original, targets: Targets) -> Attempt:
    """Say the targets with the original's pitch, voicing, loudness and tone. Every method is judged by this."""
    path = targets.path(len(original)).detach().numpy()
    raw = synthesize(path, original.pitch_hz, original.voiced, original.breathing, targets.warp)
    raw = raw[: len(original.samples)]
    raw_bands = log_bands(raw)
    tone = (original.bands - raw_bands)[original.speech].mean(0) @ TONE_FIT
    size = next_fast_len(len(raw) + 1024, real=True)
    response = np.exp(tone_curves(np.fft.rfftfreq(size, 1 / SAMPLE_RATE)) @ tone / 2)
    toned = np.fft.irfft(np.fft.rfft(raw, size) * response, size)[: len(raw)]

    gain_db = original.level_db - band_level_db(np.exp(log_bands(toned)))
    usual_db = np.median(gain_db[original.voiced if original.voiced.any() else original.speech])
    # A frame may not be raised far above its neighbours, or the edge of a vowel that it overlaps would click.
    gain_db = np.minimum(gain_db, np.minimum(usual_db + _MOST_BOOST_DB, minimum_filter1d(gain_db, 3) + 9))
    gain = 10 ** (np.interp(np.arange(len(raw)) / HOP, np.arange(len(gain_db)), gain_db) / 20)
    samples = (toned * gain).astype(np.float32)
    samples /= max(1.0, float(np.abs(samples).max()) / 0.99)
    return Attempt(targets, samples, original.error(log_bands(samples)), tone * 10 / np.log(10), raw_bands)
