"""Attempts, cut out of running sound at the pauses between them."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlive.audio.file import open_audio
from vtlive.errors import VtliveError

LONGEST_S, LONGEST_FILE_S = 10.0, 600.0
_HOP_S = 0.01
# All in hops.
_MARGIN = 25  # of quiet kept at each end
_PAUSE = 35  # longer than a stop's closure
_SHORTEST = 10  # longer than a key's click
_MEMORY = 300
_OVER_ROOM_DB, _UNDER_PEAK_DB, _SOFTEST_DB = 10.0, 36.0, -62.0
_SOFTEST_PEAK_DB = -52.0
_RUMBLE_HZ = 150


class Take(NamedTuple):
    samples: np.ndarray  # (N,) float32
    sample_rate: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate


class Cutter:
    """Any chunking gives the same takes. Sound that runs past LONGEST_S is talk or noise, and is dropped."""

    def __init__(self, sample_rate: int, room_db: float | None = None) -> None:
        self.sample_rate, self._hop = sample_rate, round(_HOP_S * sample_rate)
        self._left = np.zeros(0, np.float32)
        self._hops: list[np.ndarray] = []  # the margin, then the attempt so far
        self._levels_db: list[float] = []
        self._room_db = deque([] if room_db is None else [room_db], _MEMORY)
        self._peak_db: float | None = None  # of the attempt under way
        self._quiet = 0
        self._overlong = False

    @property
    def speaking(self) -> bool:
        return self._peak_db is not None

    def push(self, samples: np.ndarray) -> list[Take]:
        """Take mono samples (N,), and give the attempts that they end."""
        sound = np.concatenate([self._left, samples], dtype=np.float32)
        whole = len(sound) // self._hop * self._hop
        hops, self._left = sound[:whole].reshape(-1, self._hop), sound[whole:]
        takes = map(self._hear, hops, _levels_db(hops).tolist())
        return [take for take in takes if take]

    def finish(self) -> list[Take]:
        """The attempt under way, if the sound stops in one."""
        take = self._end() if self.speaking else None
        return [take] if take else []

    def _hear(self, hop: np.ndarray, level_db: float) -> Take | None:
        self._hops.append(hop)
        self._levels_db.append(level_db)
        # A held vowel must not become the room's level, but a fan that has started must.
        if not self.speaking or self._overlong or max(self._levels_db[-5:]) < min(self._room_db):
            self._room_db.append(max(self._levels_db[-5:]))
        loud = level_db > self._threshold_db()
        if loud:
            self._peak_db, self._quiet = max(level_db, self._peak_db or level_db), 0
        elif self.speaking:
            self._quiet += 1
            if self._quiet >= _PAUSE:
                return self._end()
        self._overlong |= len(self._hops) > LONGEST_S / _HOP_S + _MARGIN + _PAUSE
        if not self.speaking or self._overlong:
            del self._hops[:-_MARGIN], self._levels_db[:-_MARGIN]
        return None

    def _threshold_db(self) -> float:
        return max(min(self._room_db) + _OVER_ROOM_DB, (self._peak_db or _SOFTEST_DB) - _UNDER_PEAK_DB, _SOFTEST_DB)

    def _end(self) -> Take | None:
        loud, take = np.flatnonzero(np.array(self._levels_db) > self._threshold_db()), None
        runs = np.split(loud, np.flatnonzero(np.diff(loud) > 2) + 1)
        if max(map(len, runs)) >= _SHORTEST and max(self._levels_db) > _SOFTEST_PEAK_DB and not self._overlong:
            take = Take(np.concatenate(self._hops[max(0, loud[0] - _MARGIN) : loud[-1] + _MARGIN]), self.sample_rate)
        self._peak_db, self._overlong = None, False
        del self._hops[:-_MARGIN], self._levels_db[:-_MARGIN]
        return take


def _levels_db(hops: np.ndarray) -> np.ndarray:
    """Of hops (T, N), without hum and rumble."""
    length = hops.shape[1]
    spectra = np.fft.rfft(hops * np.hanning(length))[:, 1 + int(_RUMBLE_HZ * _HOP_S) :]
    return 10 * np.log10((np.abs(spectra) ** 2).sum(1) * 16 / 3 / length**2 + 1e-12)


def cut_sound(samples: np.ndarray, sample_rate: int) -> list[Take]:
    """The attempts in a whole recording (N,), which may start in the middle of one."""
    hop = round(_HOP_S * sample_rate)
    opening = samples[: min(len(samples) // hop, 10 * _MEMORY) * hop].reshape(-1, hop)
    if not len(opening):
        return []
    levels_db = _levels_db(opening)
    cutter = Cutter(sample_rate, min(float(np.percentile(levels_db, 10)), levels_db.max() - 2 * _OVER_ROOM_DB))
    seconds = (samples[at : at + sample_rate] for at in range(0, len(samples), sample_rate))
    return [take for second in seconds for take in cutter.push(second)] + cutter.finish()


def cut_file(path: Path) -> list[Take]:
    sound, blocks, length = open_audio(path), [], 0
    for block in sound.blocks():
        blocks.append(block)
        length += len(block)
        if max(length / sound.sample_rate, sound.duration_s or 0) > LONGEST_FILE_S:
            raise VtliveError(f"{path.name} is longer than {LONGEST_FILE_S / 60:g} minutes: cut out the practice first")
    takes = cut_sound(np.concatenate(blocks), sound.sample_rate)
    if not takes:
        raise VtliveError(f"{path.name} holds no attempt: each must last under {LONGEST_S:g} s, with a pause after it")
    return takes
