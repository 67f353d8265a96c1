"""The phoneme GRU learns the teacher's paths, from a window that is cut short at random."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vtlive import FRAME_MS, FRAME_S
from vtlive.learn.loop import Schedule, train
from vtlive.learn.networks.encoders import PhoneEncoder
from vtlive.learn.networks.geometry import CLOSURES, STATE_NAMES, state_ranges
from vtlive.learn.networks.recurrence import fast_products
from vtlive.learn.teacher import babble
from vtlive.learn.teacher.blend import Teacher
from vtlive.learn.teacher.prior import rest
from vtlive.learn.teacher.sequence import SegmentSequence
from vtlive.phones.features import FEATURE_NAMES
from vtlive.phones.segment import PAUSE, TimedPhone
from vtlive.phones.timeline import WINDOW_TICKS, Timeline
from vtlive.recipes.speech_corpus import SpeechFile

_STREAMS, _FRAMES, _FORGETTING = 64, 48, 5
_UNSEEN = dict.fromkeys(("HX", "HY", "JX", "VS", "TRY", "TS1", "TS2", "TS3", "GLO"), 0.3)
_GATES = dict.fromkeys(("teeth", "lips", "tip", "body", "lateral"), 0.6) | {"voicing": 0.2}
WEIGHTS = torch.tensor([(_UNSEEN | _GATES | {"LD": 2.5, "VO": 0.6}).get(name, 1.0) for name in STATE_NAMES])


def _ticks(phones: Sequence[TimedPhone]) -> np.ndarray:
    """The features at every tick, as the engine lays them out, (2 × frames, features)."""
    timeline = Timeline()
    for phone in phones:
        timeline.push(phone)
    timeline.end()
    rows = timeline.read(int(timeline.end_ms / FRAME_MS))[0]
    return rows[:, 1:3].reshape(-1, rows.shape[-1]).astype(np.float16)


def _lessons(teacher: Teacher, speech: Sequence[SpeechFile], count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Tick features, states and activity for babble and for real English timings, end to end."""
    random = np.random.default_rng(1)
    utterances = [
        babble.utterance(random, 20, marked=0.12, clipped=0.08, held=random.choice([0.01, 0.01, 0.15]))
        for _ in range(count)
    ]
    for number in random.choice(len(speech), count * 2 // 9):
        tempo = np.exp(random.normal(0.15, 0.25))
        utterances.append([TimedPhone(p.phone, p.duration_ms * tempo) for p in speech[number].timed_phones()])
    utterances = [
        [TimedPhone(PAUSE, 270), *utterances[n], TimedPhone(PAUSE, 720)] for n in random.permutation(len(utterances))
    ]
    sequence, ticks = SegmentSequence(utterances), [_ticks(phones) for phones in utterances]
    time_s = np.concatenate(
        [at + np.arange(len(own) // 2) * FRAME_S for at, own in zip(sequence.origins_s, ticks, strict=True)]
    )
    return torch.tensor(np.concatenate(ticks)), *teacher.paths(sequence, time_s)


def learn_phonemes(
    teacher: Teacher, speech: Sequence[SpeechFile], checkpoint: Path, utterances: int, steps: int
) -> PhoneEncoder:
    ticks, states, active = _lessons(teacher, speech, utterances)
    torch.manual_seed(0)
    encoder = PhoneEncoder(torch.tensor(rest()), *state_ranges())
    encoder.head.bias.data[-1] = 0.7
    window, longest = torch.tensor(WINDOW_TICKS), encoder.max_lookahead_ms // FRAME_MS
    # A new stream begins at rest or on a phone, never while settling from speech that it has not heard.
    silent = ticks[::2, FEATURE_NAMES.index("pause")] > 0
    beginnings = (~silent | (active == 0))[1 : -_FRAMES - longest - 1].nonzero()[:, 0] + 1
    hidden = torch.zeros(1, _STREAMS, encoder.gru.hidden_size)

    def loss(_step: int) -> Tensor:
        nonlocal hidden
        starts = torch.randint(1, len(states) - _FRAMES - longest - 1, (_STREAMS,))
        starts[::2] = beginnings[torch.randint(len(beginnings), (_STREAMS // 2,))]
        frames = starts + torch.arange(_FRAMES)[:, None]
        # Most streams see all of the window, some a fixed part, and some a part that shrinks until more phones come.
        lookahead = torch.randint(longest + 1, (_STREAMS,)).repeat(_FRAMES, 1)
        lookahead[:, :36] = longest
        lookahead[:, -6:] = (lookahead[:, -6:] - torch.arange(_FRAMES)[:, None]) % torch.randint(3, longest + 2, (6,))
        inputs = ticks[2 * frames[..., None] + window] * (window <= 2 * lookahead[..., None])[..., None]
        # Half begin as a new stream does. The others inherit a stranger's memory, which teaches it to stay bounded.
        inherits = torch.arange(_STREAMS) % 2
        with fast_products():
            raw, hidden = encoder.raw(inputs.flatten(2).float(), hidden.detach() * inherits[:, None])
        missed, stirred = encoder.errors(raw, states[frames], active[frames])
        error = ((missed**2 + 0.05**2).sqrt() * WEIGHTS).sum(-1) + 3 * stirred.abs()
        # Missing a closure is far worse than making it a frame early.
        error = error + (2.5 * (-missed[..., CLOSURES]).clamp(min=0) * (states[frames][..., CLOSURES] == 1)).sum(-1)
        return (error * (torch.arange(_FRAMES)[:, None] >= _FORGETTING * inherits)).mean()

    train("phoneme model", encoder, loss, Schedule(steps, rate=5e-3, weight_decay=0.02, muon=True), checkpoint)
    return encoder
