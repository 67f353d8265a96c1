import itertools
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from running_daemon import client, daemon, silent_address, until_final, wait_for  # noqa: F401
from virtual_microphone import virtual_microphone  # noqa: F401

from vtlive.audio.analysis import analyse
from vtlive.audio.file import write_wav
from vtlive.audio.microphone import Microphone
from vtlive.audio.speaker import Playback
from vtlive.audio.stretch import stretch, stretch_blocks
from vtlive.daemon.client import Client, join_frames
from vtlive.daemon.playback import play_phones, play_source
from vtlive.daemon.private import PrivateDaemon
from vtlive.engine import Frames, animate
from vtlive.engine.retime import Retimer
from vtlive.files.source import open_source
from vtlive.phones import TimedPhone, parse_phone

VOICE = (0.2 * np.sin(2 * np.pi * 150 * np.arange(8000) / 16000) ** 9).astype(np.float32)


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "hello.csv"
    path.write_text("phone,duration_ms\nHH,360\nIH0,50.5\nL,70\nOW1,120\n")
    return path


@pytest.fixture(scope="module")
def lab_daemon():
    with PrivateDaemon("--lookahead", 0) as running:
        yield running


def vtlive(address, *arguments):
    """The command, finding its daemon through the environment."""
    environment = {**os.environ, "VTLIVE_EVENTS": address.events, "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "vtlive", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=60)


def assert_equals_replay(played, source):
    replayed = Frames.join(list(source.frames()))
    np.testing.assert_allclose(join_frames(played).contours[: len(replayed)], replayed.contours, atol=2e-3)


def test_playing_an_annotation_equals_replay(daemon, client, labels):
    with client.subscribe("play") as subscriber:
        assert vtlive(daemon.address, "play", labels).returncode == 0
        assert_equals_replay(until_final(subscriber), open_source(labels))


def test_playing_a_sound_equals_replay(client, tmp_path):
    write_wav(tmp_path / "voice.wav", VOICE, 16000)
    source = open_source(tmp_path / "voice.wav", lookahead_ms=72)
    with client.subscribe("play") as subscriber:
        play_source(client, source, lookahead_ms=72, mute=True)
        assert_equals_replay(until_final(subscriber), source)


def test_real_textgrids_equal_replay(client, data):
    sources = {path.stem: open_source(path) for path in sorted((data / "xray").glob("*.TextGrid"))[::8]}
    played = {name: [] for name in sources}
    with client.subscribe() as subscriber:
        for name, source in sources.items():
            client.open(name, language=source.language)
            client.phones(name, source.phones)
        while min(map(len, played.values())) < 250:
            frame = subscriber.receive(30)
            played[frame.stream].append(frame)
    for name, source in sources.items():
        client.cancel(name)
        replayed = next(source.frames())[:250]
        np.testing.assert_allclose(join_frames(played[name][:250]).contours, replayed.contours, atol=2e-3)


def test_a_loop_in_slow_motion_runs_until_it_is_stopped(daemon, client, labels):
    stop, source = threading.Event(), open_source(labels)
    with Client(daemon.address, 20) as player, client.subscribe("loop") as subscriber, ThreadPoolExecutor() as pool:
        playing = pool.submit(play_source, player, source, "loop", speed=0.5, loop=True, stop=stop)
        try:
            first = until_final(subscriber)
            assert subscriber.receive(30).index == 0
        finally:
            stop.set()
        playing.result()
        until_final(subscriber)
    assert_equals_replay(first[::2], source)


@pytest.mark.parametrize("name", ["hello.csv", "voice.wav"])
def test_any_speed_shows_the_movement_of_the_daemons_own_lookahead(lab_daemon, labels, name):
    write_wav(labels.with_name("voice.wav"), VOICE, 16000)
    source, played = open_source(labels.with_name(name)), {}
    with Client(lab_daemon.address, 20) as player, player.subscribe() as subscriber:
        for speed in (1, 0.5, 2):
            play_source(player, source, speed=speed, mute=True)
            played[speed] = join_frames(until_final(subscriber)).contours
    np.testing.assert_allclose(played[0.5][::2], played[1], atol=2e-3)
    np.testing.assert_allclose(played[2][:-1], played[1][:-1:2], atol=2e-3)
    shipped = Frames.join(list(source.frames())).contours
    assert np.abs(played[1][: len(shipped)] - shipped).max() > 0.1


def test_playing_goes_on_from_the_present_after_a_restart():
    stop, phones = threading.Event(), [TimedPhone(parse_phone("i"), 300), TimedPhone(parse_phone("a"), 3_600_000)]
    with (
        PrivateDaemon() as first,
        Client(first.address, 30) as player,
        player.subscribe() as subscriber,
        ThreadPoolExecutor() as pool,
    ):
        playing = pool.submit(play_phones, player, "long", phones, None, stop)
        try:
            wait_for(lambda: (frame := subscriber.newest()) and frame.phone == "a")
            first.process.kill()
            first.process.wait()
            wait_for(lambda: not subscriber.connected)
            subscriber.drain()
            with PrivateDaemon(address=first.address):
                assert subscriber.receive(30).phone == "a"
                stop.set()
                playing.result()
        finally:
            stop.set()


def test_say_prints_the_transcription_and_moves_the_tract(daemon, client):
    with client.subscribe("say") as subscriber:
        result = vtlive(daemon.address, "say", "rose", "--language", "fr", "--rate", "2", "--mute")
        assert result.stdout.replace("ˈ", "").strip() == "ʁoz"
        assert {frame.phone for frame in until_final(subscriber)} == {"", "ʁ", "o", "z"}


def test_the_sound_reaches_the_speaker(client, virtual_microphone):
    def loud():
        return (block := microphone.read()) is not None and np.abs(block.samples).max() > 0.1

    phones = [TimedPhone(parse_phone("a"), 500)]
    with Microphone(None) as microphone, ThreadPoolExecutor() as pool:
        wait_for(microphone.read)
        playing = pool.submit(play_phones, client, "heard", phones, (VOICE, 16000))
        wait_for(loud)
        playing.result()


def test_an_endless_sound_is_read_only_a_little_ahead(virtual_microphone):
    read = itertools.count()
    blocks = stretch_blocks((VOICE for _ in read), 16000, 2)
    with Microphone(None) as microphone, Playback(blocks, 16000) as playback:
        wait_for(lambda: playback.position_s > 0.5)
        wait_for(lambda: (block := microphone.read()) is not None and np.abs(block.samples).max() > 0.1)
        assert next(read) * len(VOICE) / 16000 / 2 < playback.position_s + 15


def test_say_without_a_daemon_says_how_to_start_one(silent_address):
    result = vtlive(silent_address, "say", "--ipa", "pa")
    assert result.returncode == 1 and "vtlive serve" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("speed", [0.25, 0.7, 4])
def test_retiming_is_the_same_in_any_runs_and_sound_keeps_its_pitch(speed):
    frames = animate([("m", 200), ("a", 300)])
    whole, parts = (
        Frames.join(list(map(Retimer(speed).push, runs))) for runs in ([frames], [frames[:1], frames[1:7], frames[7:]])
    )
    assert len(whole) == int((len(frames) - 1) / speed) + 1
    np.testing.assert_allclose(parts.contours, whole.contours, atol=1e-4)
    sound = stretch(VOICE, 16000, speed)
    assert len(sound) == round(len(VOICE) / speed)
    np.testing.assert_array_equal(np.concatenate(list(stretch_blocks(np.array_split(VOICE, 99), 16000, speed))), sound)
    assert np.median(analyse(sound, 16000).pitch_hz) == pytest.approx(150, rel=0.03)
