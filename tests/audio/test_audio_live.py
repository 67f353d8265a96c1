"""From a real sounddevice stream, through a real daemon, to a subscriber."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from running_daemon import client, daemon, until_final, wait_for  # noqa: F401
from virtual_microphone import virtual_microphone  # noqa: F401

from vtlive.audio.microphone import State
from vtlive.daemon.client import Client, Subscriber, join_frames
from vtlive.daemon.microphone import MicrophoneSender
from vtlive.daemon.private import PrivateDaemon
from vtlive.engine import Frames, load_model
from vtlive.engine.replay import replay_audio

TONE = 0.2 * np.sin(2 * np.pi * 220 * np.arange(8000) / 16000)


def until(subscriber, wanted):
    """The frames up to and including the first that is wanted."""
    frames = []
    while not (frames and wanted(frames[-1])):
        frames.append(subscriber.receive(20))
        assert frames[-1] is not None and len(frames) < 2000
    return frames


@contextmanager
def mic_command(address, *options, **streams):
    command = [sys.executable, "-m", "vtlive", "mic", "--events", address.events, *options]
    with subprocess.Popen(command, text=True, **(streams or {"stderr": subprocess.PIPE})) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("mfcc", [False, True])
def test_live_frames_are_those_of_the_captured_sound(virtual_microphone, client, mfcc):
    sent, stream = [], f"live-{mfcc}"
    with client.subscribe(stream) as subscriber:
        with MicrophoneSender(client.address, stream, mfcc=mfcc, on_block=lambda *each: sent.append(each)):
            frames = until(subscriber, lambda frame: True)
            virtual_microphone.play(TONE)
            frames += until(subscriber, lambda frame: frame.level_db > -20)
            frames += until(subscriber, lambda frame: frame.level_db < -80)
        until_final(subscriber)
    live, rate = join_frames(frames), sent[0][0].sample_rate
    blocks = [block.samples for block, _ in sent]
    replayed = Frames.join(list(replay_audio(load_model("audio"), blocks, rate, 18)))
    np.testing.assert_allclose(live.contours, replayed.contours[: len(live)], atol=0.02)
    assert sent[-1][1] == pytest.approx(sum(map(len, blocks[:-1])) / rate)
    pitch_hz = np.median(live.track("pitch_hz")[live.track("level_db") > -20])
    assert np.isnan(pitch_hz) if mfcc else pitch_hz == pytest.approx(220, rel=0.01)


def test_the_stream_ends_and_begins_again_on_a_pause_and_on_unplugging(virtual_microphone, client):
    with client.subscribe("again") as subscriber, MicrophoneSender(client.address, "again") as sender:
        assert subscriber.receive(20).index == 0
        sender.paused = True
        until_final(subscriber)
        assert sender.status.state is State.PAUSED
        assert subscriber.receive(0.2) is None
        sender.paused = False
        assert subscriber.receive(20).index == 0
        virtual_microphone.unplug()
        until_final(subscriber)
        assert sender.status.state is State.UNPLUGGED
        virtual_microphone.plug_in()
        assert subscriber.receive(20).index == 0


def test_sound_made_while_the_daemon_is_suspended_is_never_shown(virtual_microphone, daemon, client):
    process = psutil.Process(daemon.process.pid)
    with client.subscribe("stall") as subscriber:
        with MicrophoneSender(client.address, "stall") as sender:
            assert subscriber.receive(20)
            process.suspend()
            try:
                wait_for(lambda: sender.status.state is State.NO_DAEMON)
                assert virtual_microphone.play(TONE).wait() == 0
                time.sleep(0.7)
            finally:
                process.resume()
            wait_for(lambda: sender.status.state is not State.NO_DAEMON)
            frames = subscriber.drain(1)
            frames += [subscriber.receive(20) for _ in range(60)]
        assert max(frame.level_db for frame in frames) < -80


def test_the_command_outlives_a_daemon_and_ends_its_stream_on_ctrl_c(virtual_microphone):
    with PrivateDaemon(keyed=False) as first:
        address = first.address
    with mic_command(address) as command, Subscriber(address, "mic") as subscriber:
        for last in (False, True):
            wait_for(lambda: "vtlive serve" in command.stderr.readline())
            with PrivateDaemon(address=address, keyed=False) as running:
                try:
                    assert subscriber.receive(30).kind == "audio"
                    if last:
                        command.send_signal(signal.SIGINT)
                        until_final(subscriber)
                        assert command.wait(20) == 0
                    else:
                        virtual_microphone.play(TONE)
                        wait_for(lambda: "Listening to" in command.stderr.readline())
                finally:
                    running.process.kill()
            while subscriber.receive(0.1):
                pass


def test_a_terminal_gets_a_level_meter(virtual_microphone, daemon):
    screen, terminal = os.openpty()
    with (
        os.fdopen(screen, "rb", 0) as shown,
        os.fdopen(terminal, "wb") as stderr,
        mic_command(daemon.address, "--mfcc", stderr=stderr),
    ):
        virtual_microphone.play(np.tile(TONE, 60))
        wait_for(lambda: re.search(rb"\[#{21,22} +]  -17 dB", shown.read(4096)))


def test_a_refusal_stops_the_command_with_its_cause(virtual_microphone, daemon):
    with Client(daemon.address, 20) as owner:
        owner.open("taken")
        with mic_command(daemon.address, "--stream", "taken") as command:
            assert "belongs to another sender" in command.communicate(timeout=30)[1].splitlines()[-1]
            assert command.returncode == 1
