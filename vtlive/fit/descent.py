"""The default method: descend through the surrogate from the models' guess, then confirm and polish on the real thing.

Many articulations make one sound. This finds the likeliest: the one that strays least from the guess, where straying
is cheap in the ways that speakers' vowels differ and dear in all others.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from vtlive import FRAME_S
from vtlive.audio.mfcc import BAND_HZ
from vtlive.fit.original import CEPSTRA, TONE_FIT, Original, tone_curves
from vtlive.fit.start import Start
from vtlive.fit.surrogate import Harmonics, load_surrogate
from vtlive.fit.synthesis import Resynthesis, attempt
from vtlive.fit.target_approximation import GROUPS, HIGH, LOW, NAMES, SCALE, TIME_CONSTANTS_S, Targets, time_constants_s
from vtlive.learn.vtl import SHAPE
from vtlive.learn.vtl_sound import constrictions

ROUNDS = ((100, 0.25), (40, 0.08), (30, 0.05))  # steps and their size; each round ends on the real synthesizer
LARYNX_CM = (-5.6, -4.4)  # of HY; a short tract is the warp's business, not a raised larynx's
_WARPS = (0.85, 1.55)
_WARP_BY_PITCH = ((110, 210, 260), (1.0, 1.15, 1.25))
_WARP_DOUBT = 0.06
_LONGEST_SHIFT_S = 0.06
_HABIT, _FREEDOM = 0.15, 0.15  # a guess is wrong by this share of the vowels' covariance, and of each one's scale
_STIFF = {"HX": 0.5, "HY": 0.5, "JX": 0.5, "LD": 0.7}
_OWN_WAY = 0.2  # the variance, in the same units, of an offset that a speaker keeps throughout
_STEADINESS = 8.0  # a guess's error changes slowly, so quick changes in it cost this much more
# A frame's cost is the logarithm of its squared error, so what the synthesizer cannot match is soon given up.
_SOUND, _GOOD_ENOUGH = 40.0, 5.0
_CEPSTRA_SHARE = 0.7  # of the MFCCs in that error, beside the bands that hold F1 to F3
_ROUGH = 0.1  # noise, closures and faint sound are rough in the synthesizer, and count for this much
_CEPSTRA, _TONE = torch.tensor(CEPSTRA), torch.tensor(TONE_FIT @ tone_curves(BAND_HZ).T).float()


def _doubt(embodiment: bool) -> Tensor:
    """The covariance (SHAPE, SHAPE) of the guess's error. Without embodiment, each parameter errs by itself."""
    habits = load_surrogate().habits.clone()
    habits[NAMES.index("VO")] = habits[:, NAMES.index("VO")] = 0
    own = SCALE[:SHAPE] * _FREEDOM * torch.tensor([_STIFF.get(name, 1.0) for name in NAMES[:SHAPE]])
    doubt = _HABIT * habits + torch.diag(own**2)
    return doubt if embodiment else torch.diag(doubt.diag())


def _first_targets(start: Start) -> Targets:
    """Each segment's middle, with the gates at the most that they hold for half of it."""
    edges = np.r_[0, start.ends_s] / FRAME_S
    first = np.minimum(np.ceil(edges[:-1] - 1e-6), len(start.states) - 1).astype(int)
    spans = [start.states[a : max(a + 1, int(np.ceil(b))), : len(NAMES)] for a, b in zip(first, edges[1:], strict=True)]
    values = [np.r_[span[:, :SHAPE].mean(0), np.quantile(span[:, SHAPE:], 0.6, 0, method="higher")] for span in spans]
    shifts_s = torch.zeros(len(start.labels) - 1, len(GROUPS))
    return Targets(
        start.labels, start.ends_s, torch.tensor(np.array(values)).float(), time_constants_s(0.011), shifts_s
    )


