"""When each instant of a clip is seen and heard, given a speed and the phones to pause on."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.resample import resample
from vtlive.audio.stretch import stretch
from vtlive.engine import Frames
from vtlive.errors import VtliveError
from vtlive.tract import CONTACT_MM
from vtlive.view.video.clip import Clip, Sound

_UNSEEN = str.maketrans("g", "ɡ", "ˈˌːˑʰ͜͡/[]")  # marks that nobody should have to type to name a phone
_FADE_S = 0.004  # into a pause and out of it, against clicks


def _bare(phone: str) -> str:
    return unicodedata.normalize("NFD", phone).translate(_UNSEEN)


def phone_peaks(frames: Frames) -> Iterator[tuple[str, int]]:
    """Each phone, and the row that shows it best: the middle of its closure if it has one, or else its middle."""
    closed = np.fmin.reduce([frames.track(name) for name in ("LA", "TTCD", "TBCD")]) <= CONTACT_MM
    end = 0
    for phone, run in groupby(frames.phones):
        start, end = end, end + len(list(run))
        rows = np.arange(start, end)
        if 3 * closed[rows].sum() >= len(rows):  # less is the tail of a neighbour's closure
            rows = rows[closed[rows]]
        if phone:
            yield phone, int(rows[len(rows) // 2])


def holds_s(clips: Sequence[Clip], phones: Sequence[str]) -> list[list[float]]:
    """For each clip, the instants of the given phones."""
    if not phones:
        return [[] for _ in clips]
    peaks = [[(_bare(phone), row * FRAME_S) for phone, row in phone_peaks(clip.outline)] for clip in clips]
    said = dict.fromkeys(phone for each in peaks for phone, _ in each)
    for phone in phones:
        if _bare(phone) not in said:
            there = f"the phones are {' '.join(said)}" if said else "sound alone has no phones, so give an annotation"
            raise VtliveError(f"there is no '{phone}' to hold: {there}")
    wanted = set(map(_bare, phones))
    return [[at_s for phone, at_s in each if phone in wanted] for each in peaks]


def middle_s(clip: Clip) -> float:
    """The instant of the phone nearest to the clip's middle; without phones, the middle itself."""
    half_s = len(clip.outline) * FRAME_S / 2
    return min(
        (row * FRAME_S for _, row in phone_peaks(clip.outline)), key=lambda at_s: abs(at_s - half_s), default=half_s
    )


@dataclass(frozen=True)
class Pacing:
    """One clip's place in a video."""

    clip: Clip
    speed: float
    holds_s: Sequence[float]  # instants of the clip, in order
    hold_s: float
    start_s: float = 0.0

    @property
    def end_s(self) -> float:
        return self.start_s + self.clip.duration_s / self.speed + len(self.holds_s) * self.hold_s

    def instants_s(self, video_s: np.ndarray) -> np.ndarray:
        """The instant of the clip at each time of the video."""
        knots = np.r_[0, np.repeat(self.holds_s, 2), self.clip.duration_s]
        waited = np.arange(len(knots)) // 2 * self.hold_s
        return np.interp(video_s, self.start_s + knots / self.speed + waited, knots)

    def add_sound(self, track: np.ndarray, sample_rate: int) -> None:
        if self.clip.sound is None:
            return
        samples = resample(*self.clip.sound, sample_rate)
        if self.speed != 1:
            samples = stretch(samples, sample_rate, self.speed)
        cuts = [0, *(round(at_s / self.speed * sample_rate) for at_s in self.holds_s), len(samples)]
        fade = np.linspace(0, 1, round(_FADE_S * sample_rate), dtype=np.float32)
        for number in range(len(cuts) - 1):
            piece = samples[cuts[number] : cuts[number + 1]]
            if self.holds_s and len(piece) >= len(fade):
                piece = piece.copy()
                piece[: len(fade)] *= fade
                piece[-len(fade) :] *= fade[::-1]
            room = track[cuts[number] + round((self.start_s + number * self.hold_s) * sample_rate) :][: len(piece)]
            room += piece[: len(room)]


def sound_track(pacings: Sequence[Pacing], duration_s: float) -> Sound | None:
    rates = [pacing.clip.sound[1] for pacing in pacings if pacing.clip.sound]
    if not rates:
        return None
    track = np.zeros(round(duration_s * max(rates)), np.float32)
    for pacing in pacings:
        pacing.add_sound(track, max(rates))
    track /= max(track.max(initial=1), -track.min(initial=0))
    return track, max(rates)
