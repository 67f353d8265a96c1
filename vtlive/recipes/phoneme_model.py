"""The phoneme model: geometry, formants, the teacher's table, and then a GRU that learns the teacher's paths."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from vtlive import FRAME_MS, FRAME_S
from vtlive.learn.loop import Schedule, train
from vtlive.learn.networks.encoders import PhoneEncoder, phone_windows, tick_features
from vtlive.learn.networks.geometry import (
    CLOSURES,
    GEOMETRY_FILE,
    STATE_NAMES,
    learn_geometry,
    load_geometry,
    state_ranges,
)
from vtlive.learn.precision import fast_products
from vtlive.learn.teacher import babble
from vtlive.learn.teacher.blend import TABLE_FILE, Teacher
from vtlive.learn.teacher.fit_table import fit_teacher
from vtlive.learn.teacher.formant_network import FORMANTS_FILE, learn_formants, measure_formants
from vtlive.learn.teacher.measured import measured_files
from vtlive.learn.teacher.prior import rest
from vtlive.learn.teacher.sequence import SegmentSequence
from vtlive.learn.vtl import measure_outlines
from vtlive.learn.write_model import write_model
from vtlive.phones.features import FEATURE_NAMES
from vtlive.phones.segment import PAUSE, TimedPhone
from vtlive.recipes.speech_corpus import INDEX, SpeechFile, read_speech
from vtlive.recipes.stages import Run, Size
from vtlive.tract import LANDMARKS

SIZES = {
    "outlines": Size(48_000, 120),
    "geometry_steps": Size(100_000, 3),
    "formant_shapes": Size(12_000, 30),
    "formant_steps": Size(15_000, 3),
    "teacher_steps": Size(700, 3),
    "utterances": Size(1800, 10),
    "gru_steps": Size(8000, 3),
}
_STREAMS, _FRAMES, _FORGETTING = 64, 48, 5
_UNSEEN = dict.fromkeys(("HX", "HY", "JX", "VS", "TRY", "TS1", "TS2", "TS3", "GLO"), 0.3)
_SWITCHED = dict.fromkeys(("teeth", "lips", "tip", "body", "lateral"), 0.6) | {"voicing": 0.2}
_WEIGHTS = torch.tensor([(_UNSEEN | _SWITCHED | {"LD": 2.5, "VO": 0.6}).get(name, 1.0) for name in STATE_NAMES])


def _lessons(teacher: Teacher, speech: Sequence[SpeechFile], count: int, seed: int) -> tuple[Tensor, Tensor, Tensor]:
    """Tick features, states and activity for babble and for real English timings, end to end."""
    random = np.random.default_rng([1, seed])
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
    sequence, ticks = SegmentSequence(utterances), [tick_features(phones).astype(np.float16) for phones in utterances]
    time_s = np.concatenate(
        [at + np.arange(len(own) // 2) * FRAME_S for at, own in zip(sequence.origins_s, ticks, strict=True)]
    )
    return torch.tensor(np.concatenate(ticks)), *teacher.paths(sequence, time_s)


def _new_encoder() -> PhoneEncoder:
    return PhoneEncoder(torch.tensor(rest()), *state_ranges())


def learn_phonemes(folder: Path, seed: int, data: Path, teacher: Path, utterances: int, steps: int) -> None:
    """It learns from a window that is cut short at random."""
    ticks, states, active = _lessons(Teacher.load(teacher), read_speech(data), utterances, seed)
    torch.manual_seed(seed)
    encoder = _new_encoder()
    encoder.head.bias.data[-1] = 0.7
    longest = encoder.max_lookahead_ms // FRAME_MS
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
        # Half begin as a new stream does. The others inherit a stranger's memory, which teaches it to stay bounded.
        inherits = torch.arange(_STREAMS) % 2
        with fast_products():
            raw, hidden = encoder.raw(phone_windows(ticks, frames, lookahead), hidden.detach() * inherits[:, None])
        missed, stirred = encoder.errors(raw, states[frames], active[frames])
        error = ((missed**2 + 0.05**2).sqrt() * _WEIGHTS).sum(-1) + 3 * stirred.abs()
        # Missing a closure is far worse than making it a frame early.
        error = error + (2.5 * (-missed[..., CLOSURES]).clamp(min=0) * (states[frames][..., CLOSURES] == 1)).sum(-1)
        return (error * (torch.arange(_FRAMES)[:, None] >= _FORGETTING * inherits)).mean()

    schedule = Schedule(steps, rate=5e-3, weight_decay=0.02, seed=seed, muon=True)
    train("phoneme model", encoder, loss, schedule, folder / "checkpoint")
    save_file(encoder.state_dict(), folder / "encoder.safetensors")


def data_files(data: Path, leave_out: Sequence[str] = ()) -> list[Path]:
    read_speech(data)
    grids = [grid for own in measured_files(data, leave_out).values() for grid in own]
    return [data / INDEX, *grids, *(grid.with_suffix(".npz") for grid in grids)]


def make(run: Run, out: Path) -> None:
    sizes, leave_out = run.sizes, sorted(set(run.leave_out))
    data = run.data(lambda folder: data_files(folder, leave_out))
    geometry = run.stage(learn_geometry, run.stage(measure_outlines, sizes["outlines"]), sizes["geometry_steps"])
    formants = run.stage(learn_formants, run.stage(measure_formants, sizes["formant_shapes"]), sizes["formant_steps"])
    teacher = run.stage(fit_teacher, data, leave_out, geometry, formants, sizes["teacher_steps"])
    learned = run.stage(learn_phonemes, data, teacher, sizes["utterances"], sizes["gru_steps"])
    out.mkdir()
    for path in (geometry / GEOMETRY_FILE, formants / FORMANTS_FILE, teacher / TABLE_FILE):
        shutil.copyfile(path, out / path.name)
    encoder = _new_encoder()
    encoder.load_state_dict(load_file(learned / "encoder.safetensors"))
    write_model(out, "phonemes", encoder, load_geometry(out).decoder(), LANDMARKS, run.provenance(leave_out=leave_out))
