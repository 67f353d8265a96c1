from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vtlive.cli import _look
from vtlive.cli._daemon import Mute
from vtlive.cli._options import Language
from vtlive.cli.mic import DeviceName
from vtlive.errors import VtliveError

SENTENCE = "My blue kangaroo sings a little song."


def demo(
    text: Annotated[
        list[str] | None, Argument(metavar="TEXT", help="What to say, in place of its own sentence.")
    ] = None,
    mic: Annotated[bool, Option("--mic", help="Show the microphone in place of a sentence.")] = False,
    device: DeviceName = None,
    language: Language = None,
    once: Annotated[bool, Option("--once", help="Close after the sentence.")] = False,
    mute: Mute = False,
    style: _look.Style = "anatomy",
    theme: _look.Theme = "light",
    mirror: _look.Mirror = False,
    labels: _look.Labels = False,
    traces: _look.Traces = True,
) -> None:
    """Start a daemon and a window, and speak a sentence. With no display, write it to demo.mp4."""
    from vtlive.view.application import has_display
    from vtlive.view.live.standalone import free_name, show_microphone, show_speech
    from vtlive.view.look import Look

    look = Look(style, theme, mirror, labels=labels, traces=traces)
    if mic:
        if text or once:
            raise VtliveError("--mic shows what you say until you close it, so it takes no text and no --once")
        if not has_display():
            raise VtliveError("there is no display to show the microphone on; `vtlive render` draws a recorded sound")
        show_microphone(look, device)
        return

    from vtlive.phones.speak import speak

    sentence, language = " ".join(text or [SENTENCE]), language or "en"
    speech = speak(sentence, language, 0.7)
    print(speech.transcription, flush=True)
    if has_display():
        show_speech(look, speech, sentence, language, mute, once)
        return

    from dataclasses import replace

    from vtlive.batch.progress import progress_bar
    from vtlive.view.video import Clip, VideoOptions, render_video

    clip, path = Clip.of_speech(speech), free_name(Path("demo.mp4").absolute())
    with progress_bar() as progress:
        clip = replace(clip, title=sentence, sound=None if mute else clip.sound)
        render_video([clip], path, VideoOptions(look=look), progress=progress)
    print(f"There is no display, so the animation is in {path}")
