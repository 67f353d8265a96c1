"""The audio model: a GRU that learns every delay at once, from speech that the teacher labels or synthesizes."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, huber_loss

from vtlive.learn.loop import Schedule, train
from vtlive.learn.networks.encoders import AudioEncoder
from vtlive.learn.networks.geometry import CLOSURES, GEOMETRY_FILE, STATE_NAMES, column, load_geometry, state_ranges
from vtlive.learn.precision import fast_products
from vtlive.learn.teacher.prior import rest
from vtlive.learn.vtl import SHAPE
from vtlive.learn.write_model import write_model
from vtlive.recipes.audio_data.augmentation import AugmentedBatch, Augmenter
from vtlive.recipes.audio_data.clips import Clips
from vtlive.recipes.audio_data.formant_vowels import synthesize_vowels
from vtlive.recipes.audio_data.labelled_speech import SOUND_COUNTS, label_speech
from vtlive.recipes.audio_data.noises import noise_bank
from vtlive.recipes.audio_data.vtl_syllables import synthesize_syllables
from vtlive.recipes.closure_thresholds import SHUT, derive_thresholds
from vtlive.recipes.speech_corpus import speech_files
from vtlive.recipes.stages import Run, Size
from vtlive.tract import LANDMARKS

SIZES = {
    "recordings": Size(100_000, 30),
    "vowels": Size(4000, 3),
    "syllables": Size(160, 1),
    "steps": Size(19_500, 3),
    "polishing_steps": Size(1200, 3),
    "waking_steps": Size(360, 1),
    "threshold_batches": Size(12, 1),
}
_CHUNK, _CHUNKS = 80, 3  # a batch is learned from in pieces, with the memory carried between them
_LANES = {"speech": 50, "vowels": 9, "syllables": 2, "noise": 3}
_POLISHING_LANES = {"speech": 36, "vowels": 22, "syllables": 3, "noise": 3}
_HELD_OUT_LANES = {"speech": 48}
_WAITING = 12
_NAMED_DELAYS, _NAMING = [1, 3, 6], 0.3
# Per unit of each value's scale. What shapes the lips and the tongue's surface counts most.
_SEEN = {"LD": 3.0, "TCX": 1.0, "TCY": 2.0, "TTX": 1.0, "TTY": 2.0, "TBX": 0.6, "TBY": 1.0, "LP": 0.4, "JA": 0.25}
_SEEN |= {"TRX": 0.3, "VO": 0.1, "teeth": 0.06, "lips": 0.1, "tip": 0.15, "body": 0.1, "lateral": 0.05}
_WEIGHTS = torch.tensor([_SEEN.get(name, 0.03) for name in STATE_NAMES])
_DELAY_WEIGHTS = torch.tensor([1.0, 3.0, 1.0, 0.7, 0.6, 0.6, 0.6, 0.6, 1.5])


def new_encoder() -> AudioEncoder:
    encoder = AudioEncoder(torch.tensor(rest()), *state_ranges(), closures=CLOSURES)
    encoder.restless[column("confidence")] = 1
    return encoder


def _delayed(labels: Tensor, first: int) -> Tensor:
    """What each delay should say during a chunk of labels (T, lanes, ...), (chunk, lanes, delays, ...)."""
    frames = (torch.arange(first, first + _CHUNK)[:, None] - torch.arange(AudioEncoder.delays)).clamp(min=0)
    return labels[frames].transpose(1, 2)


def _error(encoder: AudioEncoder, raw: Tensor, batch: AugmentedBatch, first: int, jitter: float) -> Tensor:
    gates = batch.states[..., CLOSURES]
    closed = torch.where(gates.amax(-1) > SHUT, gates.argmax(-1) + 1, 0)
    narrowed = batch.states.index_copy(-1, torch.tensor(CLOSURES), gates.clamp(max=0.5))
    states, active, trust, closed = (_delayed(each, first) for each in (narrowed, batch.active, batch.trust, closed))
    raw, choice = raw.float().split([len(STATE_NAMES) + 1, encoder.choices], -1)
    missed, stirred = encoder.errors(raw, states, active)
    shape = huber_loss(missed, torch.zeros(()).expand_as(missed), reduction="none") @ _WEIGHTS
    which = cross_entropy(choice.flatten(0, 2), closed.flatten(), reduction="none").view_as(closed)
    error = ((trust * (2 * shape + 0.6 * which) + 0.15 * stirred.abs()) * _DELAY_WEIGHTS).mean()
    # Jitter is an error that changes from frame to frame. A word's first frame is excused: its label leaps.
    settled = trust[1:] * (active[1:] > 0.9) * (active[:-1] > 0.9)
    jittered = missed[..., :SHAPE].diff(dim=0) ** 2 @ _WEIGHTS[:SHAPE]
    return error + jitter * (jittered * settled * _DELAY_WEIGHTS).mean()


def _misnamed(names: Tensor, batch: AugmentedBatch, first: int) -> Tensor:
    """Naming the consonants is no part of the model, but it teaches the GRU what to listen for much sooner."""
    sounds, trust = (_delayed(labels, first)[:, :, _NAMED_DELAYS] for labels in (batch.sounds, batch.trust))
    parts = names.float().view(trust.numel(), -1).split(SOUND_COUNTS, 1)
    errors = [cross_entropy(part, sounds[..., n].flatten(), reduction="none") for n, part in enumerate(parts)]
    return ((errors[0] + errors[1]) * trust.flatten()).mean()


def _phase(
    title: str,
    networks: nn.ModuleList,
    augmenter: Augmenter,
    jitter: float,
    schedule: Schedule,
    work: Path,
    wake: bool = False,
) -> None:
    """With `wake`, some lanes begin with the memory that minutes of waiting leave, which drifts far from speech's."""
    encoder, namer = cast(AudioEncoder, networks[0]), networks[1]
    lanes = sum(augmenter.lanes.values())
    hidden = torch.zeros(encoder.hidden_shape[0], lanes, encoder.hidden_shape[1])
    waiting = torch.zeros_like(hidden[:, :_WAITING])
    batch: AugmentedBatch | None = None

    def loss(step: int) -> Tensor:
        nonlocal hidden, waiting, batch
        first = step % _CHUNKS * _CHUNK
        if batch is None or first == 0:
            batch = augmenter.batch(_CHUNK * _CHUNKS, np.random.default_rng([step // _CHUNKS, schedule.seed]))
            # Some lanes go on with the memory that they have, so that it stays sound however long a stream runs.
            hidden = hidden * (torch.rand(lanes, 1) < 0.45)
            if wake:
                idle = augmenter.idle(400, _WAITING, np.random.default_rng([step, schedule.seed]))
                with torch.no_grad(), fast_products():
                    waiting = waiting * (torch.rand(_WAITING, 1) > 0.06)
                    waiting = encoder.remember(idle, waiting)[1]
                woken = waiting[:, torch.randint(_WAITING, (lanes,))]
                hidden = torch.where(torch.rand(lanes, 1) < 0.4, woken, hidden)
        with fast_products():
            memory, hidden = encoder.remember(batch.mfcc[first : first + _CHUNK], hidden.detach())
            raw, names = encoder.answer(memory), namer(memory)
        return _error(encoder, raw, batch, first, jitter) + _NAMING * _misnamed(names, batch, first)

    train(title, networks, loss, schedule, work / f"{title}.checkpoint")


def learn_audio(folder: Path, seed: int, sources: dict[str, Path], steps: int, polishing: int, waking: int) -> None:
    """A long phase on running speech, then a short one with isolated words, more vowels and a cost on jitter.

    A last, gentle one teaches it to hear the first word after a long silence.
    """
    augmenter = partial(Augmenter, {kind: Clips.load(path) for kind, path in sources.items()}, noise_bank(seed))
    torch.manual_seed(seed)
    encoder = new_encoder()
    encoder.get_parameter("head.2.bias").data.view(encoder.delays, -1)[:, len(STATE_NAMES)] = 0.8
    networks = nn.ModuleList([encoder, nn.Linear(encoder.gru.hidden_size, len(_NAMED_DELAYS) * sum(SOUND_COUNTS))])
    schedule = Schedule(steps, rate=5e-3, weight_decay=0.05, seed=3 * seed, muon=True)
    _phase("audio", networks, augmenter(_LANES, 0.0), 0.0, schedule, folder)
    unpolished = [weights.detach().clone() for weights in encoder.parameters()]
    schedule = replace(schedule, steps=polishing, rate=1.5e-3, seed=3 * seed + 1)
    _phase("polishing", networks, augmenter(_POLISHING_LANES, 0.55), 3.0, schedule, folder)
    for weights, before in zip(encoder.parameters(), unpolished, strict=True):
        weights.data.lerp_(before, 0.5)  # their mean does better than either
    schedule = replace(schedule, steps=waking, rate=6e-4, seed=3 * seed + 2)
    _phase("waking", networks, augmenter(_POLISHING_LANES, 0.4), 1.5, schedule, folder, wake=True)
    save_file(encoder.state_dict(), folder / "encoder.safetensors")


def make(run: Run, out: Path) -> None:
    sizes, data, teacher = run.sizes, run.data(speech_files), run.teacher()
    held_out = run.stage(label_speech, data, teacher, sizes["recordings"], held_out=True)
    sources = {
        "speech": run.stage(label_speech, data, teacher, sizes["recordings"], held_out=False),
        "vowels": run.stage(synthesize_vowels, teacher, sizes["vowels"]),
        "syllables": run.stage(synthesize_syllables, teacher, sizes["syllables"]),
    }
    learned = run.stage(learn_audio, sources, sizes["steps"], sizes["polishing_steps"], sizes["waking_steps"])
    encoder = new_encoder()
    encoder.load_state_dict(load_file(learned / "encoder.safetensors"))
    unheard = Augmenter({"speech": Clips.load(held_out)}, noise_bank(run.seed), _HELD_OUT_LANES, listed=0.5)
    encoder.closure_thresholds = derive_thresholds(encoder, unheard, sizes["threshold_batches"], run.seed)
    out.mkdir()
    shutil.copyfile(teacher / GEOMETRY_FILE, out / GEOMETRY_FILE)
    write_model(out, "audio", encoder, load_geometry(out).decoder(), LANDMARKS, run.provenance())
