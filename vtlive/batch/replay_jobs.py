"""`vtlive replay`: many inputs to many outputs, doing only what is not yet done."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from vtlive import FRAME_S
from vtlive.audio.file import AUDIO_SUFFIXES
from vtlive.batch.inputs import find_inputs, input_guard, output_names
from vtlive.batch.runner import BatchPlan, tally
from vtlive.checksum import checksum
from vtlive.errors import VtliveError
from vtlive.extras import import_extra
from vtlive.files.annotations.annotation import READERS, ReadOptions
from vtlive.files.export import WRITERS, read_about
from vtlive.files.frames_file import FORMAT_VERSION
from vtlive.files.naming import naming
from vtlive.files.output import refuse_existing
from vtlive.files.recording import SUFFIX as RECORDING_SUFFIX
from vtlive.files.source import about_model, fitted_frames, kind_of, model_for, open_source

_WORTH_A_POOL_BYTES = 2**20  # less input than this is done before workers have started


@dataclass(frozen=True)
class ReplaySettings:
    options: ReadOptions = field(default_factory=ReadOptions)
    model_folder: Path | None = None
    lookahead_ms: float | None = None
    file_format: str = "npz"
    variables_only: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class ReplayJob:
    source: Path
    target: Path
    settings: ReplaySettings


@dataclass(frozen=True)
class Replayed:
    skipped: bool = False
    frames: int = 0
    pauses: Counter[str] = field(default_factory=Counter)
    read_as: str = ""  # what was found about an annotation


def plan_replay(
    arguments: Iterable[Path], out: Path, settings: ReplaySettings, phone_map: Path | None = None
) -> BatchPlan[ReplayJob, Replayed]:
    """What would fail for every file, such as a bad model or lookahead, is raised here, once."""
    if not out.exists() and out.suffix[1:].lower() in WRITERS:
        raise VtliveError(f"--out takes a folder, not a file's name such as {out}; --format chooses the kind of file")
    if settings.file_format == "parquet":
        import_extra("pyarrow", "parquet")
    # In a folder, a .txt is a transcript or notes far more often than it is labels.
    suffixes = AUDIO_SUFFIXES | (set() if settings.options.transcript else {*READERS, RECORDING_SUFFIX} - {".txt"})
    inputs, problems, passed = find_inputs((fitted_frames(path) or path for path in arguments), suffixes, out)
    for path in [path for path in inputs if path.suffix == ".csv" and read_about(path)]:
        del inputs[path]
        passed[path] = ".csv from vtlive"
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
    if transcript:
        stems = {path.stem for path in inputs}
        passed = {path: kind for path, kind in passed.items() if kind not in (".txt", ".lab") or path.stem not in stems}
    plan = BatchPlan[ReplayJob, Replayed](replay_file, partial(_summary, out), problems, passed)
    refuse_input = input_guard([*inputs, phone_map, transcript])
    names, sizes = output_names(inputs), {path: path.stat().st_size if path.is_file() else 0 for path in inputs}
    for path in sorted(inputs, key=lambda path: -sizes[path]):  # so that no core is left with a long one at the end
        with plan.planning():
            refuse_input(target := out.absolute() / f"{names[path]}.{settings.file_format}")
            plan.jobs[path] = ReplayJob(path, target, settings)
    plan.worth_a_pool = len(inputs) > 50 or bool(transcript) or sum(sizes.values()) > _WORTH_A_POOL_BYTES
    return plan


def _kind(path: Path, settings: ReplaySettings) -> str:
    try:
        return kind_of(path, settings.options)
    except VtliveError:
        return ""  # its job reports why


def _summary(out: Path, results: list[Replayed]) -> str:
    skipped = sum(result.skipped for result in results)
    seconds = sum(result.frames for result in results) * FRAME_S
    lines = [f"{len(results) - skipped} written to {out} ({seconds:,.1f} s), {skipped} already done"]
    readings = Counter(result.read_as for result in results if result.read_as)
    lines += [f"{count} read as {reading}" for reading, count in readings.most_common(5)]
    pauses: Counter[str] = Counter()
    for result in results:
        pauses.update({label or "unlabelled": count for label, count in result.pauses.items()})
    return "\n".join(lines + [f"pauses: {tally(pauses)}"] * bool(pauses))


def _recipe(job: ReplayJob, kind: str) -> str:
    """A name for everything that the output depends on: the input's bytes, the model and the options."""
    settings, options = job.settings, job.settings.options
    parts: list[object] = [FORMAT_VERSION, checksum(job.source), settings.variables_only]
    if kind != "frames":
        parts.append(about_model(model_for(kind, settings.model_folder), settings.lookahead_ms))
    if job.source.suffix.lower() in READERS:
        parts += [options.tier, options.alphabet, options.language, options.time_unit, dict(options.phone_map)]
    elif kind == "phones" and options.transcript:
        from vtlive.files.transcript import transcript_of

        parts += [options.language, checksum(transcript_of(job.source, options.transcript))]
    # The letter in front keeps a spreadsheet from reading it as a number.
    return "r" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def replay_file(job: ReplayJob) -> Replayed:
    settings = job.settings
    with naming(job.source):
        made = read_about(job.target) if job.target.is_file() else {}
        # The frames of a fit, and those that a program saved, have no recipe.
        refuse_existing(job.target, overwrite=True, ours=lambda _: bool(made.get("recipe")))
        recipe = _recipe(job, kind_of(job.source, settings.options))
        if made and not settings.overwrite:
            if made["recipe"] == recipe:
                return Replayed(skipped=True)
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
        return Replayed(frames=frames)
    language = annotation.language or "no --language"
    read_as = [f"tier {annotation.tier!r}" if annotation.tier else "", annotation.alphabet, language]
    return Replayed(frames=frames, pauses=annotation.pauses, read_as=", ".join(filter(None, read_as)))
