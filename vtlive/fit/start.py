"""Where a search begins: what the shipped models make of a recording, and the segments that it falls into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.engine import Frames, Model, load_model, replay_audio, replay_phones
from vtlive.errors import VtliveError
from vtlive.fit.original import CEPSTRA, Original
from vtlive.fit.target_approximation import NAMES, SCALE
from vtlive.learn.vtl import SHAPE
from vtlive.phones.segment import PAUSE, TimedPhone

_SHORTEST, _LONGEST = 2, 14  # frames in a segment that is found from sound
_SEGMENT_COST = 1.2  # a boundary must remove this much squared change to be worth a target
_OVERRUN_S = 0.1  # by which labels may outlast their sound
_FROM_PHONES = 0.5  # the phoneme model's share in the first guess of the shape, when there are labels


@dataclass(frozen=True)
class Start:
    states: np.ndarray  # (T, S): the first guess, as a state of the shipped phoneme model
    labels: list[str]  # (K,); all empty if the segments were found from sound
    ends_s: np.ndarray  # (K,)


def _states(model: Model, runs: Iterable[Frames], count: int) -> np.ndarray:
    """A model's states, by name, as the phoneme model's. A value that only the phoneme model has stays at rest."""
    own = dict(zip(model.description.state_names, np.asarray(Frames.join(list(runs)).states).T, strict=True))
    wanted = load_model("phonemes").description
    columns = [own.get(name, rest) for name, rest in zip(wanted.state_names, wanted.rest_state, strict=True)]
    states = np.stack(np.broadcast_arrays(*columns), 1, dtype=np.float32)
    return states[np.minimum(np.arange(count), len(states) - 1)]


def find_segments(features: np.ndarray) -> np.ndarray:
    """The ends (K,), in frames, of the steadiest division of features (T, N), each boundary having a price."""
    sums = np.cumsum(np.pad(features.astype(float), ((1, 0), (0, 0))), 0)
    cost, before = np.r_[0, np.full(len(features), np.inf)], np.zeros(len(features) + 1, int)
    for end in range(_SHORTEST, len(features) + 1):
        starts = np.arange(max(0, end - _LONGEST), end - _SHORTEST + 1)
        # A segment's scatter is its frames' squares, which every division shares, less this.
        total = cost[starts] - np.square(sums[end] - sums[starts]).sum(1) / (end - starts) + _SEGMENT_COST
        cost[end], before[end] = total.min(), starts[total.argmin()]
    ends = [len(features)]
    while before[ends[-1]]:
        ends.append(before[ends[-1]])
    return np.array(ends[::-1])


def _from_sound(original: Original, states: np.ndarray) -> Start:
    shape, gates = states[:, :SHAPE] / SCALE[:SHAPE].numpy(), states[:, SHAPE : len(NAMES)]
    sound = 0.06 * (original.bands @ CEPSTRA) * original.speech[:, None]
    ends_s = (find_segments(np.c_[0.8 * shape, 2 * gates, sound]) - 0.5) * FRAME_S
    ends_s[-1] = original.duration_s
    return Start(states, [""] * len(ends_s), ends_s)


def _from_phones(original: Original, heard: np.ndarray, phones: Sequence[TimedPhone]) -> Start:
    labels: list[str] = []
    ends_s: list[float] = []
    timed, now_s = [], 0.0
    for one in (*phones, TimedPhone(PAUSE, 1000 * original.duration_s)):
        duration_s = min(one.duration_ms / 1000, original.duration_s - now_s)
        if one.phone.symbol and now_s + one.duration_ms / 1000 > original.duration_s + _OVERRUN_S:
            raise VtliveError(f"its segments go on after the sound, which ends at {original.duration_s:.2f} s")
        if duration_s > 1e-3:
            timed.append(TimedPhone(one.phone, 1000 * duration_s))
            if not one.phone.symbol and labels[-1:] == [""]:  # pauses in a row are one
                del labels[-1], ends_s[-1]
            shares = (1.0,) if one.phone.trill else one.phone.shares
            labels += [one.phone.symbol + (f" {n + 1}" if len(shares) > 1 else "") for n in range(len(shares))]
            ends_s += list(now_s + duration_s * np.cumsum(shares))
        now_s += one.duration_ms / 1000
    if not any(labels):
        raise VtliveError("its segments are all pauses")
    model = load_model("phonemes")
    states, column = _states(model, replay_phones(model, timed), len(original)), model.description.state_names.index
    velum = states[:, column("VO")].copy()
    states[:, :SHAPE] += (1 - _FROM_PHONES) * (heard - states)[:, :SHAPE]
    states[:, column("VO")], states[:, column("confidence")] = velum, heard[:, column("confidence")]
    return Start(states, labels, np.array(ends_s))


def find_start(original: Original, phones: Sequence[TimedPhone] | None = None) -> Start:
    """A phone that passes through several goals, as a diphthong or a stop and its release do, is a segment for each."""
    model = load_model("audio")
    heard = _states(model, replay_audio(model, [original.samples], SAMPLE_RATE), len(original))
    return _from_sound(original, heard) if phones is None else _from_phones(original, heard, phones)