class _Fit(nn.Module):
    """The free numbers, each in units of its own doubt, and what they cost."""

    def __init__(self, original: Original, start: Start, embodiment: bool, closeness: float) -> None:
        super().__init__()
        self.closeness = closeness
        self.first, self.guess = _first_targets(start), torch.tensor(start.states[:, :SHAPE])
        self.ways = torch.linalg.cholesky(_doubt(embodiment))
        self.whiten = torch.linalg.inv(self.ways).T
        self.low, self.high = LOW[:SHAPE].clone(), HIGH[:SHAPE].clone()
        self.low[NAMES.index("HY")], self.high[NAMES.index("HY")] = LARYNX_CM
        halves = torch.tensor(np.diff(start.ends_s, prepend=0)[:, None] / 2).float().clamp(max=_LONGEST_SHIFT_S)
        self.earliest, self.latest = halves[:-1], halves[1:]
        pitch_hz = np.median(original.pitch_hz)
        self.usual_warp = float(np.interp(pitch_hz, *_WARP_BY_PITCH))
        self.moves = nn.Parameter(torch.zeros(len(start.labels), SHAPE))
        self.shifts = nn.Parameter(torch.zeros_like(self.first.shifts_s))
        self.pace = nn.Parameter(torch.zeros(len(GROUPS) - 1))
        self.size = nn.Parameter(torch.zeros(()))

        speech = original.speech
        self.speech, self.bands = torch.tensor(np.flatnonzero(speech)), torch.tensor(original.bands[speech])
        self.harmonics = Harmonics.of(original.pitch_hz[speech], original.voiced[speech])
        quiet = original.bands[~speech] if (~speech).sum() > 5 else original.bands[speech] - 8
        self.noise = torch.tensor(np.median(quiet, 0))
        shut = constrictions(self.first.path(len(original)).numpy()).max(1) > 0.7
        loud = np.interp(original.level_db - original.level_db.max(), (-25, -10), (0, 1))
        self.weights = torch.tensor((_ROUGH + (1 - _ROUGH) * loud * (original.voiced & ~shut))[speech]).float()
        self.formant_bands = torch.tensor(np.interp(BAND_HZ / self.usual_warp, (3300, 4200), (1, 0))).float()
        self.correction = torch.zeros_like(self.bands)  # what the real synthesizer added to the surrogate, last time

    def warp(self) -> Tensor:
        return (self.usual_warp * (_WARP_DOUBT * 0.5 * self.size).exp()).clamp(*_WARPS)

    def targets(self) -> Targets:
        shapes = self.first.values[:, :SHAPE] + self.moves @ self.ways.T
        shapes = shapes.clamp(self.low, self.high)
        shifts = torch.tanh(0.5 * self.shifts)
        tau_s = self.first.time_constants_s
        return replace(
            self.first,
            values=torch.cat([shapes, self.first.values[:, SHAPE:]], 1),
            shifts_s=shifts * torch.where(shifts < 0, self.earliest, self.latest),
            time_constants_s=torch.cat([(tau_s[:-1] * (0.2 * self.pace).exp()).clamp(*TIME_CONSTANTS_S), tau_s[-1:]]),
        )

    def predict(self, path: Tensor) -> Tensor:
        return load_surrogate()(path[self.speech], self.harmonics, self.warp())

    def cost(self) -> Tensor:
        path = self.targets().path(len(self.guess))
        bands = self.predict(path) + self.correction
        bands = bands + (self.bands - bands).mean(0) @ _TONE
        bands = bands + (self.bands.logsumexp(1, True) - bands.logsumexp(1, True))
        missed = torch.logaddexp(bands, self.noise) - torch.logaddexp(self.bands, self.noise)
        detail = missed - (missed @ self.formant_bands / self.formant_bands.sum())[:, None]
        sound = _CEPSTRA_SHARE * (missed @ _CEPSTRA).square().sum(1)
        sound = (sound + detail.square() @ self.formant_bands / self.closeness) / self.closeness
        away = (path[:, :SHAPE] - self.guess) @ self.whiten
        own = away.sum(0) / (len(away) + 1 / _OWN_WAY)
        strayed = (away - own).square().sum() + own.square().sum() / _OWN_WAY
        strayed = strayed + _STEADINESS * away.diff(dim=0).square().sum() + 0.1 * self.moves.square().sum()
        unusual = 0.3 * self.shifts.square().sum() + self.pace.square().sum() + self.size.square()
        return self.closeness * _SOUND * torch.log1p(sound / _GOOD_ENOUGH) @ self.weights + strayed + unusual

    def choose_size(self) -> None:
        """Formants that start far from their own are drawn to their neighbours, so the size is first searched whole."""
        sizes, costs = torch.linspace(-5, 5, 9), []
        for size in sizes:
            self.size.data = size
            costs.append(self.cost().item())
        self.size.data = sizes[int(np.argmin(costs))].clone()


def search(original: Original, start: Start, embodiment: bool = True, closeness: float = 1.0) -> Iterator[Resynthesis]:
    """One attempt for each round; nothing is random. A greater `closeness` gives up likelihood for a lower error."""
    fit = _Fit(original, start, embodiment, closeness)
    with torch.no_grad():
        fit.choose_size()
    for steps, rate in ROUNDS:
        _descend(fit, steps, rate)
        with torch.no_grad():
            targets = replace(fit.targets(), warp=fit.warp().item())
            result = attempt(original, targets)
            missed = torch.tensor(result.raw_bands[original.speech]) - fit.predict(targets.path(len(original)))
            fit.correction = missed - missed.mean(1, keepdim=True)
        yield result


def _descend(fit: _Fit, steps: int, rate: float) -> None:
    optimiser = torch.optim.Adam(fit.parameters(), rate, betas=(0.8, 0.95), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(1, (step + 1) / 4, 2 * (1 - step / steps))
        optimiser.zero_grad()
        fit.cost().backward()
        optimiser.step()
