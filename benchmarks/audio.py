"""Sound in, frames out: delay and CPU through a real stream on a virtual microphone, and batch speed.

python benchmarks/audio.py [--seconds 10] [--sound FILE]
python benchmarks/audio.py --hour [--sound FILE]     an hour at 44.1 kHz, offline: drift, memory, accuracy
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the figures are for one core
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np
import psutil
from virtual_microphone import VirtualMicrophone

from vtlive import FRAME_S
from vtlive.audio.analysis import Analyser, analyse
from vtlive.audio.file import open_audio, read_audio, write_wav
from vtlive.audio.microphone import BLOCK_S
from vtlive.audio.resample import resample
from vtlive.daemon.client import Client
from vtlive.daemon.microphone import MicrophoneSender
from vtlive.daemon.private import PrivateDaemon
from vtlive.engine import AudioStream, load_model
from vtlive.engine.replay import replay_audio
from vtlive.phones.speak import speak

RATE = 44100
PASSAGE_S = 9  # a whole number of frames and of samples, so that every repeat has the same frames
TEXT = "The rabbit took the cat to see the shore. Five blue sheep were eating a heap of good food near the old barn."


def passage(path):
    if path:
        samples, _ = read_audio(path, RATE)
    else:
        speech = speak(TEXT)
        samples = resample(speech.samples, speech.sample_rate, RATE)
    return np.resize(samples, PASSAGE_S * RATE)


def receive(subscriber, seconds):
    """(time_s, arrival) of the frames of that many seconds, after a second for everything to start."""
    arrivals = []
    while not arrivals or arrivals[-1][0] < 1 + seconds:
        frame = subscriber.receive(20) or sys.exit("no frame came")
        arrivals.append((frame.time_s, time.perf_counter()))
    return np.array([arrival for arrival in arrivals if arrival[0] >= 1])


def delay(client, seconds, mfcc):
    callbacks, stream = [], f"delay-{mfcc}"

    def note(block, time_s):
        share_s = len(block.samples) / block.sample_rate / len(block.callbacks_s)
        callbacks.extend((time_s + n * share_s, called_s) for n, called_s in enumerate(block.callbacks_s))

    with client.subscribe(stream) as subscriber, MicrophoneSender(client.address, stream, mfcc=mfcc, on_block=note):
        time_s, arrived_s = receive(subscriber, seconds).T
    starts_s, called_s = np.array(callbacks).T
    delay_ms = 1000 * (arrived_s - called_s[np.searchsorted(starts_s, time_s + 1e-9, "right") - 1])
    median, p95, p99 = np.percentile(delay_ms, [50, 95, 99])
    print(f"  callback to subscriber: median {median:.1f} ms (bar 36), p95 {p95:.1f}, p99 {p99:.1f}")


def cpu(client, daemon_process, seconds, mfcc):
    stream = f"cpu-{mfcc}"
    command = [sys.executable, "-m", "vtlive", "mic", "--events", client.address.events, "--stream", stream]
    with client.subscribe(stream) as subscriber:
        sender = psutil.Popen(command + ["--mfcc"] * mfcc, stderr=subprocess.DEVNULL)
        try:
            receive(subscriber, 0)
            sender.cpu_percent(), daemon_process.cpu_percent()
            receive(subscriber, seconds)
            mic, serve = sender.cpu_percent(), daemon_process.cpu_percent()
        finally:
            sender.terminate()
            sender.wait()
    print(f"  share of a core, whole processes: mic {mic:.1f} % + daemon {serve:.1f} % = {mic + serve:.1f} % (bar 3)")


def live(sound, seconds):
    with VirtualMicrophone() as microphone, PrivateDaemon(keyed=False) as daemon, Client(daemon.address, 20) as client:
        daemon_process = psutil.Process(daemon.process.pid)
        microphone.play(np.resize(sound, round(4 * (seconds + 4) * RATE)), RATE)
        for mfcc in (False, True):
            print(f"Live, one stream of {'MFCC frames' if mfcc else 'audio'}, {seconds:g} s:")
            delay(client, seconds / 2, mfcc)
            cpu(client, daemon_process, seconds, mfcc)


def cpu_s(work):
    started_s = time.process_time()
    work()
    return time.process_time() - started_s


def batch(sound):
    model = load_model("audio")
    blocks = np.array_split(sound, round(PASSAGE_S / FRAME_S))
    analyser, stream = Analyser(RATE), AudioStream(model)
    features_us = 1e6 * cpu_s(lambda: [analyser.push(block) for block in blocks]) / len(blocks)
    both_s = cpu_s(lambda: [stream.push_audio(b, RATE) or (stream.ready and stream.take(stream.ready)) for b in blocks])
    print(f"A frame at a time with no waiting between: features {features_us:.0f} µs a frame; ", end="")
    print(f"with the model, {100 * both_s / PASSAGE_S:.1f} % of a core")
    for rate, repeats in ((16000, 1), (16000, 20), (RATE, 20)):
        samples = np.tile(resample(sound, RATE, rate), repeats)
        features, replay = (repeats * PASSAGE_S / spent_s for spent_s in replay_cpu_s(model, samples, rate))
        print(f"Batch, {repeats * PASSAGE_S} s at {rate} Hz: features {features:.0f}× real time; ", end="")
        print(f"WAV file to frames {replay:.0f}× (bar 300)")


def replay_cpu_s(model, samples, rate):
    with tempfile.TemporaryDirectory() as folder:
        write_wav(path := Path(folder) / "speech.wav", samples, rate)
        replay_s = cpu_s(lambda: sum(map(len, replay_audio(model, open_audio(path).blocks(), rate))))
    return cpu_s(lambda: analyse(samples, rate)), replay_s


def hour(sound):
    """One stream hears the passage 400 times, in a microphone's blocks; a late repeat must match an early one."""
    stream, block = AudioStream(load_model("audio")), round(BLOCK_S * RATE)
    frames_each, repeats = round(PASSAGE_S / FRAME_S), 3600 // PASSAGE_S
    memory_mb = []
    for repeat in range(repeats):
        for first in range(0, len(sound), block):
            stream.push_audio(sound[first : first + block], RATE)
        frames = stream.take(stream.ready)
        if repeat == 10:
            early = frames
        if repeat > 10:
            memory_mb.append(psutil.Process().memory_info().rss / 1e6)
    stream.end()
    late = frames
    tongue_mm = np.linalg.norm(late.contour("tongue") - early.contour("tongue"), axis=-1)
    level_db = np.abs(late.track("level_db") - early.track("level_db")).max()
    print(f"One hour at {RATE} Hz: {stream.input_frames} frames of {repeats * frames_each} expected")
    print(
        f"  the last repeat against the eleventh: {(late.first - early.first) % frames_each} frames of drift, ", end=""
    )
    print(f"level within {level_db:.4f} dB, tongue {np.sqrt(np.mean(tongue_mm**2)):.4f} mm RMS")
    quarters = ", ".join(f"{max(quarter):.1f}" for quarter in np.array_split(memory_mb, 4))
    print(f"  peak memory in each quarter of the hour: {quarters} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hour", action="store_true")
    parser.add_argument("--seconds", type=float, default=10, help="length of each live CPU run")
    parser.add_argument("--sound", type=Path, help="speech to use in place of espeak-ng's")
    arguments = parser.parse_args()
    speech = passage(arguments.sound)
    if arguments.hour:
        hour(speech)
    else:
        batch(speech)
        live(speech, arguments.seconds)
