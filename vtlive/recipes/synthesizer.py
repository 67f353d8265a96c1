"""The surrogate that `fit` descends through, learned from VocalTractLab's own babble."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from rich.progress import track
from safetensors import SafetensorError
from safetensors.torch import load_file, save, save_file
from torch import Tensor

from vtlive.engine import Frames, Model, replay_phones
from vtlive.fit.original import log_bands
from vtlive.fit.surrogate import Harmonics, Surrogate
from vtlive.fit.target_approximation import HIGH, LOW, NAMES, SCALE
from vtlive.learn.loop import Schedule, train
from vtlive.learn.teacher.babble import utterance
from vtlive.learn.teacher.formant_network import load_formants
from vtlive.learn.vtl import SHAPE
from vtlive.learn.vtl_sound import synthesize
from vtlive.recipes.audio_data.formant_vowels import wander
from vtlive.recipes.stages import Run, Size

SIZES = {"clips": Size(100, 2), "steps": Size(12_000, 3)}
_HELD_OUT = 15  # one clip in so many


def _plain(model: Model, random: np.random.Generator, vowels_only: bool) -> Frames:
    phones = [timed for timed in utterance(random, 24 if vowels_only else 8) if timed.phone.symbol]
    if vowels_only:
        phones = [replace(timed, duration_ms=95) for timed in phones if timed.phone.segments[0].manner == "vowel"]
    return Frames.join(list(replay_phones(model, phones)))


def synthesize_babble(folder: Path, seed: int, phonemes: Path, clips: int) -> None:
    """Frames of made-up speech, off target as a search would be, with the bands that VocalTractLab gives them."""
    model, random, rows = Model(phonemes), np.random.default_rng(seed), []
    vowels = np.concatenate([np.asarray(_plain(model, random, True).states)[:, :SHAPE] for _ in range(40)])
    habits = np.cov(vowels.T)
    for clip in track(range(clips), "Synthesizing"):
        frames = _plain(model, random, vowels_only=clip % 2 == 0)
        path, count = np.asarray(frames.states)[:, : len(NAMES)].copy(), len(frames)
        noise = np.stack([wander(count, 3.5, random) for _ in range(SHAPE)], 1) * SCALE[:SHAPE].numpy()
        noise[:, NAMES.index("LD")] *= 0.4  # its range is far wider than lips go
        path[:, :SHAPE] += noise * random.uniform(0.15, 0.55)
        path = path.clip(LOW.numpy(), HIGH.numpy())
        pitch_hz = np.exp(random.uniform(np.log(90), np.log(230)) + 0.1 * wander(count, 12, random))
        voiced = (frames.track("voicing") > 0.5) & (wander(count, 8, random) < 1.5)
        bands = log_bands(synthesize(path, pitch_hz, voiced, np.ones(count, bool)))
        settled = np.convolve(voiced, np.ones(3), "same") % 3 == 0
        kept = settled & (bands.max(1) > bands.max() - 13)
        rows.append([values[kept] for values in (path, pitch_hz, voiced, bands, np.full(count, clip))])
    names = ("states", "pitch_hz", "voiced", "bands", "clip")
    columns = dict(zip(names, map(np.concatenate, zip(*rows, strict=True)), strict=True))
    np.savez(folder / "babble.npz", allow_pickle=False, habits=habits, **columns)


def learn_surrogate(folder: Path, seed: int, phonemes: Path, babble: Path, steps: int) -> None:
    with np.load(babble / "babble.npz") as stored:
        data = dict(stored)
    torch.manual_seed(seed)
    surrogate = Surrogate()
    surrogate.formants = load_formants(phonemes)
    surrogate.habits.copy_(torch.tensor(data["habits"]))
    harmonics = Harmonics.of(data["pitch_hz"], data["voiced"])
    states, bands = torch.tensor(data["states"]), torch.tensor(data["bands"])
    held_out = torch.tensor(data["clip"] % _HELD_OUT == 0)
    learned, scored = (~held_out).nonzero()[:, 0], (held_out & (harmonics.voiced > 0)).nonzero()[:, 0]

    def error_db(frames: Tensor) -> Tensor:
        voice = Harmonics(*(part[frames] for part in harmonics))
        missed = surrogate(states[frames], voice, torch.ones(())) - bands[frames]
        return (missed - missed.mean(1, keepdim=True)).abs().mean() * (10 / np.log(10))

    schedule = Schedule(steps, rate=6e-3, weight_decay=0.1, check_every=1000, seed=seed)
    batch_error = lambda _: error_db(learned[torch.randint(len(learned), (96,))])  # noqa: E731
    train("surrogate", surrogate, batch_error, schedule, folder / "checkpoint", lambda: error_db(scored).item())
    save_file(surrogate.state_dict(), folder / "surrogate.safetensors")


def make(run: Run, out: Path) -> None:
    babble = run.stage(synthesize_babble, phonemes := run.teacher(), run.sizes["clips"])
    weights = load_file(run.stage(learn_surrogate, phonemes, babble, run.sizes["steps"]) / "surrogate.safetensors")
    record = msgspec.json.encode(run.provenance()).decode()
    out.write_bytes(save(weights, {"format_version": "1", "provenance": record}))


def made(path: Path) -> bool:
    try:
        return {"habits", "formants.layers.0.weight"} <= set(load_file(path))
    except (OSError, SafetensorError):
        return False
