"""What OSC costs a frame, and how long after its ZeroMQ twin it arrives."""

import socket
import time
from contextlib import closing, suppress

import numpy as np
import zmq
from pythonosc.osc_message_builder import build_msg

from vtlive import FRAME_S
from vtlive.daemon.client import Client
from vtlive.daemon.osc.destinations import Destinations
from vtlive.daemon.osc.mapping import PRESETS
from vtlive.daemon.private import PrivateDaemon
from vtlive.engine import PhoneStream, load_model
from vtlive.phones import TimedPhone, parse_phone

PHONES = [(phone, 90) for phone in "mapisutakelo"]


def listening() -> tuple[socket.socket, str]:
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind(("127.0.0.1", 0))
    receiver.setblocking(False)
    return receiver, f"127.0.0.1:{receiver.getsockname()[1]}"


def empty(receiver: socket.socket) -> None:
    with suppress(BlockingIOError):
        while True:
            receiver.recv(2048)


def cost_us(preset: str, repeats: int, pause_s: float) -> float:
    """The mean CPU time of the daemon's call after each model step, the system's sending included."""
    stream, (receiver, place), spent_s = PhoneStream(load_model("phonemes")), listening(), []
    stream.push(TimedPhone(parse_phone(symbol), duration_ms) for symbol, duration_ms in PHONES * repeats)
    with receiver, closing(Destinations([f"{preset}@{place}"])) as output:
        while stream.ready:
            time.sleep(pause_s)  # lets the caches go cold, as they do between one stream's frames
            frame = stream.take(1)
            start_s = time.thread_time()
            output.send("benchmark", frame, False)
            spent_s.append(time.thread_time() - start_s)
            empty(receiver)
    return 1e6 * float(np.mean(spent_s[1:]))


def arrivals(preset: str, last: bytes, text: str = "") -> tuple[np.ndarray, float]:
    """Each frame's last datagram's arrival after its ZeroMQ message's, and the daemon's worst lateness, in ms."""
    (receiver, place), (dead, nowhere), (spare, osc_in) = listening(), listening(), listening()
    dead.close()
    spare.close()
    options = ("--osc", nowhere, "--osc", f"{preset}@{place}", "--osc-in", osc_in)
    with (
        receiver,
        PrivateDaemon(*options, keyed=False) as daemon,
        Client(daemon.address) as client,
        client.subscribe("a") as frames,
    ):
        poller, by_zeromq, by_osc = zmq.Poller(), [], []
        poller.register(frames.socket, zmq.POLLIN)
        poller.register(receiver.fileno(), zmq.POLLIN)
        client.phones("a", PHONES * 5)
        client.end("a")
        if text:
            receiver.sendto(build_msg("/vtlive/b/text", text).dgram, ("127.0.0.1", int(osc_in.split(":")[1])))
        final = False
        while not final or len(by_osc) < len(by_zeromq):
            ready = dict(poller.poll(5000))
            now_s = time.perf_counter()
            if not ready:
                raise SystemExit("frames were lost")
            if frames.socket in ready and (frame := frames.receive()):
                by_zeromq.append(now_s)
                final = frame.final
            if receiver.fileno() in ready and receiver.recv(2048).startswith(last):
                by_osc.append(now_s)
        return 1000 * (np.array(by_osc) - by_zeromq), client.status().late_ms["worst"]


def main() -> None:
    print("CPU a frame, µs      back to back   18 ms apart")
    for preset in PRESETS:
        print(f"{preset:20} {cost_us(preset, 5, 0):12.0f} {cost_us(preset, 2, FRAME_S):13.0f}")
    print("\nOSC after ZeroMQ, ms, beside a dead destination")
    for preset, last in (("default", b"/vtlive/a/tv"), ("air", b"/vtlive/a/formants")):
        after_ms, late_ms = arrivals(preset, last)
        median, p99 = np.percentile(after_ms, [50, 99])
        print(f"{preset:8} median {median:.2f}, p99 {p99:.2f}, over {len(after_ms)} frames; latest frame {late_ms:.1f}")
    _, late_ms = arrivals("default", b"/vtlive/a/tv", "The quick brown fox jumps over the lazy dog. " * 4)
    print(f"\nLatest frame while the first text is prepared: {late_ms:.1f} ms")


if __name__ == "__main__":
    main()
