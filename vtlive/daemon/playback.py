"""Streaming a file or synthesized speech into a daemon in real time, with its sound where there is a speaker.

Each function returns once the stream has had its final frame, or soon after `stop` is set.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.devices import DeviceError
from vtlive.audio.file import open_audio
from vtlive.audio.speaker import Playback
from vtlive.audio.stretch import stretch_blocks
from vtlive.daemon import protocol
from vtlive.daemon.client import Client
from vtlive.daemon.protocol import FASTEST, SLOWEST
from vtlive.engine import Frames
from vtlive.engine.model_json import Kind
from vtlive.engine.retime import Retimer
from vtlive.errors import VtliveError
from vtlive.phones import TimedPhone

if TYPE_CHECKING:
    from vtlive.files.source import Source
    from vtlive.phones.speak import Speech

Sound = tuple[np.ndarray | Iterable[np.ndarray], int]  # mono samples, whole or in blocks, and their rate
_QUEUED_AHEAD_S, _ENDED_AHEAD_S = 20.0, 1.0
_LONGEST_PHONE_MS = 60_000.0  # a longer pause goes in pieces, to stay within the daemon's queue
_CHECK_S = 0.1
_ANALYSIS_S = 0.015  # the sound that a frame needs beyond its lookahead: half a window, and the resampler's delay
_log = logging.getLogger(__name__)


class _StoppedError(Exception):
    pass


class _Clock:
    """Seconds of the input, as it is sent at some speed."""

    def __init__(self, start_s: float, speed: float, stop: threading.Event | None) -> None:
        self._start_s, self._speed, self._stop = start_s, speed, stop or threading.Event()

    @property
    def now_s(self) -> float:
        return (time.monotonic() - self._start_s) * self._speed

    def wait(self, until_s: float) -> None:
        if self._stop.wait(max(0.0, until_s - self.now_s) / self._speed):
            raise _StoppedError

    def pause(self) -> None:
        self.wait(self.now_s + _CHECK_S * self._speed)


@contextmanager
def _performance(
    client: Client, stream: str, sound: Sound | None, stop: threading.Event | None, lead_s: float = 0, speed: float = 1
) -> Iterator[_Clock]:
    """Start the sound, `lead_s` behind the clock. Afterwards see the stream out; if interrupted, cancel it."""
    lag_s = (lead_s + (0 if speed == 1 else FRAME_S)) / speed  # the daemon retimes a frame once it has the next
    with ExitStack() as stack, suppress(_StoppedError):
        start_s = time.monotonic() + lag_s
        if sound is not None:
            try:
                start_s = stack.enter_context(Playback(*sound, lead_s=lag_s)).start_s
            except DeviceError as error:
                _log.warning("Playing without sound. %s", error)
                start_s = time.monotonic() + lag_s
        clock = _Clock(start_s - lag_s, speed, stop)
        try:
            yield clock
            client.end(stream)
            while client.has_stream(stream):
                clock.pause()
        except BaseException:
            with suppress(VtliveError):
                client.post(protocol.Cancel(stream))
            raise


def play_phones(
    client: Client,
    stream: str,
    phones: Iterable[TimedPhone],
    sound: Sound | None,
    stop: threading.Event | None = None,
    speed: float = 1,
) -> None:
    """Keep the daemon's queue well ahead. If the daemon restarts, go on from the present."""
    waiting, queued = _with_ends(phones), deque[tuple[float, TimedPhone]]()
    with _performance(client, stream, sound, stop, speed=speed) as clock:
        clock.wait(0)
        sent_s = 0.0
        while True:
            now_s, batch = clock.now_s, []
            while queued and queued[0][0] <= now_s:
                queued.popleft()
            if queued and not client.has_stream(stream):
                now_s = clock.now_s
                left = [(end_s - now_s, timed) for end_s, timed in queued if end_s > now_s]
                batch = [replace(timed, duration_ms=min(timed.duration_ms, 1000 * left_s)) for left_s, timed in left]
            while sent_s < now_s + _QUEUED_AHEAD_S and (following := next(waiting, None)):
                queued.append(following)
                sent_s, timed = following
                batch.append(timed)
            client.phones(stream, batch)
            if sent_s < now_s + _ENDED_AHEAD_S:
                return
            clock.pause()


