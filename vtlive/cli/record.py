import signal
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from vtlive import FRAME_S
from vtlive.cli._daemon import EVENTS, FRAMES, Address, Events, FramesAt, Keys
from vtlive.cli._options import Overwrite
from vtlive.errors import VtliveError


def record(
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The recording to write: NAME.vtrec.")],
    stream: Annotated[str | None, Option(metavar="NAME", help="The stream to record.  [default: the first]")] = None,
    once: Annotated[bool, Option("--once", help="Stop at the stream's final frame, not at Ctrl-C.")] = False,
    duration: Annotated[float | None, Option(metavar="S", min=0, help="Stop after this many seconds of it.")] = None,
    overwrite: Overwrite = False,
    events: Events = EVENTS,
    frames: FramesAt = FRAMES,
    keys: Keys = None,
) -> None:
    """Store a live stream, with its phones or sound if its sender shares them."""
    from vtlive.daemon.recorder import Recorder
    from vtlive.daemon.subscriber import Subscriber

    def report(message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def done() -> bool:
        full = duration is not None and recorder.length * FRAME_S >= duration
        caught_up = bool(stopped_s) and (not subscriber.socket.poll(0) or time.monotonic() > stopped_s[0] + 2)
        return full or caught_up or (once and recorder.utterances > 0)

    stopped_s: list[float] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped_s.append(time.monotonic()))
    with (
        Recorder(out, overwrite, report) as recorder,
        Subscriber(Address(events, frames, keys), stream, inputs=True) as subscriber,
    ):
        found = subscriber.wait_for_daemon(2)
        report("waiting for frames; Ctrl-C stops" if found else f"no daemon answers at {frames} yet; waiting for one")
        recorder.follow(subscriber, done)
    if not recorder.length:
        raise VtliveError("no frames came, so nothing was written")
    shared = "with its input" if recorder.has_input else "without its input (its sender can use --share-input)"
    print(
        f"{out}: {recorder.length * FRAME_S:.1f} s, {recorder.gaps or 'no'} gap{'s' * (recorder.gaps != 1)}, {shared}"
    )
