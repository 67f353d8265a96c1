"""`vtlive replay`: many inputs to many outputs, doing only what is not yet done."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from vtlive.audio.file import AUDIO_SUFFIXES
from vtlive.batch.inputs import find_inputs, output_names
from vtlive.errors import VtliveError
from vtlive.extras import import_extra
from vtlive.files.annotations.annotation import READERS, ReadOptions
from vtlive.files.export import WRITERS, read_about
from vtlive.files.frames_file import FORMAT_VERSION
from vtlive.files.naming import naming
from vtlive.files.recording import SUFFIX as RECORDING_SUFFIX
from vtlive.files.source import about_model, fitted_frames, kind_of, model_for, open_source

_WORTH_A_POOL_BYTES = 2**20  # less input than this is done before workers have started


@dataclass(frozen=True)
class Settings:
    options: ReadOptions = field(default_factory=ReadOptions)
    model_folder: Path | None = None
    lookahead_ms: float | None = None
    file_format: str = "npz"
    variables_only: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path
    settings: Settings


@dataclass(frozen=True)
class Outcome:
    skipped: bool = False
    frames: int = 0
    pauses: Counter[str] = field(default_factory=Counter)
    read_as: str = ""  # what was found about an annotation


def plan_jobs(arguments: Iterable[Path], out: Path, settings: Settings) -> tuple[list[Job], list[VtliveError]]:
    """The jobs, longest first so that no core is left with one at the end; and the arguments that name no input.

    What would fail for every file, such as a bad model or lookahead, is raised here, once.
    """
    if out.exists() and not out.is_dir():
        raise VtliveError(f"--out takes a folder, and {out} is a file")
    if not out.exists() and out.suffix[1:].lower() in WRITERS:
        raise VtliveError(f"--out takes a folder, not a file's name such as {out}; --format chooses the kind of file")
    if settings.file_format == "parquet":
        import_extra("pyarrow", "parquet")
    # In a folder, a .txt is a transcript or notes far more often than it is labels.
    suffixes = AUDIO_SUFFIXES | (set() if settings.options.transcript else {*READERS, RECORDING_SUFFIX} - {".txt"})
    found, problems = find_inputs((fitted_frames(path) or path for path in arguments), suffixes, out)
    inputs = {path: name for path, name in found.items() if not (path.suffix == ".csv" and read_about(path))}
    if not inputs and not problems:
        raise VtliveError("these are vtlive's own CSV outputs; give their inputs")
    transcript = settings.options.transcript
    if transcript and transcript.is_file() and sum(path.suffix.lower() not in READERS for path in inputs) > 1:
        raise VtliveError("one --transcript cannot be the text of several sounds; give a folder of texts")
    for kind in {_kind(path, settings) for path in inputs} & {"phones", "audio"}:
        model_for(kind, settings.model_folder).lookahead_frames(settings.lookahead_ms)
    settings = replace(
        settings,
        model_folder=settings.model_folder and settings.model_folder.absolute(),
        options=replace(settings.options, transcript=transcript and transcript.absolute()),
    )
    real_inputs = {path.resolve() for path in inputs}
    jobs = []
    for path, name in output_names(inputs).items():
        target = out.absolute() / f"{name}.{settings.file_format}"
        if target.resolve() in real_inputs:
            problems.append(VtliveError(f"{path}: its output would replace an input; choose another --out"))
        else:
            jobs.append(Job(path, target, settings))
    return sorted(jobs, key=_size, reverse=True), problems


def _kind(path: Path, settings: Settings) -> str:
    try:
        return kind_of(path, settings.options)
    except VtliveError:
        return ""  # its job reports why


def _size(job: Job) -> int:
    return job.source.stat().st_size if job.source.is_file() else 0


def worth_a_pool(jobs: list[Job]) -> bool:
    return (
        len(jobs) > 50
        or any(job.settings.options.transcript for job in jobs)
        or sum(map(_size, jobs)) > _WORTH_A_POOL_BYTES
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _recipe(job: Job, kind: str) -> str:
    """A name for everything that the output depends on: the input's bytes, the model and the options."""
    settings, options = job.settings, job.settings.options
    parts: list[object] = [FORMAT_VERSION, _digest(job.source), settings.variables_only]
    if kind != "frames":
        parts.append(about_model(model_for(kind, settings.model_folder), settings.lookahead_ms))
    if job.source.suffix.lower() in READERS:
        parts += [options.tier, options.alphabet, options.language, options.time_unit, dict(options.phone_map)]
    elif kind == "phones" and options.transcript:
        from vtlive.files.align import transcript_of

        parts += [options.language, _digest(transcript_of(job.source, options.transcript))]
    # The letter in front keeps a spreadsheet from reading it as a number.
    return "r" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def replay_file(job: Job) -> Outcome:
    settings = job.settings
    with naming(job.source):
        recipe = _recipe(job, kind_of(job.source, settings.options))
        if job.target.exists() and not settings.overwrite:
            made = read_about(job.target)
            if made.get("recipe") == recipe:
                return Outcome(skipped=True)
            was = f" (model {made['model']}, lookahead {made.get('lookahead_ms')} ms)" if "model" in made else ""
            raise VtliveError(
                f"{job.target} exists and was made from another input, model or options{was}; "
                "replace it with --overwrite, or choose another --out"
            )
        source = open_source(job.source, settings.options, settings.model_folder, settings.lookahead_ms)
        about = {**source.about, "source": job.source.name, "recipe": recipe}
        write = WRITERS[settings.file_format]
        frames = write(job.target, source.frames(), about, settings.overwrite, settings.variables_only)
    if (annotation := source.annotation) is None:
        return Outcome(frames=frames)
    language = annotation.language or "no --language"
    read_as = [f"tier {annotation.tier!r}" if annotation.tier else "", annotation.alphabet, language]
    return Outcome(frames=frames, pauses=annotation.pauses, read_as=", ".join(filter(None, read_as)))
