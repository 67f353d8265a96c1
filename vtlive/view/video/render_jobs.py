"""`vtlive render`: one video, as the command line or a row of a list describes it, and a list's plan."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from vtlive.batch.inputs import input_guard
from vtlive.batch.runner import BatchPlan
from vtlive.errors import VtliveError
from vtlive.files.source import ReadOptions, open_source
from vtlive.phones import parse_phone
from vtlive.view.video.clip import Clip
from vtlive.view.video.options import STILLS, VideoOptions
from vtlive.view.video.overwrite_mark import is_rendered
from vtlive.view.video.render import FramesDone, refuse_replacing, render_video


@dataclass(frozen=True)
class ClipSource:
    """A file, text to say, or IPA to say."""

    file: Path | None = None
    text: str | None = None
    ipa: str | None = None
    audio: Path | None = None
    title: str | None = None


@dataclass(frozen=True)
class RenderJob:
    inputs: tuple[ClipSource, ...]
    out: Path
    video: VideoOptions = field(default_factory=VideoOptions)
    reading: ReadOptions = field(default_factory=ReadOptions)
    model_folder: Path | None = None
    lookahead_ms: float | None = None
    rate: float = 1.0  # of synthesized speech
    mute: bool = False
    transparent: bool | None = None  # None: only WebM is
    overwrite: bool = False
    option_files: tuple[Path | None, ...] = ()  # such as the list and the phone map

    @property
    def files(self) -> list[Path | None]:
        """All that it reads."""
        own = [file for each in self.inputs for file in (each.file, each.audio)]
        return [*own, *self.option_files, self.model_folder, self.reading.transcript]

    @property
    def options(self) -> VideoOptions:
        transparent = self.out.suffix.lower() == ".webm" if self.transparent is None else self.transparent
        return replace(self.video, look=replace(self.video.look, transparent=transparent))


def render_job(
    job: RenderJob, progress: FramesDone | None = None, said: Callable[[str], object] = lambda _: None
) -> None:
    """`said` is given the transcription of each text."""
    job.options.check(job.out)
    refuse_replacing(job.out, job.overwrite, job.files)
    clips, languages = zip(*(_clip(each, job, said) for each in job.inputs), strict=True)
    hold = tuple(_as_shown(phone, clips, languages) for phone in job.video.hold)
    render_video(clips, job.out, replace(job.options, hold=hold), job.overwrite, progress)


def plan_videos(jobs: Sequence[RenderJob], out: Path) -> BatchPlan[RenderJob, None]:
    """Files that exist are kept unless they are to be overwritten, so that a second run resumes."""
    if out.is_file():
        raise VtliveError(f"with --list, --out takes a folder, and {out} is a file")
    kept = {job.out for job in jobs if job.out.exists() and not job.overwrite}
    ours = sum(map(is_rendered, kept))
    notes = f", {ours} kept as they were (--overwrite draws them again)" * bool(ours)
    notes += f", {len(kept) - ours} kept that lack vtlive's mark (move them away to draw them)" * (len(kept) > ours)
    plan = BatchPlan[RenderJob, None](
        render_job, lambda done: f"{len(done)} written to {out}{notes}", takes_progress=True
    )
    refuse_input = input_guard(file for job in jobs for file in job.files)
    for job in jobs:
        if job.out not in kept:
            with plan.planning():
                refuse_input(job.out)
                plan.jobs[job.out.relative_to(out.absolute())] = job
    return plan


def _as_shown(phone: str, clips: tuple[Clip, ...], languages: tuple[str | None, ...]) -> str:
    """A phone as an input's accent writes it, so that `r` holds the ɹ of English and the ʁ of French."""
    for clip, language in zip(clips, languages, strict=True):
        with suppress(VtliveError):
            if (symbol := parse_phone(phone.strip("/[]"), "ipa", language).symbol) and symbol in clip.outline.phones:
                return symbol
    return phone


def _clip(source: ClipSource, job: RenderJob, said: Callable[[str], object]) -> tuple[Clip, str | None]:
    """The clip, and the language that it is in."""
    silent = job.mute or job.out.suffix.lower() in (*STILLS, ".gif", "")
    if source.file is not None:
        opened = open_source(source.file, job.reading, job.model_folder, job.lookahead_ms)
        clip = Clip.of_source(opened, source.audio, silent)
        title, language = source.file.stem if len(job.inputs) > 1 else "", opened.language
    else:
        from vtlive.phones.speak import speak, speak_ipa

        if source.audio is not None:
            raise VtliveError("--audio goes with a file: spoken text has its own sound")
        language = job.reading.language
        if source.ipa is not None:
            speech, title = speak_ipa(source.ipa, language, job.rate), source.ipa
        else:
            language, title = language or "en", source.text or ""
            speech = speak(title, language, job.rate)
            said(speech.transcription)
        if speech.samples is None and not silent:
            logging.getLogger(__name__).warning(
                "%s: no voice has all the phones of %s, so it is silent", job.out, title
            )
        clip = Clip.of_speech(speech, job.model_folder, job.lookahead_ms)
    title = title if source.title is None else source.title
    return replace(clip, title=title, sound=None if job.mute else clip.sound), language
