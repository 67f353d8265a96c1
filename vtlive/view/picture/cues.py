"""What matters in a sound, read from its pose: where the tract narrows, where the air goes, and the voice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from vtlive.tract import CONTACT_MM, LANDMARKS, POINTS
from vtlive.tract.polyline import evenly, lengths, nearest_on
from vtlive.view.picture import artwork
from vtlive.view.picture.curves import chain, left_of, pinned, ramp
from vtlive.view.picture.display_list import Group, Shape
from vtlive.view.picture.head import Head
from vtlive.view.picture.posture import Posture
from vtlive.view.picture.signs import air_stream, place_mark, voice_mark

Organ = Literal["tongue", "lips", "teeth"]  # teeth: the lower lip against them, which air gets between
NARROW_MM = 5.0  # a wider gap is not marked
_SECOND_MM = 3.0  # nor a second place, unless it is this narrow
_TIGHT_MM = 1.5  # as in a fricative
_ROUNDED_MM = 16.0  # of LP; spread lips have about 10
_TOUCH_MM = CONTACT_MM + 0.05
_RIDGE, _GUM_LINE = (LANDMARKS["upper-incisor"][name] for name in ("ridge", "gum-line"))
# The wall that faces the tongue, from the throat to the teeth: contour, points, name.
_WALL = (
    ("pharynx", slice(6, 24, 4), "the throat"),
    ("soft-palate", slice(25, 15, -1), "the uvula"),
    ("soft-palate", slice(15, 0, -2), "the soft palate"),
    ("upper-incisor", slice(0, 2, 2), "the back of the palate"),
    ("upper-incisor", slice(2, 16, 2), "the hard palate"),
    ("upper-incisor", slice(16, _RIDGE + 1, 2), "the back of the ridge"),
    ("upper-incisor", slice(_RIDGE + 1, _GUM_LINE + 2, 2), "the ridge"),
    ("upper-incisor", slice(_GUM_LINE + 2, 43, 2), "the teeth"),
)
_WALL_NAMES = [name for _, points, name in _WALL for _ in range(POINTS)[points]]
_TONGUE = slice(4, 44)
_GAPS = {"LA": "Lips", "TTCD": "Tongue tip", "TBCD": "Tongue body"}


@dataclass(frozen=True)
class Narrowing:
    at: np.ndarray  # (2,)
    gap_mm: float
    words: str
    organ: Organ

    @property
    def closed(self) -> bool:
        return self.gap_mm <= _TOUCH_MM


class Cues:
    """Strengths run from 0 to 1, so that cues fade in and out. Without a head, only the tract variables are read."""

    def __init__(self, pose: Posture, head: Head | None) -> None:
        self.pose, self.head, values = pose, head, pose.values
        self.voice = ramp(values["voicing"], 0.3, 0.6)
        self.sound = max(ramp(values["level_db"], -65, -50), self.voice, float(bool(pose.phone)))
        self.lateral = values["lateral"] > 0.5
        self.narrowings = self._find() if head else self._from_variables()  # the main one first
        self.glottal_stop = values["GLO"] < 0.25 and not self.voice
        leaky = {"teeth", "tongue"} if self.lateral else {"teeth"}
        self.closures = [each for each in self.narrowings if each.closed and each.organ not in leaky]
        self.nose = 0.0 if self.glottal_stop else self.sound * ramp(values["VEL"], 1.0, 2.5)
        self.mouth = 0.0 if self.closures or self.glottal_stop else self.sound

    def _find(self) -> list[Narrowing]:
        pose = self.pose
        tongue = pose["tongue"][_TONGUE]
        wall = chain(*(pose[name][points] for name, points, _ in _WALL))
        feet, gaps, segments = nearest_on(wall, tongue)
        self._middle, self._gaps = (feet + tongue) / 2, gaps
        found = []
        for _ in range(2):
            point = int(gaps.argmin())
            touching = np.flatnonzero((gaps < gaps[point] + 0.25) & (np.abs(np.arange(len(gaps)) - point) < 8))
            centre = touching[len(touching) // 2]
            if self._gaps[max(point - 2, 0) : point + 3].min() >= gaps[point]:  # not just the flank of the first
                words = f"Tongue {'on' if gaps[point] <= _TOUCH_MM else 'near'} {_WALL_NAMES[segments[centre]]}"
                found.append(Narrowing(self._middle[centre], gaps[point], words, "tongue"))
            gaps = np.where(np.abs(np.arange(len(gaps)) - point) < 12, np.inf, gaps)
        near = "Lips rounded" if pose.values["LP"] > _ROUNDED_MM else "Lips nearly together"
        lips = _closest(pose["lower-lip"][6:30], pose["upper-lip"][8:30], "Lips together", near, "lips")
        teeth = _closest(
            pose["lower-lip"][6:26], pose["upper-incisor"][36:44], "Lip on the teeth", "Lip near the teeth", "teeth"
        )
        found.append(teeth if not lips.closed and teeth.gap_mm < min(lips.gap_mm, _TIGHT_MM) else lips)
        # Rounded lips are often narrower than the tongue's own narrowing, as in [ɹ], and must not hide it.
        tight = any(each.gap_mm < _TIGHT_MM for each in found)
        main = min(found, key=lambda each: each.gap_mm) if tight or found[0].gap_mm >= NARROW_MM else found[0]
        others = [each for each in found if each is not main and each.gap_mm < _SECOND_MM]
        return [main, *others] if main.gap_mm < NARROW_MM else []

    def _from_variables(self) -> list[Narrowing]:
        found = []
        for name, part in _GAPS.items():
            if (gap := self.pose.values[name]) < NARROW_MM:
                words = f"{part} {'closed' if gap <= _TOUCH_MM else 'narrow'}"
                found.append(Narrowing(np.full(2, np.nan), gap, words, "lips" if name == "LA" else "tongue"))
        return sorted(found, key=lambda each: each.gap_mm)

    def words(self) -> tuple[str, str, str]:
        """Place, air and voice; empty in silence."""
        if self.sound < 0.5:
            return "", "", ""
        place = self.narrowings[0].words if self.narrowings else "Open airway"
        mouth = "Air past the tongue's sides" if self.lateral else "Air through the mouth"
        if self.nose > 0.5:
            air = "Air through mouth and nose" if self.mouth else "Air through the nose"
        else:
            air = mouth if self.mouth else "Air held back"
        voice = "" if np.isnan(self.pose.values["voicing"]) else f"Voice {'on' if self.voice > 0.5 else 'off'}"
        return "Vocal folds shut" if self.glottal_stop else place, air, voice

    def signs(self, time_s: float) -> list[Group]:
        if self.head is None or not self.sound:
            return []
        marks = [(each.at, each.closed, ramp(each.gap_mm, NARROW_MM, NARROW_MM - 0.4)) for each in self.narrowings]
        if self.glottal_stop:
            marks.append((self.head.glottis, True, 1.0))
        rings = [shape for at, closed, strength in marks for shape in place_mark(at, closed, strength * self.sound)]
        rear, fore = self.head.folds
        voice = voice_mark(self.head.glottis - (0, 0.5), (fore[0] - rear[0]) / 2, time_s, self.voice)
        signs = {"place": rings, "air": self._air(self.head, time_s), "voice": voice}
        return [Group(name, [shape for shape in shapes if shape.alpha > 0.02]) for name, shapes in signs.items()]

    def _air(self, head: Head, time_s: float) -> list[Shape]:
        pose = self.pose
        windpipe = ((head.trachea_back + head.trachea_front) / 2)[[11, 7, 3]]
        if self.glottal_stop:
            return air_stream(windpipe, time_s, self.sound, arrow=False)
        leaf, clear_y = pose["epiglottis"], pose.at("epiglottis", "tip")[1] + 6
        behind = np.array([np.interp(leaf[26, 1], *pose["pharynx"][:24].T[::-1]), leaf[26, 1]])
        throat = chain(windpipe, head.glottis, (pose["arytenoid"][20] + leaf[10]) / 2, (leaf[26] + behind) / 2)
        above = pose["tongue"][_TONGUE][:, 1] > clear_y
        above[14:], above[37:] = True, False
        teeth = _between(pose, ("upper-incisor", 35, "tip"), ("lower-incisor", 30, "tip"))
        lips = _between(pose, ("upper-lip", "lowest", 24), ("lower-lip", "highest", 24))
        middle = self._middle[above]
        middle = middle[middle[:, 0] < teeth[0, 0] - 1.5]
        path = _relax(chain(throat, middle, teeth, lips, lips[1] + (7, 0), lips[1] + (16, 0)), pose)
        shapes = []
        if self.nose:
            velum = pose["soft-palate"][[25, 30, 35]]
            port = (velum + nearest_on(pose["pharynx"], velum)[0]) / 2
            root = pose["tongue"][4:20:2]
            root = root[(root[:, 1] > clear_y) & (root[:, 1] < port[0, 1] - 10)]
            rise = (root + artwork.wall_at(head.wall, root[:, 1])) / 2
            nose = _relax(chain(throat, rise, port, (port[-1] + (-69, 35)) / 2, artwork.NOSE_PATH), pose)
            if self.mouth:  # it then branches off the mouth's stream
                nose = nose[np.argmax(nose[:, 1] > port[0, 1] - 18) :]
                nose = chain(pinned(nose[:8], path[lengths(path - nose[0] + (0, 2)).argmin()]), nose[8:])
            shapes += air_stream(nose, time_s, self.nose)
        if self.closures:
            end = min(lengths(path - each.at).argmin() for each in self.closures)
            return shapes + air_stream(path[: max(end - 2, 2)], time_s, self.sound - self.nose, arrow=False)
        touching = [each for each in self.narrowings if each.organ == "tongue"]
        if self.lateral and touching:
            away = lengths(path - touching[0].at)
            beside = np.flatnonzero(away < 14)
            dip = np.zeros(len(path))
            dip[beside] = np.sin(np.linspace(0, np.pi, len(beside)))
            path = path - 6 * dip[:, None] * left_of(path)[away.argmin()]
            return shapes + air_stream(path, time_s, self.mouth, hidden=dip > 0.05)
        return shapes + air_stream(path, time_s, self.mouth)


def _between(pose: Posture, *sides: tuple[str, str | int, str | int]) -> np.ndarray:
    """Midway between two points of one articulator and two of another, (2, 2)."""
    return np.mean([(pose.at(name, first), pose.at(name, second)) for name, first, second in sides], axis=0)


def _closest(moving: np.ndarray, wall: np.ndarray, touching: str, near: str, organ: Organ) -> Narrowing:
    feet, gaps, _ = nearest_on(wall, moving)
    close = gaps < gaps.min() + 0.2
    return Narrowing(
        (feet + moving)[close].mean(0) / 2, gaps.min(), touching if gaps.min() <= _TOUCH_MM else near, organ
    )


def _relax(path: np.ndarray, pose: Posture) -> np.ndarray:
    """Evenly spaced, and smoothed as far as the room around each point allows."""
    path = evenly(path, 110)
    tissue = chain(
        pose["tongue"][:44], pose["epiglottis"][::3], pose["soft-palate"][14:26:2], pose["upper-incisor"][::3]
    )
    room = np.abs((path @ (1, 1j))[:, None] - tissue @ (1, 1j)).min(1)
    freedom = np.clip(room[1:-1, None] / 7, 0.05, 0.6)
    for _ in range(10):
        path[1:-1] += freedom * ((path[2:] + path[:-2]) / 2 - path[1:-1])
    return path
