"""From the command line's inputs to one job for each. This loads neither torch nor the synthesizer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vtlive.audio.file import AUDIO_SUFFIXES
from vtlive.batch.inputs import find_inputs, output_names
from vtlive.errors import VtliveError
from vtlive.files.annotations.annotation import READERS, ReadOptions
from vtlive.files.output import refuse_existing


@dataclass(frozen=True)
class Settings:
    method: str = "descent"
    seed: int = 0
    embodiment: bool = True
    closeness: float = 1.0
    seconds: float | None = None  # of CPU time, after which no further attempt is begun
    overwrite: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    segments: Path | None = None
    settings: Settings = field(default_factory=Settings)


def file_names(stem: str) -> tuple[str, ...]:
    """In the order in which they take their names. The targets come last, so a folder that has them is whole."""
    return f"{stem}.npz", "original.wav", "resynthesis.wav", "fit.png", "targets.json"


def _refuse_clashes(job: Job) -> None:
    for path in (job.folder / name for name in file_names(job.source.stem)):
        if path.exists() and path.samefile(job.source):
            raise VtliveError(f"the results would replace {job.source} itself; choose another --out")
        refuse_existing(path, job.settings.overwrite)


def _annotation_of(name: Path, source: Path, folder: Path) -> Path:
    for base in (folder / name, folder / source.stem):
        beside = base.parent.iterdir() if base.parent.is_dir() else ()
        found = sorted(path for path in beside if path.stem == base.name and path.suffix.lower() in READERS)
        if grids := [path for path in found if path.suffix.lower() == ".textgrid"] or found:
            if len(grids) > 1:
                raise VtliveError(f"{source}: {' and '.join(path.name for path in grids)} could both be its segments")
            return grids[0].absolute()
    raise VtliveError(f"{source}: {folder} has no annotation named {source.stem}")


def plan_jobs(
    arguments: Sequence[Path], out: Path, segments: Path | None, settings: Settings
) -> tuple[list[Job], list[VtliveError]]:
    """One file's results go in `out` itself. Of several files, a folder or a glob, each has a folder in it."""
    inputs, problems = find_inputs(arguments, AUDIO_SUFFIXES, out)
    alone = len(arguments) == 1 and arguments[0].is_file()
    if os.path.lexists(out) and not out.is_dir():
        raise VtliveError(f"--out takes a folder, and {out} is a file")
    if segments and not segments.exists():
        raise VtliveError(f"--segments takes an annotation or a folder of them, and there is no {segments}")
    if segments and not segments.is_dir() and len(inputs) > 1:
        raise VtliveError("with several sounds, --segments takes a folder of annotations named after them")
    jobs = []
    for source, name in output_names(inputs).items():
        try:
            own = _annotation_of(name, source, segments) if segments and segments.is_dir() else segments
            job = Job(source, (out if alone else out / name).absolute(), own and own.absolute(), settings)
            _refuse_clashes(job)
            jobs.append(job)
        except VtliveError as problem:
            problems.append(problem)
    return jobs, problems
