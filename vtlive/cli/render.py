from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vtlive.cli import _look
from vtlive.cli._input import Alphabet, Jobs, PhoneMap, Tier, TimeUnit, Transcript, read_options
from vtlive.cli._options import Language, Lookahead, Model, Overwrite
from vtlive.errors import VtliveError

_OUT = "A .mp4, .webm or .gif; a .png or .svg for one frame; a folder for a PNG sequence or a --list."


def render(
    out: Annotated[Path, Option("--out", "-o", metavar="PATH", help=_OUT)],
    files: Annotated[
        list[Path] | None, Argument(metavar="[INPUT [INPUT]]", help="What `replay` takes; two stand side by side.")
    ] = None,
    say: Annotated[list[str] | None, Option(metavar="TEXT", help="Text to say, as an input.")] = None,
    ipa: Annotated[list[str] | None, Option("--ipa", metavar="IPA", help="Phones to say, as an input.")] = None,
    course: Annotated[Path | None, Option("--list", metavar="CSV", help="A video for each row of a list.")] = None,
    audio: Annotated[list[Path] | None, Option(metavar="FILE", help="The sound track of each input in turn.")] = None,
    title: Annotated[list[str] | None, Option(metavar="TEXT", help="The caption of each input in turn.")] = None,
    fps: Annotated[str, Option(metavar="N", help="Frames a second, such as 25, 60, 29.97 or 24000/1001.")] = "30",
    speed: Annotated[float, Option(metavar="FACTOR", help="0.25 is four times slower, at the same pitch.")] = 1.0,
    size: _look.Size = "1280x720",
    hold: Annotated[list[str] | None, Option(metavar="PHONE", help="Pause on this IPA phone; may be repeated.")] = None,
    hold_for: Annotated[float, Option(metavar="SECONDS", help="How long each pause lasts.")] = 1.0,
    at: Annotated[float | None, Option(metavar="SECONDS", help="The instant that one frame shows.")] = None,
    together: Annotated[bool, Option("--together", help="Two inputs speak at once, not in turn.")] = False,
    mute: Annotated[bool, Option("--mute", help="Leave out the sound.")] = False,
    transparent: Annotated[
        bool | None, Option("--transparent/--opaque", help="The background.  [default: transparent in .webm]")
    ] = None,
    style: _look.Style = "anatomy",
    theme: _look.Theme = "light",
    mirror: _look.Mirror = False,
    zoom: _look.Zoom = False,
    labels: _look.Labels = False,
    traces: _look.Traces = False,
    symbol: _look.Symbol = True,
    cues: _look.Cues = True,
    legend: _look.Legend = True,
    language: Language = None,
    rate: Annotated[float, Option(metavar="FACTOR", help="The speed of speaking for --say and --ipa.")] = 1.0,
    lookahead: Lookahead = None,
    model: Model = None,
    tier: Tier = None,
    alphabet: Alphabet = None,
    time_unit: TimeUnit = None,
    phone_map: PhoneMap = None,
    transcript: Transcript = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw an annotation, a sound, a recording or some text as a video or a still. It needs no display."""
    from dataclasses import replace

    from vtlive.batch.progress import progress_bar
    from vtlive.view.look import Look
    from vtlive.view.video import VideoOptions
    from vtlive.view.video.render_jobs import ClipSource, RenderJob, plan_videos, render_job
    from vtlive.view.video.video_list import read_course

    inputs = [ClipSource(file=file) for file in files or ()]
    inputs += [ClipSource(text=text) for text in say or ()] + [ClipSource(ipa=phones) for phones in ipa or ()]
    if len(inputs) not in ((0,) if course else (1, 2)):
        raise VtliveError('give one input or two (a file, --say "text" or --ipa), or else a --list of them')
    if course and audio:
        raise VtliveError("a --list names each row's sound in its 'audio' column, not with --audio")
    if course and title:
        inputs = [ClipSource()]
    if max(len(audio or ()), len(title or ())) > len(inputs):
        raise VtliveError("there are more of --audio or --title than inputs")
    rows = zip_longest(inputs, audio or (), title or ())
    inputs = [replace(each, audio=sound, title=caption) for each, sound, caption in rows]
    look = Look(style, theme, mirror, zoom, labels, traces, symbol, cues, legend)
    video = VideoOptions(_look.read_size(size), fps, speed, look, tuple(hold or ()), hold_for, together, at)
    reading = read_options(tier, alphabet, language, time_unit, phone_map, transcript)
    job = RenderJob(
        tuple(inputs), out, video, reading, model, lookahead, rate, mute, transparent, overwrite, (course, phone_map)
    )
    if course:
        raise Exit(plan_videos(read_course(course, job), out).run(jobs))
    said: list[str] = []
    with progress_bar() as progress:
        render_job(job, progress, said.append)
    print(*said, f"wrote {out}", sep="\n")
