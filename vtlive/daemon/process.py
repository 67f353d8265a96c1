"""A server as a whole process."""

import gc
import os
import signal
import threading

from vtlive.audio.resample import Resampler
from vtlive.daemon.server import Server


def run_until_stopped(server: Server, with_input: bool = False) -> None:
    """Say where the server listens, and serve until Ctrl-C, SIGTERM or, if asked, the end of standard input."""

    def stop_with_input() -> None:
        while os.read(0, 4096):
            pass
        server.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop())
    Resampler(48000, 16000)  # loads FFmpeg, which would otherwise hold up every stream when a microphone starts
    if with_input:
        threading.Thread(target=stop_with_input, daemon=True).start()
    gc.freeze()  # a full collection of everything imported would make a frame late
    print(f"vtlive is ready: events {server.address.events}, frames {server.address.frames}", flush=True)
    server.run()
