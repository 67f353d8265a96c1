"""How sure the audio network must be to begin and to complete a closure, found on speakers that it has not heard."""

import numpy as np
import torch
from scipy.ndimage import binary_dilation
from torch import Tensor

from vtlive.learn.networks.encoders import AudioEncoder
from vtlive.learn.networks.geometry import CLOSURES
from vtlive.recipes.audio_data.augmentation import Augmenter

SHUT = 0.8  # a label's gate above this is a closure
_FRAMES = 400
_DELAYS = (1, 3, AudioEncoder.delays - 1)  # the lookaheads in use: the daemon's default, 54 ms and the longest
_BLUR = 2  # frames by which the phone timings may be out; beside a closure, neither answer is wrong
_UNDISTURBED = 0.95


def thresholds_of(chances: np.ndarray, shut: np.ndarray, phones: np.ndarray) -> tuple[float, float]:
    """Of one place, from its probability in each frame (N,), whether it is shut there, and the number of the phone.

    A closure is complete where as many are shown as were made, counting one for each true closure and one for each
    other phone. It begins where 19 open frames in 20 are left undisturbed, and by half of that probability at most.
    """
    clear = ~binary_dilation(shut, iterations=_BLUR)
    events = np.where(shut, -1, np.where(clear, phones, -2))
    starts = np.flatnonzero(np.diff(events, prepend=-3))
    peaks, made = np.maximum.reduceat(chances, starts)[events[starts] != -2], (events[starts] == -1).sum()
    complete = float(np.sort(peaks)[-max(made, 1)])
    return min(float(np.quantile(chances[clear], _UNDISTURBED)), complete / 2), complete


@torch.no_grad()
def derive_thresholds(encoder: AudioEncoder, held_out: Augmenter, batches: int, seed: int) -> Tensor:
    """(2, closures), as `AudioEncoder.closure_thresholds`."""
    torch.manual_seed(seed)
    random, runs, kept = np.random.default_rng(seed), [], _FRAMES - max(_DELAYS)
    for _ in range(batches):
        batch = held_out.batch(_FRAMES, random)
        chances = encoder.eval().raw(batch.mfcc)[0][..., -encoder.choices :].softmax(-1)[..., 1:]
        labels = batch.states[:kept, :, CLOSURES] > SHUT, batch.sounds[:kept]
        runs += [(chances[delay : delay + kept, :, delay], *labels) for delay in _DELAYS]
    found, shut, sounds = (torch.cat(part, 1).transpose(0, 1).flatten(0, 1).numpy() for part in zip(*runs, strict=True))
    phones = np.diff(sounds, axis=0, prepend=0).any(1).cumsum()
    return torch.tensor([thresholds_of(*place, phones) for place in zip(found.T, shut.T, strict=True)]).T.contiguous()
