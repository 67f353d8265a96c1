"""Rebuild the surrogate from the synthesizer's own babble: python -m vtlive.recipes.synthesizer WORK_FOLDER"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file, save
from torch import Tensor

from vtlive.engine import Frames, load_model, replay_phones
from vtlive.files.output import atomic_output
from vtlive.fit.original import log_bands
from vtlive.fit.surrogate import SURROGATE, Harmonics, Surrogate
from vtlive.fit.targets import HIGH, LOW, NAMES, SCALE
from vtlive.learn.loop import Schedule, train
from vtlive.learn.teacher.babble import utterance
from vtlive.learn.vtl import SHAPE
from vtlive.learn.vtl_sound import synthesize
from vtlive.recipes.audio_data.formant_vowels import wander

_HELD_OUT = 15  # one clip in so many


def _plain(random: np.random.Generator, vowels_only: bool) -> Frames:
    phones = [timed for timed in utterance(random, 24 if vowels_only else 8) if timed.phone.symbol]
    if vowels_only:
        phones = [replace(timed, duration_ms=95) for timed in phones if timed.phone.segments[0].manner == "vowel"]
    return Frames.join(list(replay_phones(load_model("phonemes"), phones)))


def babble(clips: int) -> dict[str, np.ndarray]:
    """Frames of made-up speech, off target as a search would be, with the bands that VocalTractLab gives them."""
    random, rows = np.random.default_rng(0), []
    vowels = np.concatenate([np.asarray(_plain(random, True).states)[:, :SHAPE] for _ in range(40)])
    habits = np.cov(vowels.T)
    for clip in track(range(clips), "Synthesizing"):
        frames = _plain(random, vowels_only=clip % 2 == 0)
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
    return dict(zip(names, map(np.concatenate, zip(*rows, strict=True)), strict=True)) | {"habits": habits}


def learn_surrogate(data: dict[str, np.ndarray], checkpoint: Path, steps: int) -> Surrogate:
    torch.manual_seed(0)
    surrogate = Surrogate()
    surrogate.formants.load_state_dict(load_file(load_model("phonemes").folder / "formants.safetensors"))
    surrogate.formants.requires_grad_(False)
    surrogate.habits.copy_(torch.tensor(data["habits"]))
    voice, states, bands = (
        Harmonics.of(data["pitch_hz"], data["voiced"]),
        *map(torch.tensor, (data["states"], data["bands"])),
    )
    held_out = torch.tensor(data["clip"] % _HELD_OUT == 0)
    learned, scored = (~held_out).nonzero()[:, 0], (held_out & (voice.voiced > 0)).nonzero()[:, 0]

    def error_db(frames: Tensor) -> Tensor:
        missed = surrogate(states[frames], Harmonics(*(part[frames] for part in voice)), torch.ones(())) - bands[frames]
        return (missed - missed.mean(1, keepdim=True)).abs().mean() * (10 / np.log(10))

    schedule = Schedule(steps, rate=6e-3, weight_decay=0.1, check_every=1000)
    batch_error = lambda _: error_db(learned[torch.randint(len(learned), (96,))])  # noqa: E731
    train("surrogate", surrogate, batch_error, schedule, checkpoint, lambda: error_db(scored).item())
    return surrogate


def rebuild(work: Path, out: Path = SURROGATE, clips: int = 100, steps: int = 12_000) -> None:
    """The babble and a checkpoint are kept in `work`, so that a stopped run goes on."""
    if not (stored := work / "babble.npz").exists():
        with atomic_output(stored) as partial:
            np.savez(partial, allow_pickle=False, **babble(clips))
    with np.load(stored) as data:
        surrogate = learn_surrogate(dict(data), work / "surrogate.ckpt", steps)
    with atomic_output(out, overwrite=True) as partial:
        partial.write_bytes(save(surrogate.state_dict(), {"format_version": "1"}))


if __name__ == "__main__":
    rebuild(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
