"""Peers and surroundings that misbehave."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import zmq
from raw_peer import RawPeer
from running_daemon import client, daemon, until_final, wait_for  # noqa: F401

from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.client import Client, join_frames
from vtlive.daemon.private import ANY_PORT, PrivateDaemon
from vtlive.engine import animate, load_model
from vtlive.errors import VtliveError

WORD = [("s", 90), ("u", 160), ("p", 90)]


def assert_is_word(frames):
    replayed = animate(WORD)
    assert [frame.index for frame in frames] == list(range(len(frames)))
    np.testing.assert_allclose(join_frames(frames).contours[: len(replayed)], replayed.contours, atol=2e-3)


def speak(sender, stream):
    sender.open(stream, delay_ms=200)  # so that `end` is a lookahead early however busy the machine
    sender.phones(stream, WORD)
    sender.end(stream)


def test_a_subscriber_that_stops_reading_harms_no_one_and_is_counted(daemon, client):
    with zmq.Context() as context, context.socket(zmq.SUB) as stalled, client.subscribe("good") as good:
        stalled.rcvhwm, stalled.rcvbuf, stalled.linger = 1, 4096, 0
        stalled.subscribe(b"")
        stalled.connect(daemon.address.frames)
        for number in range(8):
            client.mfcc(f"bulk{number}", np.zeros((1000, 30)))
        wait_for(lambda: client.status().drops)
        speak(client, "good")
        assert_is_word(until_final(good))


def test_a_flood_leaves_another_stream_unchanged(daemon, client):
    with client.subscribe("calm") as calm, RawPeer(daemon.address) as flood:
        speak(client, "calm")
        for _ in range(5000):
            flood.send(type="phones", stream="flood", phones=[{"phone": "a", "duration_ms": 1000}])
        assert_is_word(until_final(calm))
        assert "at most 600 s" in flood.reply()["message"]
        flood.send(type="cancel", stream="flood")


def test_a_sender_that_vanishes_is_played_out_and_its_hold_released(daemon, client):
    with client.subscribe("left") as left, client.subscribe("held") as held:
        with RawPeer(daemon.address) as peer:
            peer.send(type="hold", stream="held", phone="a")
            peer.send(type="phones", stream="left", phones=[{"phone": "o", "duration_ms": 540}])
        assert [frame.phone for frame in until_final(left)].count("o") == 30
        assert until_final(held)[-1].phone == ""


def test_two_senders_cannot_share_a_name(daemon, client):
    with client.subscribe("mine") as subscriber, RawPeer(daemon.address) as other:
        client.open("mine", delay_ms=200)
        refusal = other.ask(type="cancel", stream="mine")
        assert (refusal["type"], refusal["stream"]) == ("error", "mine")
        speak(client, "mine")
        assert_is_word(until_final(subscriber))
        assert other.ask(type="open", stream="mine", id=4) == {"type": "ok", "id": 4}


def test_cancel_end_and_new_phones_back_to_back(daemon, client):
    with client.subscribe("again") as subscriber, RawPeer(daemon.address) as peer:
        peer.send(type="phones", stream="again", phones=[{"phone": "a", "duration_ms": 60_000}])
        peer.send(type="cancel", stream="again")
        peer.send(type="end", stream="again")
        peer.send(type="open", stream="again", delay_ms=200)
        peer.send(type="phones", stream="again", phones=[{"phone": p, "duration_ms": ms} for p, ms in WORD])
        peer.send(type="end", stream="again")
        until_final(subscriber)
        assert_is_word(until_final(subscriber))


def test_clients_outlive_a_killed_daemon_and_keep_their_options():
    with PrivateDaemon() as first, Client(first.address, 20) as sender, sender.subscribe() as subscriber:
        sender.open("s", language="en")
        sender.hold("s", "r")
        assert subscriber.receive(30).phone == "ɹ"
        first.process.kill()
        wait_for(lambda: not subscriber.connected)
        first.process.wait()
        subscriber.drain()
        with PrivateDaemon(address=first.address):
            sender.hold("s", "r")
            assert subscriber.newest(30).phone == "ɹ"
            assert subscriber.connected


def test_a_daemon_suspended_for_ten_seconds_catches_up_and_loses_nothing():
    with (
        PrivateDaemon(keyed=False) as own,
        Client(own.address, 20) as sender,
        sender.subscribe() as subscriber,
        RawPeer(own.address) as peer,
    ):
        phone = {"type": "phones", "stream": "s", "phones": [{"phone": "a", "duration_ms": 1800}]}
        peer.ask(**phone, id=1)
        sender.audio("mic", np.zeros(16000), 16000)
        sender.hello()
        process = psutil.Process(own.process.pid)
        process.suspend()
        try:
            for _ in range(5):
                peer.send(**phone)
                assert sender.audio("mic", np.zeros(32000), 16000)
                time.sleep(2)
        finally:
            process.resume()
        peer.send(type="end", stream="s")
        sender.end("mic")
        frames = until_final(subscriber) + until_final(subscriber)
    spoken, heard = ([frame for frame in frames if frame.stream == name] for name in ("s", "mic"))
    assert [(frame.index, frame.phone) for frame in spoken] == [(k, "a" if k < 600 else "") for k in range(620)]
    assert [frame.index for frame in heard] == list(range(612 + 20))


def test_a_port_in_use_is_named(daemon):
    command = [sys.executable, "-m", "vtlive", "serve", "--events", ANY_PORT, "--frames", daemon.address.frames]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert f"{daemon.address.frames} is already in use" in result.stderr and "Traceback" not in result.stderr


def test_a_damaged_or_newer_model_stops_the_start(tmp_path):
    folder = shutil.copytree(load_model("phonemes").folder, tmp_path / "model")
    (folder / "encoder.onnx").write_bytes((folder / "encoder.onnx").read_bytes()[:1000])
    with pytest.raises(VtliveError, match="not a whole vtlive model folder"):
        Catalogue([folder])
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(VtliveError, match="upgrade vtlive"):
        Catalogue([folder])