def _with_ends(phones: Iterable[TimedPhone]) -> Iterator[tuple[float, TimedPhone]]:
    end_s = 0.0
    for timed in phones:
        pieces = int(timed.duration_ms // _LONGEST_PHONE_MS) + 1
        for _ in range(pieces):
            end_s += timed.duration_ms / pieces / 1000
            yield end_s, replace(timed, duration_ms=timed.duration_ms / pieces)


def play_audio(
    client: Client,
    stream: str,
    blocks: Iterable[np.ndarray],
    sample_rate: int,
    lookahead_ms: float,
    sound: Sound | None,
    stop: threading.Event | None = None,
    speed: float = 1,
) -> None:
    """Send the samples a lookahead before they are heard, so that each frame appears at its own instant."""
    lead_s, step, sent = lookahead_ms / 1000 + _ANALYSIS_S, round(FRAME_S / 2 * speed * sample_rate), 0
    with _performance(client, stream, sound, stop, lead_s, speed) as clock:
        for block in blocks:
            for at in range(0, len(block), step):
                piece = block[at : at + step]
                sent += len(piece)
                clock.wait(sent / sample_rate)
                while not client.audio(stream, piece, sample_rate):
                    client.request(protocol.Ping())  # waits for a daemon that is restarting, or raises


def play_frames(
    client: Client,
    stream: str,
    runs: Iterable[Frames],
    kind: Kind,
    sound: Sound | None,
    stop: threading.Event | None = None,
) -> None:
    """Publish finished frames, one every 18 ms."""
    with _performance(client, stream, sound, stop) as clock:
        for run in runs:
            for row in range(len(run)):
                clock.wait((run.first + row) * FRAME_S)
                client.show(stream, run[row : row + 1], kind)
        clock.wait(clock.now_s + FRAME_S)


def play_speech(
    client: Client,
    speech: "Speech",
    stream: str = "say",
    language: str | None = None,
    *,
    mute: bool = False,
    share_input: bool = False,
    stop: threading.Event | None = None,
) -> None:
    """Show what `vtlive.phones.speak` made."""
    client.cancel(stream)  # whatever a killed player left queued under this name would put the picture behind
    client.open(stream, language=language, share_input=share_input)
    sound = None if mute or speech.samples is None else (speech.samples, speech.sample_rate)
    play_phones(client, stream, speech.phones, sound, stop)


def play_source(
    client: Client,
    source: "Source",
    stream: str = "play",
    *,
    model: str | None = None,
    lookahead_ms: float | None = None,
    speed: float = 1.0,
    loop: bool = False,
    mute: bool = False,
    share_input: bool = False,
    stop: threading.Event | None = None,
) -> None:
    """Play anything that `open_source` opens. `model` names one of the daemon's."""
    if not SLOWEST <= speed <= FASTEST:
        raise VtliveError(f"the speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
    if model is not None and source.kind == "frames":
        raise VtliveError("--model has no effect on stored frames: leave it out")
    heard_by = max(client.hello().models, key=lambda each: (each.name == model, each.kind == "audio", each.default))
    ahead_ms = heard_by.lookahead_ms if lookahead_ms is None else lookahead_ms
    audible = None if mute or source.audio_path is None else open_audio(source.audio_path)
    while not (stop and stop.is_set()):
        sound = None
        if audible is not None:
            blocks, rate = audible.blocks(), audible.sample_rate
            sound = (blocks if speed == 1 else stretch_blocks(blocks, rate, speed)), rate
        client.cancel(stream)
        client.open(
            stream,
            model=model,
            language=source.language,
            lookahead_ms=lookahead_ms,
            share_input=share_input,
            speed=1 if source.kind == "frames" else speed,
        )
        if source.kind == "frames":
            runs = source.frames() if speed == 1 else map(Retimer(speed).push, source.frames())
            kind: Kind = "audio" if source.about.get("kind") == "audio" else "phonemes"
            play_frames(client, stream, runs, kind, sound, stop)
        elif source.phones is not None:
            play_phones(client, stream, source.phones, sound, stop, speed)
        else:
            assert source.audio_path is not None
            file = open_audio(source.audio_path)
            play_audio(client, stream, file.blocks(), file.sample_rate, ahead_ms, sound, stop, speed)
        if not loop:
            return
