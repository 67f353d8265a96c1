"""What `vtlive doctor` tries. Each check does the real thing, and says what it found or raises with the fix."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from vtlive.errors import VtliveError

_LISTEN_S = 3.0
_GRAPHICS_PACKAGES = "libegl1 libgl1 libgl1-mesa-dri libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0"
# A missing graphics library can abort the process that asks for it, so another process asks.
_DRAW = """
from vtlive.view.application import has_display
from vtlive.view.scene import Scene
from vtlive.engine import load_model
display, scene = has_display(), Scene()
scene.show(load_model("phonemes").rest)
scene.image(320, 180)
print("drawn", flush=True)
if display:
    from PySide6.QtGui import QOpenGLContext
    print("window" if QOpenGLContext().create() else "no OpenGL")
"""
_ENCODE = """
import sys
import av
from vtlive.engine import animate
from vtlive.phones.speak import speak
from vtlive.view.video import Clip, VideoOptions, render_video
speech = speak("a", "en")
clip = Clip.of(animate([("a", 200)]), samples=speech.samples, sample_rate=speech.sample_rate)
render_video([clip], sys.argv[1], VideoOptions(size=(160, 90)))
with av.open(sys.argv[1]) as video:
    assert next(video.decode(video=0)).to_ndarray().std() > 1, "the picture is blank"
"""
_REINSTALL = "A library may be at a version that vtlive cannot use. In its clone, run: pip install -c constraints.txt ."


def _models(folder: Path | None) -> str:
    from vtlive.engine import load_model, load_models

    try:
        models = load_models(folder).values() if folder else (load_model("phonemes"), load_model("audio"))
    except VtliveError as error:
        raise VtliveError(f"{error}. {'Copy or train it again' if folder else 'Install vtlive again'}.") from error
    return "; ".join(f"{model.name}, with up to {model.max_lookahead_ms} ms of lookahead" for model in models)


def _text() -> str:
    from vtlive.phones.speak import speak

    return f'"hello" is {speak("hello", "en").transcription}'


def _sound_files() -> str:
    import av
    import numpy as np

    from vtlive.audio.file import read_audio, write_wav

    def tone(rate: int) -> np.ndarray:
        return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate // 10) / rate)

    with TemporaryDirectory() as folder:
        write_wav(path := Path(folder, "tone.wav"), tone(44100), 44100)
        heard, rate = read_audio(path, 16000)
    if len(heard) != len(tone(rate)) or np.std(heard - tone(rate)) > 0.02:
        raise VtliveError(f"A tone was decoded wrongly. {_REINSTALL}")
    return f"sound files are decoded and resampled, with PyAV {av.__version__}"


def _video() -> str:
    with TemporaryDirectory() as folder:
        done = _run(_ENCODE, Path(folder, "a.mp4"))
    if done.returncode:
        raise VtliveError(f"No MP4 can be made ({_last_words(done)}). Mend any problem above first. {_REINSTALL}")
    return "an MP4 with sound was written and read back"


def _run(code: str, *arguments: Path) -> subprocess.CompletedProcess[str]:
    from vtlive.daemon.private import own_imports

    command = [sys.executable, "-P", "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, env=own_imports())


def _last_words(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr.splitlines() or ["no reason given"])[-1]


def _microphone() -> str:
    from vtlive.audio.microphone import Microphone, State

    with Microphone(None) as microphone:
        until_s = time.monotonic() + _LISTEN_S
        while time.monotonic() < until_s:
            microphone.read()
        status = microphone.status
    if status.state is not State.LISTENING:
        raise VtliveError(status.message)
    return f"{status.device}, at {status.level_db:.0f} dB"


def _speaker() -> str:
    from vtlive.audio.devices import find_device

    return find_device(None, "output").name


def _graphics() -> str:
    done = _run(_DRAW)
    found = done.stdout.splitlines()
    if "window" in found:
        return "windows and videos can be drawn"
    fix = f"On Debian and Ubuntu: sudo apt install {_GRAPHICS_PACKAGES}. Elsewhere, update the graphics driver."
    if "drawn" not in found:
        raise VtliveError(f"Nothing can be drawn ({_last_words(done)}). {fix}")
    if done.returncode or "no OpenGL" in found:
        raise VtliveError(f"Videos can be drawn, but windows need OpenGL. {fix}")
    raise VtliveError(f"Videos can be drawn, but windows need a desktop. If this is one, Qt cannot open it. {fix}")


def findings(model: Path | None) -> Iterator[tuple[str, bool, str]]:
    """Each check's name, whether it passed, and what it has to say."""
    checks: dict[str, Callable[[], str]] = {
        "models": lambda: _models(model),
        "text": _text,
        "sound": _sound_files,
        "microphone": _microphone,
        "speaker": _speaker,
        "graphics": _graphics,
        "video": _video,
    }
    for name, check in checks.items():
        try:
            yield name, True, check()
        except (VtliveError, OSError) as error:
            yield name, False, str(error)
        except Exception as error:  # what a library that has changed raises
            yield name, False, f"{type(error).__name__}: {error}. {_REINSTALL}"
