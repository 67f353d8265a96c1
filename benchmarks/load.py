"""Many streams through a real daemon on loopback, with the clients in this process and the daemon in another.

Lateness is measured at the subscriber. A phone frame is due 18 ms × its index after its stream's first phones were
sent; an audio frame when the block that completes its window and lookahead was sent.
"""

import argparse
import random
import time
from contextlib import ExitStack, suppress

import msgspec
import numpy as np
import psutil
import zmq

from vtlive import FRAME_S
from vtlive.daemon import protocol
from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.protocol import PhoneEvent
from vtlive.daemon.sockets import connect
from vtlive.errors import VtliveError

PHONES = "p t k b d ɡ m n s z ʃ f l ɹ w j i ɪ ɛ æ ɑ ɔ u ə aɪ tʃ".split()  # noqa: SIM905
BLOCK_S = 0.018


class Numbered(msgspec.Struct, gc=False):
    stream: str
    index: int


def second_of_phones(chance):
    return [PhoneEvent(chance.choice(PHONES), 1000 / 12) for _ in range(12)]


def voice(rate):
    """A second of a buzz with a moving pitch, in a little noise."""
    phase = 2 * np.pi * np.cumsum(140 + 30 * np.sin(2 * np.pi * np.arange(rate) / rate)) / rate
    return (0.2 * np.sin(phase) ** 9 + np.random.default_rng(0).normal(0, 0.003, rate)).astype("<f4")


def load(kind, count, seconds, rate, keyed):
    """Each stream has a connection of its own, and their clocks are spread evenly."""
    chance, decode, clock = random.Random(0), msgspec.msgpack.Decoder(Numbered).decode, time.perf_counter
    size = round(BLOCK_S * rate)
    blocks = [block.tobytes() for block in voice(rate)[: 50 * size].reshape(50, size)]
    period_s = 1.0 if kind == "phoneme" else BLOCK_S
    with PrivateDaemon(keyed=keyed) as daemon, Client(daemon.address, 10) as client, ExitStack() as stack:
        frames = stack.enter_context(client.subscribe()).socket
        senders = [stack.enter_context(zmq.Context.instance().socket(zmq.DEALER)) for _ in range(count)]
        for sender in senders:
            connect(sender, daemon.address.events, daemon.address.keys)
            sender.send(protocol.encode(protocol.Hello()))
            sender.recv()
        process = psutil.Process(daemon.process.pid)
        sent_s, arrived, turn = [[] for _ in senders], [], 0
        started_s, cpu_s = clock(), sum(process.cpu_times()[:2])
        while (now_s := clock() - started_s) < seconds:
            while turn * period_s / count <= now_s:
                step, number = divmod(turn, count)
                if kind == "audio":
                    message = protocol.Audio(str(number), rate, blocks[(step + number) % 50])
                else:
                    message = protocol.Phones(str(number), second_of_phones(chance) * (1 if step else 2))
                sent_s[number].append(clock())
                senders[number].send(protocol.encode(message))
                turn += 1
            try:
                for _ in range(256):
                    frames.recv(zmq.DONTWAIT)
                    arrived.append((decode(frames.recv()), clock()))
            except zmq.Again:
                time.sleep(0.001)
        cpu_s = sum(process.cpu_times()[:2]) - cpu_s
        status, memory_mb = client.status(), process.memory_info().rss / 1e6

    late_ms, counts = [], [0] * count
    for frame, at_s in arrived:
        sent = sent_s[int(frame.stream)]
        late_ms.append(1000 * (at_s - (sent[frame.index + 1] if kind == "audio" else sent[0] + frame.index * FRAME_S)))
        counts[int(frame.stream)] += 1
    lost = sum({frame.stream: frame.index + 1 for frame, _ in arrived}.values()) - len(arrived)
    median, p99, worst = np.percentile(late_ms, [50, 99, 100])
    print(
        f"{count} {kind} streams{f' at {rate} Hz' * (kind == 'audio')}, {seconds:g} s: {len(arrived)} frames "
        f"({min(counts)} for the stream with fewest), {lost} lost, {status.refused} messages refused\n"
        f"  late: median {median:.1f} ms, 99 % {p99:.1f} ms, worst {worst:.1f} ms; "
        f"{100 * np.mean(np.array(late_ms) < 18):.2f} % under 18 ms\n"
        f"  daemon: {100 * cpu_s / seconds:.0f} % of a core, {1e6 * cpu_s / len(arrived):.0f} µs a frame, "
        f"{memory_mb:.0f} MB"
    )


def visit(client, name, chance, sound):
    """What one passing client does. Half never end their stream."""
    client.open(name, language=chance.choice(["en", "fr", None]), share_input=chance.random() < 0.3)
    match chance.randrange(5):
        case 0:
            client.audio(name, sound, 44100)
        case 1:
            client.mfcc(name, np.zeros((40, 30)))
        case 2:
            client.hold(name, chance.choice(PHONES), 200)
        case 3:
            client.request(protocol.Phones(name, second_of_phones(chance)))
        case _:
            client.phones(name, [(f"no phone {name}", 10)])
    if chance.random() < 0.5:
        chance.choice([client.end, client.cancel])(name)


def soak(minutes):
    """Four new clients a second, each with a new name and a subscriber, staying for a second or two."""
    chance, sound, present, visits = random.Random(0), voice(44100), [], 0
    with PrivateDaemon() as daemon, Client(daemon.address, 10) as resident:
        process, started_s, memory_mb = psutil.Process(daemon.process.pid), time.monotonic(), []
        while (done := (time.monotonic() - started_s) / (60 * minutes)) < 1:
            visits += 1
            client = Client(daemon.address, 10)
            present.append((client, client.subscribe(f"v{visits}", inputs=True)))
            with suppress(VtliveError):
                visit(client, f"v{visits}", chance, sound)
            if len(present) > 6:
                for each in present.pop(chance.randrange(4)):
                    each.close()
            resident.hold("drone", chance.choice(PHONES))
            if done >= (len(memory_mb) + 1) / 10:
                memory_mb.append(process.memory_info().rss / 1e6)
                print(f"{done * minutes:5.1f} min: {memory_mb[-1]:.1f} MB", flush=True)
            time.sleep(0.25)
        last_mb, status = process.memory_info().rss / 1e6, resident.status()
        for client, subscriber in present:
            client.close()
            subscriber.close()
    print(
        f"{visits} clients, {status.frames} frames, {len(status.streams)} streams and {status.senders} senders left; "
        f"{memory_mb[0]:.1f} MB after the first tenth, {last_mb:.1f} MB at the end"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phonemes", type=int, default=256, metavar="STREAMS")
    parser.add_argument("--audio", type=int, default=100, metavar="STREAMS")
    parser.add_argument("--rate", type=int, nargs="+", default=[16000, 48000], metavar="HZ")
    parser.add_argument("--seconds", type=float, default=12)
    parser.add_argument("--keyed", action="store_true", help="encrypt, as a private daemon does")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="a light load of clients that come and go")
    options = parser.parse_args()
    if options.soak:
        soak(options.soak)
        return
    if options.phonemes:
        load("phoneme", options.phonemes, options.seconds, 16000, options.keyed)
    for rate in options.rate if options.audio else ():
        load("audio", options.audio, options.seconds, rate, options.keyed)


if __name__ == "__main__":
    main()
