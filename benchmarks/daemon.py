"""One stream through a real daemon: ready time, first frame, lateness, memory, idle CPU and the cost of refusals."""

import argparse
import time
import timeit

import numpy as np
import psutil

from vtlive import FRAME_S
from vtlive.daemon import protocol
from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.protocol import LIMITS, PhoneEvent
from vtlive.daemon.wire import encode_frame
from vtlive.engine import load_model
from vtlive.errors import VtliveError

SENTENCE = [PhoneEvent(phone, 85) for phone in "ðəkwɪkbɹanfɑksʒʌmps"]


def spread_ms(seconds):
    median, p99, worst = 1000 * np.percentile(seconds, [50, 99, 100])
    return f"median {median:.2f} ms, 99 % {p99:.2f} ms, worst {worst:.2f} ms"


def cpu_s(process):
    return sum(process.cpu_times()[:2])


def arrivals_s(client, name, phones):
    """When each frame of a stream reaches a subscriber, from the moment before its phones were sent."""
    with client.subscribe(name) as subscriber:
        sent_s, times = time.perf_counter(), []
        client.post(protocol.Phones(name, phones))
        client.post(protocol.End(name))
        for frame in subscriber:
            times.append(time.perf_counter() - sent_s)
            if frame.final or len(phones) == 1:
                break
    client.cancel(name)
    return np.array(times)


def refusal_ms(client, message):
    started_s = time.perf_counter()
    try:
        client.request(message)
    except VtliveError:
        return 1000 * (time.perf_counter() - started_s)
    raise AssertionError("it was not refused")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keyed", action="store_true", help="encrypt, as a private daemon does")
    keyed = parser.parse_args().keyed
    ready_s = []
    for _ in range(5):
        started_s = time.perf_counter()
        with PrivateDaemon(keyed=keyed) as daemon, Client(daemon.address, 10) as client:
            client.hello()
            ready_s.append(time.perf_counter() - started_s)
    print(f"ready, from launch to welcome: median {np.median(ready_s):.2f} s, worst {max(ready_s):.2f} s")

    with PrivateDaemon(keyed=keyed) as daemon, Client(daemon.address, 10) as client:
        process = psutil.Process(daemon.process.pid)
        first_s = []
        for number in range(20):
            first_s.append(arrivals_s(client, f"first{number}", SENTENCE[:1])[0])
            time.sleep(0.1)
        print(f"first frame: {1000 * first_s[0]:.2f} ms on a fresh daemon; of 20, {spread_ms(first_s)}")

        time.sleep(0.5)
        before_s = cpu_s(process)
        times_s = arrivals_s(client, "long", SENTENCE * 12)
        print(
            f"lateness at a subscriber, {len(times_s)} frames: {spread_ms(times_s - FRAME_S * np.arange(len(times_s)))}"
        )
        print(f"one phoneme stream: {100 * (cpu_s(process) - before_s) / times_s[-1]:.1f} % of a core")

        before_s = cpu_s(process)
        time.sleep(10)
        print(f"idle: {10 * (cpu_s(process) - before_s):.1f} % of a core")

        memory_mb = process.memory_info().rss / 1e6
        with client.subscribe("mic") as subscriber:
            sent_s = time.perf_counter()
            client.audio("mic", np.zeros(2400), 48000)
            subscriber.receive(10)
            print(f"first frame of the first audio stream: {1000 * (time.perf_counter() - sent_s):.2f} ms")
        print(f"memory: {memory_mb:.0f} MB, and {process.memory_info().rss / 1e6:.0f} MB once audio has been resampled")

        too_much = {
            "message size": protocol.Audio("s", 16000, bytes(LIMITS.message_bytes)),
            "phones in a message": protocol.Phones("s", SENTENCE[:1] * (LIMITS.phones_per_message + 1)),
            "queued speech": protocol.Phones("s", [PhoneEvent("a", 200)] * LIMITS.phones_per_message),
        }
        for limit, message in too_much.items():
            print(f"refusal of {limit}: {refusal_ms(client, message):.2f} ms")
        for number in range(LIMITS.streams - len(client.status().streams)):
            client.open(f"open{number}")
        print(f"refusal of one stream too many: {refusal_ms(client, protocol.Open('more')):.2f} ms")

    rest = load_model("phonemes").rest
    print(f"encode_frame: {100 * min(timeit.repeat(lambda: encode_frame('s', rest), number=10_000)):.1f} µs")


if __name__ == "__main__":
    main()
