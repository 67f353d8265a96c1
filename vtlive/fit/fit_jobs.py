"""`vtlive fit`: one job for each sound. Bad requests are refused before torch or the synthesizer is loaded."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vtlive.audio.file import AUDIO_SUFFIXES
from vtlive.batch.inputs import find_inputs, input_guard, output_names
from vtlive.batch.progress import Progress
from vtlive.batch.runner import BatchPlan
from vtlive.checksum import checksum
from vtlive.errors import VtliveError
from vtlive.extras import import_extra
from vtlive.files.annotations.annotation import READERS, ReadOptions
from vtlive.files.export import read_about
from vtlive.files.output import refuse_existing

MODEL_NAME = "vtlive fit"


@dataclass(frozen=True)
class FitSettings:
    method: str = "descent"
    seed: int = 0
    embodiment: bool = True
    closeness: float = 1.0
    seconds: float | None = None  # of CPU time, after which no further attempt is begun
    overwrite: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class FitJob:
    source: Path
    folder: Path
    segments: Path | None = None
    settings: FitSettings = field(default_factory=FitSettings)


def file_names(stem: str) -> tuple[str, ...]:
    """In the order in which they take their names. The targets come last, so a folder that has them is whole."""
    return f"{stem}.npz", "original.wav", "resynthesis.wav", "fit.png", "targets.json"


def is_fitted(path: Path) -> bool:
    """Whether a fit wrote this file. The targets vouch for the sounds and the picture beside them."""
    if path.suffix == ".npz":
        about = read_about(path)
        return str(about.get("model")).startswith(MODEL_NAME) and "recipe" not in about  # or replay converted it
    try:
        stored = json.loads(path.with_name("targets.json").read_bytes())
        ours = {"format_version", "frames", "method", "time_constants_s", "segments"} <= stored.keys()
        expected = stored.get("sha256", {}).get(path.name)  # which release 0.1.0 did not store
        return ours and path.is_file() and expected in (None, checksum(path))
    except (OSError, ValueError, AttributeError):
        return False


def _annotation_of(name: Path, source: Path, folder: Path) -> Path:
    for base in (folder / name, folder / name.parent / source.stem, folder / source.stem):
        beside = base.parent.iterdir() if base.parent.is_dir() else ()
        found = sorted(path for path in beside if path.stem == base.name and path.suffix.lower() in READERS)
        if grids := [path for path in found if path.suffix.lower() == ".textgrid"] or found:
            if len(grids) > 1:
                raise VtliveError(f"{source}: {' and '.join(path.name for path in grids)} could both be its segments")
            return grids[0].absolute()
    raise VtliveError(f"{source}: {folder} has no annotation named {source.stem}")


def _fit(job: FitJob, progress: Progress | None = None) -> str:
    from vtlive.fit.fit_file import fit_file

    return fit_file(job, progress)


def plan_fits(
    arguments: Sequence[Path], out: Path, segments: Path | None, settings: FitSettings, phone_map: Path | None = None
) -> BatchPlan[FitJob, str]:
    """One file's results go in `out` itself. Of several files, a folder or a glob, each has a folder in it."""
    if math.isnan(settings.closeness + (settings.seconds or 0)):
        raise VtliveError("--closeness and --seconds take numbers")
    inputs, problems, passed = find_inputs(arguments, AUDIO_SUFFIXES, out)
    alone = len(arguments) == 1 and arguments[0].is_file()
    if segments and not segments.exists():
        raise VtliveError(f"--segments takes an annotation or a folder of them, and there is no {segments}")
    if segments and not segments.is_dir() and len(inputs) > 1:
        raise VtliveError("with several sounds, --segments takes a folder of annotations named after them")
    plan = BatchPlan[FitJob, str](
        _fit, lambda fits: f"{len(fits)} written to {out}", problems, passed, announce=print, takes_progress=True
    )
    refuse_input = input_guard([*inputs, segments, phone_map])
    for source, name in output_names(inputs).items():
        with plan.planning():
            own = _annotation_of(name, source, segments) if segments and segments.is_dir() else segments
            job = FitJob(source, (out if alone else out / name).absolute(), own and own.absolute(), settings)
            if job.segments:
                passed.pop(Path(os.path.normpath(job.segments)), None)
            if job.folder.is_file():
                raise VtliveError(f"{source}: its results need a folder, and {job.folder} is a file")
            paths = [job.folder / each for each in file_names(source.stem)]
            for path in paths:  # first what --overwrite would not mend
                refuse_input(path)
                refuse_existing(path, overwrite=True, ours=is_fitted)
            for path in paths:
                refuse_existing(path, settings.overwrite, is_fitted)
            plan.jobs[source] = job
    for module in ("vocaltractlab_cython", "torch", "safetensors", "scipy", "matplotlib") if plan.jobs else ():
        import_extra(module, "fit")
    return plan
