"""One recording, from its file to its folder of results."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from vtlive.audio.file import open_audio
from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.audio.resample import resample
from vtlive.batch.progress import Progress
from vtlive.errors import VtliveError
from vtlive.files.annotations.annotation import Annotation
from vtlive.files.naming import naming
from vtlive.fit import descent, random_search
from vtlive.fit.fit_jobs import FitJob, FitSettings
from vtlive.fit.original import Original, listen
from vtlive.fit.result import write_result
from vtlive.fit.start import Start, find_start
from vtlive.fit.synthesis import Resynthesis

LONGEST_S = 60
PAPER_S = 45.0  # of CPU time, unless told otherwise: its search takes far longer to converge


def _read(path: Path) -> np.ndarray:
    sound, blocks, count = open_audio(path), [], 0
    for block in sound.blocks():
        blocks.append(block)
        if (count := count + len(block)) > LONGEST_S * sound.sample_rate:
            raise VtliveError(f"it lasts more than {LONGEST_S} s; cut it into words or sentences")
    return resample(np.concatenate(blocks), sound.sample_rate, SAMPLE_RATE)


def attempts(original: Original, start: Start, settings: FitSettings) -> Iterator[Resynthesis]:
    if settings.method == "paper":
        return random_search.search(original, start.labels, start.ends_s, settings.seed, settings.embodiment)
    return descent.search(original, start, settings.embodiment, settings.closeness)


def fit_file(job: FitJob, progress: Progress | None = None) -> str:
    """Return a line about the result. An interrupted search still writes its best."""
    torch.set_num_threads(1)  # the arrays are too small to share out
    settings = job.settings
    with naming(job.segments or job.source):
        phones = list(Annotation(job.segments, settings.reading)) if job.segments else None
    with naming(job.source):
        original = listen(_read(job.source), phones)
        start = find_start(original, phones)
    job.folder.mkdir(parents=True, exist_ok=True)
    usual_s, most = (PAPER_S, np.inf) if settings.method == "paper" else (np.inf, len(descent.ROUNDS))
    limit_s = settings.seconds or usual_s
    began_s, best, finished = time.thread_time(), None, False
    curve: list[tuple[float, float]] = []
    try:
        for tried in attempts(original, start, settings):
            curve.append((spent_s := time.thread_time() - began_s, tried.error))
            best = tried if best is None or tried.error < best.error else best
            if progress:
                share = min(1, max(spent_s / limit_s, len(curve) / most))
                progress(100 * share, 100, f"error {original.in_db(best.error):.1f} dB")
            if spent_s >= limit_s:
                break
        finished = True
    finally:
        if best is not None:
            about = {"method": settings.method, "seed": settings.seed, "embodiment": settings.embodiment}
            about |= {"closeness": settings.closeness, "interrupted": not finished}
            write_result(job.folder, job.source, original, start, best, curve, about, settings.overwrite)
    assert best is not None
    error_db = original.in_db(best.error)
    return f"{job.folder}: {len(start.labels)} targets, error {error_db:.1f} dB, warp {best.targets.warp:.2f}"
