"""What phonetics and VocalTractLab's speaker say of any segment, before fitting: its target, and what it insists on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.interpolate import RBFInterpolator

from vtlive.learn.networks.geometry import STATE_HIGH, STATE_LOW, STATE_NAMES, column
from vtlive.learn.vtl import stock
from vtlive.phones.segment import Segment

Values = dict[str, float]
ANY = (-1000.0, 1000.0)
_TONGUE = ("TCX", "TCY", "TTX", "TTY", "TBX", "TBY", "TRX", "TRY")

# Height, backness, the stock shapes to average, and what to change in them.
_VOWELS: tuple[tuple[float, float, str, Values], ...] = (
    (1, 0, "i", {}),
    (2 / 3, 0, "e", {"TCY": -0.95, "TBY": 0.3}),
    (1 / 3, 0, "E E:", {}),
    (1 / 6, 0, "E E: a", {"TCY": -1.95}),
    (0, 0, "a a a E", {"TCY": -2.1}),
    (5 / 6, 0.2, "I e", {}),
    (1, 0.5, "i u", {"TTX": 4.2}),
    (1 / 2, 0.5, "@", {"TTX": 4.4}),
    (1 / 6, 0.5, "6", {}),
    (0, 1, "a", {"TCX": -0.25, "TCY": -2.1, "TTX": 3.9, "TBX": 2.3, "TBY": -1.0, "TRX": -2.7}),
    (1 / 3, 1, "O", {"TTX": 3.6, "TTY": -1.6, "TBY": -1.1}),
    (2 / 3, 1, "o", {"TTX": 3.2, "TTY": -1.3, "TBX": 1.8, "TBY": -0.2}),
    (5 / 6, 0.8, "U", {"TTY": -1.3, "TBY": -0.1}),
    (1, 1, "u", {"TCX": 0.35, "TTX": 3.4, "TTY": -0.95, "TRX": -0.8}),
)
# The American r, bunched: the tongue's front humps toward the palate and its root draws back.
_BUNCHED: Values = {"TCX": 1.3, "TCY": -1.3, "TTX": 3.4, "TTY": -0.1, "TBX": 2.6, "TBY": 1.3, "TRX": -2.0, "TRY": -2.9}
_RETROFLEX: Values = {"TCX": 0.3, "TCY": -2.1, "TTX": 3.3, "TTY": 1.1, "TBX": 2.5, "TBY": -0.5, "TRX": -2.3, "TRY": -3}
_SECONDARY: dict[str, Values] = {
    "palatal": {"TCX": 2.3, "TCY": -0.8, "TRX": -0.2, "TRY": -1.1},
    "velar": {"TCX": -0.1, "TCY": -1.45, "TBX": 2.5, "TBY": -0.5, "TRX": -1.9, "TRY": -3.0},
    "pharyngeal": {"TCX": -0.5, "TCY": -2.2, "TRX": -2.9, "TRY": -3.3},
}


@dataclass(frozen=True)
class _Place:
    shape: str  # VocalTractLab's
    changes: Values
    gate: str | None
    location_mm: tuple[float, float] = ANY  # along the roof of the mouth, behind the incisor's tip


_PLACES = {
    "bilabial": _Place("ll-labial-closure", {"LD": -0.15, "LP": 0.0}, "lips"),
    "labiodental": _Place("ll-dental-fricative", {"JX": -0.12, "JA": -2.2, "LD": 0.5, "LP": -0.1}, "teeth"),
    "dental": _Place("tt-alveolar-closure", {"TTX": 5.1, "TTY": -0.45}, "tip", (2.5, 8.5)),
    "alveolar": _Place("tt-alveolar-closure", {"TTX": 4.6, "TTY": 0.1}, "tip", (11.5, 18)),
    "postalveolar": _Place("tt-postalveolar-closure", {}, "tip", (18.5, 26)),
    "retroflex": _Place("tt-postalveolar-closure", _RETROFLEX, "tip", (26, 37)),
    "alveolopalatal": _Place("tb-palatal-fricative(i)", {"TTX": 4.5, "TTY": -0.1, "TBY": 1.4}, "tip", (17, 27)),
    "palatal": _Place("tb-palatal-fricative(i)", {"TTY": -0.9, "TCY": -0.5}, "body", (30, 46)),
    "velar": _Place("tb-velar-closure", {"TCY": -0.6}, "body", (54, 72)),
    "uvular": _Place("tb-uvular-fricative", {"TTX": 3.9, "TCX": -0.6, "TCY": -1.2}, "body", (72, 92)),
    "pharyngeal": _Place("a", {"TCX": -0.6, "TCY": -2.4, "TRX": -3.2, "TRY": -3.4, "TTX": 3.9}, None),
    "glottal": _Place("@", {"TTX": 4.4}, None),
}
_FRICATIVES: dict[str, tuple[str, Values]] = {
    "dental": ("tt-dental-fricative", {"TTX": 5.3, "TTY": -1.0, "JA": -3.9, "LD": 0.9}),
    "alveolar": ("tt-alveolar-fricative", {"TTX": 4.65, "TTY": -0.2, "JA": -1.8, "LD": 0.7}),
    "postalveolar": ("tt-postalveolar-fricative", {"JA": -1.8, "LP": 0.4, "LD": 0.9}),
}
# How hard a consonant holds each parameter against a vowel's 1, by the articulator that makes it.
_STRENGTHS: dict[str | None, Values] = {
    "lips": {"LD": 6, "JA": 1.5},
    "teeth": {"LD": 6, "JA": 4, "JX": 6, "LP": 1.5},
    "tip": {"TTX": 6, "TTY": 6, "TBX": 2, "TBY": 2, "JA": 2, "TS3": 6, "TCX": 0.6, "TCY": 0.5},
    "body": {"TCY": 6, "TCX": 0.8, "TBX": 0.7, "TBY": 1, "JA": 0.6},
    None: {},
}
_YIELDING = 0.25
_LIPS_YIELD = 0.03  # most consonants leave the lips to the vowels, which is what rounds them early in "glue"


@dataclass(frozen=True)
class Prior:
    target: np.ndarray  # (S,), a state
    strength: np.ndarray  # (S,), against a vowel's 1
    gate: str | None = None  # the constriction that it makes
    gap_mm: tuple[float, float] = ANY  # of that constriction, before contact is finished
    location_mm: tuple[float, float] = ANY
    oral: bool = False  # the velum must be shut


def _state(shape: np.ndarray, *changes: Values) -> np.ndarray:
    state = np.zeros(len(STATE_NAMES), np.float32)
    state[: len(shape)] = shape
    # The stock larynx rises and falls by 25 mm between sustained vowels; in running speech it moves far less.
    state[column("HY")] = -5.0 + 0.45 * (state[column("HY")] + 5.0)
    for values in changes:
        state[[column(name) for name in values]] = list(values.values())
    return state


@cache
def _vowel_space() -> RBFInterpolator:
    shapes = [_state(np.mean([stock(name) for name in names.split()], 0), changes) for *_, names, changes in _VOWELS]
    return RBFInterpolator([row[:2] for row in _VOWELS], shapes, kernel="linear", degree=1)


def _vowel(height: float, backness: float, rounding: float) -> np.ndarray:
    state, openness = _vowel_space()([[height, backness]])[0].astype(np.float32), 1 - height
    spread = {"LD": 0.85 + 0.6 * openness, "LP": -0.1 - 0.1 * height * (1 - backness)}
    rounded = {"LD": 0.3 + 0.6 * openness, "LP": 0.64 + 0.2 * height}
    for name in spread:
        state[column(name)] = spread[name] + rounding * (rounded[name] - spread[name])
    state[column("JA")], state[column("JX")] = -2.5 - 3.3 * openness - 0.8 * backness * height, 0
    return state


def _consonant(segment: Segment) -> tuple[np.ndarray, Values, _Place]:
    place, manner = _PLACES[segment.place], segment.manner
    state = _state(stock(place.shape), {"LP": 0.0, "LD": 0.9}, place.changes)
    strengths = dict(_STRENGTHS[place.gate])
    if manner == "fricative" and segment.place in _FRICATIVES and not segment.lateral:
        shape, changes = _FRICATIVES[segment.place]
        state = _state(stock(shape), {"LP": 0.0}, changes)
        if segment.place == "dental":
            place = _Place(shape, changes, "tip", (0.3, 3.5))
    if segment.sibilant:
        strengths |= {"JA": 6, "TCX": 1.5, "TCY": 1.5, "TBX": 4, "TBY": 4, "LD": 1}
        strengths |= {"LP": 1} if segment.place == "postalveolar" else {}
    if segment.place in ("alveolopalatal", "palatal", "uvular", "pharyngeal", "retroflex"):
        strengths = dict.fromkeys(_TONGUE, 1.5) | strengths | {"TCX": 5, "TCY": 5}
    if segment.place == "glottal":
        strengths = dict.fromkeys(STATE_NAMES, 0.03)
    if segment.lateral:
        state[column("TS3")] = -1
        if place.gate == "tip" and segment.place != "retroflex":
            state = _state(state, {"HY": -5, "JA": -3.8, "TCX": 1.5, "TCY": -1.9, "TBX": 3.1, "TBY": -0.2})
    elif manner == "approximant" and segment.place in ("palatal", "velar"):
        state = _vowel(1, float(segment.place == "velar"), segment.rounding)
        strengths = dict.fromkeys(_TONGUE, 2.0)
    elif manner == "approximant" and segment.place in ("alveolar", "postalveolar", "retroflex"):
        tongue = _RETROFLEX | {"TTY": 0.8} if segment.place == "retroflex" else _BUNCHED
        state = _state(stock("@"), tongue, {"JA": -3.3, "LP": 0.35, "LD": 0.55, "TS1": 0.3, "TS2": 0.3})
        strengths = dict.fromkeys(_TONGUE, 2.5) | {"LP": 0.5, "LD": 1}
        place = _Place("", {}, "tip")
    elif manner == "approximant" and place.gate == "lips":
        state[column("LD")] = 0.25
    elif manner == "approximant" and place.gate == "tip":
        state[column("TTY")] -= 0.3
    if segment.rounding:
        state[column("LP")] = 0.88 * segment.rounding
        if place.gate not in ("lips", "teeth"):
            state[column("LD")] = 0.2
        strengths |= {"LP": 2.5, "LD": max(2.5, strengths.get("LD", 0))}
    return state, {"LP": _LIPS_YIELD} | strengths, place


def _closure(segment: Segment, gate: str) -> tuple[float, tuple[float, float]]:
    """How far the constriction's gate closes, and the gap that blending alone should leave there."""
    if segment.manner == "release":
        return 0.0, ANY
    if segment.manner in ("stop", "nasal", "tap") or segment.lateral:
        return 1.0, (ANY[0], 2.0 if segment.manner == "tap" else 1.0)
    if segment.manner == "fricative":
        return (1.0 if gate == "teeth" else 0.5), (ANY[0], 2.0)
    return (0.45 if gate == "teeth" else 0.0), (1.8, 4.5)


