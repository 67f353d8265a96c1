"""The picture of a fit: both spectrograms, the formant tracks and the error curve."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.signal import spectrogram

from vtlive import FRAME_S
from vtlive.audio.formants import formant_tracks_hz
from vtlive.audio.mfcc import SAMPLE_RATE, power_spectra
from vtlive.fit.original import Original
from vtlive.fit.synthesis import Resynthesis

_CEILING_HZ = 4800  # of a man's first five formants
_RANGE_DB = 55
_INCHES, _INCHES_A_SECOND = (10, 40), 3  # the figure's width
_COLOURS = ("#0072b2", "#d55e00")  # of the original and of the resynthesis


def _spectrum_db(samples: np.ndarray) -> np.ndarray:
    """A broad-band spectrogram (frequencies, times), with the usual lift of 6 dB an octave."""
    lifted = np.diff(samples, prepend=0)
    return 10 * np.log10(spectrogram(lifted, window="hann", nperseg=128, noverlap=96, nfft=512)[2] + 1e-20)


def _mark_segments(axes: Axes, ends_s: np.ndarray, labels: Sequence[str]) -> None:
    top = axes.secondary_xaxis("top")
    top.set_xticks(ends_s[:-1], minor=True)
    if ends_s[-1] * _INCHES_A_SECOND <= _INCHES[1]:  # or the labels would run into one another
        firsts = [label.removesuffix(" 1") if label.endswith(" 1") or " " not in label else "" for label in labels]
        top.set_xticks(ends_s - np.diff(ends_s, prepend=0) / 2, firsts)
    else:
        top.set_xticks([])
    top.set_xlabel("Segments: one target between each pair of ticks", fontsize="small")
    top.tick_params(length=0)
    top.tick_params(which="minor", length=7)


def draw(path: Path, title: str, original: Original, best: Resynthesis, curve: Sequence[tuple[float, float]]) -> None:
    """`curve` is the CPU time and error of every attempt."""
    figure = Figure((np.clip(_INCHES_A_SECOND * original.duration_s, *_INCHES), 8.5), layout="constrained")
    figure.suptitle(f"{title}: one articulation that makes this sound", parse_math=False)
    rows = figure.subplots(4, height_ratios=(3, 3, 3, 2))
    sounds, loudest_db = (original.samples, best.samples), _spectrum_db(original.samples).max()
    for axes, name, samples, colour in zip(rows, ("Original", "Resynthesis"), sounds, _COLOURS, strict=False):
        axes.imshow(
            _spectrum_db(samples),
            "Greys",
            aspect="auto",
            origin="lower",
            extent=(0.003, original.duration_s - 0.003, 0, SAMPLE_RATE / 2000),
            vmin=loudest_db - _RANGE_DB,
            vmax=loudest_db,
        )
        axes.set(ylabel=f"{name} (kHz)", xlim=(0, original.duration_s))
        hertz = formant_tracks_hz(power_spectra(samples), _CEILING_HZ * best.targets.warp)
        time_s = np.flatnonzero(original.voiced) * FRAME_S
        rows[2].plot(time_s, hertz[original.voiced] / 1000, ".", color=colour)[0].set_label(name)
    _mark_segments(rows[0], best.targets.ends_s, best.targets.labels)
    rows[2].set(
        xlabel="Time (s)", ylabel="F1 to F3 (kHz)", xlim=(0, original.duration_s), ylim=(0, 4.8 * best.targets.warp)
    )
    rows[2].legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False)
    cpu_s, errors = np.array(curve).T
    rows[3].plot(cpu_s, errors, ".", color="0.6", label="Each synthesis")
    rows[3].step(cpu_s, np.minimum.accumulate(errors), color="k", where="post", label="Best so far")
    rows[3].set(xlabel="CPU time (s)", ylabel="MFCC error", xlim=(0, None), ylim=(0, 1.5 * errors.max()))
    rows[3].legend(loc="upper right", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
