"""The files that a fit leaves. docs/fit.md describes them."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vtlive.audio.file import write_wav
from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.checksum import checksum
from vtlive.engine import Frames, load_model
from vtlive.files.frames_file import write_frames
from vtlive.files.output import atomic_output
from vtlive.fit.figure import draw
from vtlive.fit.fit_jobs import MODEL_NAME, file_names, is_fitted
from vtlive.fit.original import TONE_HZ, Original
from vtlive.fit.start import Start
from vtlive.fit.synthesis import Resynthesis
from vtlive.fit.target_approximation import GROUPS, HIGH, LOW, NAMES, ORDER, Targets

FORMAT_VERSION = 1


def frames_of(original: Original, start: Start, targets: Targets) -> Frames:
    """The targets' path as contours, with the recording's voicing, pitch and level."""
    states = start.states.copy()
    states[:, : len(NAMES)] = targets.path(len(original)).clamp(LOW, HIGH).numpy()
    frames = load_model("phonemes").pose(states)
    heard = {"voicing": original.voiced, "pitch_hz": original.pitch_hz * original.voiced, "level_db": original.level_db}
    for name, track in heard.items():
        frames.signals[:, frames.signal_names.index(name)] = track
    frames.phones = [targets.labels[segment].partition(" ")[0] for segment in targets.segment_of(len(original))]
    return frames


def _named(names: Any, values: Any) -> dict[str, float]:
    return {str(name): round(float(value), 4) for name, value in zip(names, values, strict=True)}


def _describe(best: Resynthesis) -> dict[str, Any]:
    targets = best.targets
    edges_s, onsets_s = np.r_[0, targets.ends_s], [np.zeros(len(GROUPS)), *targets.onsets_s]
    return {
        "error": round(best.error, 1),
        "warp": round(targets.warp, 4),
        "tone_db": _named(TONE_HZ, best.tone_db),
        "order": ORDER,
        "groups": GROUPS,
        "time_constants_s": _named(GROUPS, targets.time_constants_s),
        "segments": [
            {
                "label": label,
                **_named(("start_s", "end_s"), edges_s[at : at + 2]),
                "onsets_s": _named(GROUPS, onsets_s[at]),
                "target": _named(NAMES, targets.values[at]),
            }
            for at, label in enumerate(targets.labels)
        ],
    }


def write_result(
    folder: Path,
    source: Path,
    original: Original,
    start: Start,
    best: Resynthesis,
    curve: Sequence[tuple[float, float]],
    about: dict[str, Any],
    overwrite: bool,
) -> None:
    """No file takes its name until all are made. Other files in the folder are left alone."""
    names = file_names(source.stem)
    with ExitStack() as stack:
        partials = [stack.enter_context(atomic_output(folder / name, overwrite, is_fitted)) for name in reversed(names)]
        targets, picture, resynthesis, copy, frames = partials
        made_by = {"kind": "audio", "model": f"{MODEL_NAME} ({about['method']})"}
        write_frames(frames, [frames_of(original, start, best.targets)], made_by)
        write_wav(copy, original.samples, SAMPLE_RATE)
        write_wav(resynthesis, best.samples, SAMPLE_RATE)
        draw(picture, source.name, original, best, curve)
        head = {"format_version": FORMAT_VERSION, "source": source.name, "frames": names[0], **about}
        stored = head | _describe(best) | {"errors": [round(error, 1) for _, error in curve]}
        stored["sha256"] = dict(zip(names[1:4], map(checksum, (copy, resynthesis, picture)), strict=True))
        targets.write_bytes(msgspec.json.format(msgspec.json.encode(stored), indent=1) + b"\n")