def _glottis_mm(segment: Segment) -> float:
    if segment.glottalised:
        return 0.3 if segment.voiced else 0.0
    if segment.voiced:
        return 2.2 if segment.aspirated else 1.0
    return 5.0 if segment.aspirated or segment.manner == "fricative" else 3.0


@cache
def rest() -> np.ndarray:
    """Lips just parted, tongue off the palate, velum lowered to breathe."""
    tongue = {"TCX": 1.0, "TCY": -1.55, "TTX": 4.4, "TTY": -0.95, "TBX": 3.2, "TBY": 0.0}
    others = {"JA": -2.9, "LD": 0.36, "LP": 0.0, "VO": 0.55, "VS": 0.6, "GLO": 5.0, "confidence": 1.0}
    return _state(stock("@"), tongue, others)


@cache
def prior(segment: Segment) -> Prior:
    if segment.manner == "pause":
        strength = np.full(len(STATE_NAMES), 0.1, np.float32)
        strength[[column("LP"), column("VO"), column("GLO")]] = 0.005, 0.3, 1
        return Prior(_state(rest(), {"HY": -5, "LD": 0.6}), strength)
    gate, gap_mm, location_mm = None, ANY, ANY
    if segment.manner == "vowel":
        state = _vowel(segment.height, segment.backness, segment.rounding)
        strength = np.full(len(STATE_NAMES), 0.6 if segment.weak else 1.0, np.float32)
        if segment.rhotic:
            tongue = [column(name) for name in _BUNCHED]
            state[tongue] += (0.9 if segment.backness == 0.5 else 0.5) * (list(_BUNCHED.values()) - state[tongue])
            state[column("LP")], state[column("LD")], state[column("JA")] = max(0.3, state[column("LP")]), 0.7, -3.5
        strength[column("LP")] *= 2 if segment.rounding else 1
    else:
        state, strengths, place = _consonant(segment)
        strength = np.array([strengths.get(name, _YIELDING) for name in STATE_NAMES], np.float32)
        if segment.manner == "release":
            strength = np.minimum(strength, 0.3)
        if place.gate:
            state[column(place.gate)], gap_mm = _closure(segment, place.gate)
            if gap_mm != ANY:
                gate, location_mm = place.gate, place.location_mm
    if segment.secondary != "none":
        moved = {k: v for k, v in _SECONDARY[segment.secondary].items() if gate != "body" or k.startswith("TR")}
        state[[column(name) for name in moved]] = list(moved.values())
        strength[[column(name) for name in moved]] = 2.0
    nasal = segment.manner == "nasal" or segment.nasalised
    oral = not nasal and segment.manner in ("stop", "release", "fricative") and segment.place != "glottal"
    hidden = {"lateral": segment.lateral, "voicing": segment.voiced, "GLO": _glottis_mm(segment), "confidence": 1}
    hidden |= {"VO": 0.8 if nasal else -0.1, "VS": 0.25 + 0.6 * float(state[column("VS")])}
    state[[column(name) for name in hidden]] = list(hidden.values())
    strength[column("VO")], strength[column("GLO")] = (3.0 if nasal or oral else 0.8), 1.0
    # English lets the velum stray in a vowel. Elsewhere that may be another vowel, as it is in French.
    oral |= segment.manner == "vowel" and not (nasal or segment.english)
    return Prior(np.clip(state, STATE_LOW, STATE_HIGH), strength, gate, gap_mm, location_mm, oral)
