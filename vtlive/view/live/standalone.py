"""A daemon of its own and a window together, with a sentence or the microphone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from PySide6.QtCore import QTimer

from vtlive.audio.microphone import State
from vtlive.daemon.client import Client
from vtlive.daemon.microphone import MicrophoneSender
from vtlive.daemon.playback import play_speech
from vtlive.daemon.private import PrivateDaemon
from vtlive.errors import VtliveError
from vtlive.phones.speak import Speech
from vtlive.view.application import run_window
from vtlive.view.live.viewer import Viewer
from vtlive.view.look import Look

_BETWEEN_S = 1.2


def free_name(path: Path) -> Path:
    """The path itself, or else the first of `name-2`, `name-3` and so on that is not taken."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists() and not name.is_symlink())


def show_microphone(look: Look, device: str | None) -> None:
    with PrivateDaemon() as daemon, MicrophoneSender(daemon.address, device=device) as sender:

        def fault() -> str | None:
            status = sender.status
            return None if status.state is State.LISTENING else status.message

        run_window(Viewer(daemon.address, look=look, explain=fault))


class _Repeater:
    """Says a sentence over and over: aloud the first time and when asked, so that it does not wear."""

    def __init__(self, client: Client, speech: Speech, language: str, mute: bool, once: bool) -> None:
        self._client, self._speech, self._language, self._mute, self._once = client, speech, language, mute, once
        self._interrupt, self._aloud, self._closed = threading.Event(), True, False
        self.error: VtliveError | None = None
        self.thread = threading.Thread(target=self._run)

    def again(self) -> None:
        self._aloud = True
        self._interrupt.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.thread.start()
        try:
            yield
        finally:
            self._closed = True
            self._interrupt.set()
            self.thread.join()

    def _run(self) -> None:
        try:
            self._interrupt.wait(_BETWEEN_S)
            while not self._closed:
                self._interrupt.clear()
                mute, self._aloud = self._mute or not self._aloud, False
                play_speech(self._client, self._speech, "demo", self._language, mute=mute, stop=self._interrupt)
                if self._once:
                    break
                self._interrupt.wait(_BETWEEN_S)
        except VtliveError as error:
            self.error = error


def show_speech(look: Look, speech: Speech, title: str, language: str, mute: bool, once: bool) -> None:
    with PrivateDaemon() as daemon, Client(daemon.address, timeout_s=10) as client:
        speaker = _Repeater(client, speech, language, mute, once)
        window = Viewer(daemon.address, look=look, explain=lambda: "Space: hear it again     K: keys     Q: quit")
        window.scene.title = title
        window.add_key("Space", "Hear it again", speaker.again)
        timer = QTimer(window, interval=100)
        timer.timeout.connect(lambda: speaker.thread.is_alive() or window.close())
        timer.start()
        with speaker.running():
            run_window(window)
    if speaker.error:
        raise speaker.error
