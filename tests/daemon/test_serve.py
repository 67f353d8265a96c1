"""The real daemon, spoken to in raw msgpack."""

import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from raw_peer import RawPeer
from running_daemon import client, daemon, silent_address, wait_for  # noqa: F401

from vtlive.daemon.client import Address, Client, NoDaemonError, join_frames
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.wire import decode_frame, encode_frame
from vtlive.engine import Frames, animate, load_model
from vtlive.errors import VtliveError
from vtlive.tract import ARTICULATORS, TRACT_VARIABLES

PHONES = [("HH", 60), ("AH0", 70.5), ("L", 80), ("OW1", 150)]


def test_welcome_describes_the_daemon(daemon):
    with RawPeer(daemon.address) as peer:
        welcome = peer.ask(type="hello", unknown={"fields": ["are", "ignored"]})
    assert (welcome["type"], welcome["protocol_version"]) == ("welcome", 1)
    assert {model["kind"] for model in welcome["models"]} == {"phonemes", "audio"}
    assert tuple(welcome["articulators"]) == ARTICULATORS
    assert welcome["mfcc"]["hop"] == 288
    assert welcome["limits"]["streams"] >= 256


def test_frames_follow_the_contract_and_equal_replay(daemon):
    with RawPeer(daemon.address, b"frame/raw/") as peer:
        phones = [{"phone": phone, "duration_ms": ms, "pitch_hz": 200} for phone, ms in PHONES]
        peer.send(type="phones", stream="raw", phones=phones, alphabet="arpabet")
        peer.send(type="end", stream="raw")
        topics, frames = zip(*peer.until_final(), strict=True)
        assert not peer.events.poll(0)
    assert set(topics) == {b"frame/raw/"}
    assert [(frame["index"], frame["time_s"]) for frame in frames] == [(k, k * 0.018) for k in range(len(frames))]
    assert tuple(frames[0]["tract_variables"]) == TRACT_VARIABLES
    assert set(frames[0]) == {
        *load_model("phonemes").signal_names,
        "stream",
        "index",
        "time_s",
        "final",
        "contours",
        "tract_variables",
        "kind",
        "phone",
    }
    assert frames[6]["pitch_hz"] == 200
    contours = np.array([np.frombuffer(frame["contours"], "<f4").reshape(11, 50, 2) for frame in frames])
    replayed = animate(PHONES, alphabet="arpabet")
    np.testing.assert_allclose(contours[: len(replayed)], replayed.contours, atol=2e-3)


def test_a_frame_names_articulators_that_are_not_the_standard_ones():
    rest = load_model("phonemes").rest
    fewer = Frames(7, ARTICULATORS[:3], rest.contours[:, :3], rest.tract_variables, rest.signals, ["a"])
    back = decode_frame(encode_frame("s", fewer)).as_frames()
    assert (back.first, back.articulators, back.phones) == (7, ARTICULATORS[:3], ["a"])
    np.testing.assert_array_equal(back.contours, fewer.contours)


def test_the_client_speaks_and_raises_refusals(client):
    frames = join_frames(list(client.say([("b", 72), ("u", np.float32(90), 180)], language="fr")))
    assert frames.phones[:10] == ["b"] * 4 + ["u"] * 5 + [""]
    with pytest.raises(VtliveError, match="'!' is not a phone"):
        client.phones("s", [("!", 10)])
    with pytest.raises(VtliveError, match="duration_ms"):
        client.phones("s", [("a", -1)])
    with pytest.raises(VtliveError, match="mono floats"):
        client.audio("s", np.zeros(100, np.int16), 16000)
    with pytest.raises(VtliveError, match="sample rate"):
        client.audio("s", np.zeros(100), 16)
        client.hello()


def test_status_lists_a_held_stream(daemon, client):
    client.hold("drone", "a")
    command = [sys.executable, "-m", "vtlive", "status", "--events", daemon.address.events]
    text = subprocess.check_output(command, text=True)
    assert "lateness" in text and "drops" in text
    assert any(line.split()[:2] == ["drone", "holding"] for line in text.splitlines())
    client.end("drone")


def test_an_added_model_becomes_the_default_and_the_shipped_one_stays(tmp_path):
    shipped = load_model("phonemes")
    folder = shutil.copytree(shipped.folder, tmp_path / "lab")
    (folder / "model.json").write_text(json.dumps({**json.loads((folder / "model.json").read_bytes()), "name": "lab"}))
    with PrivateDaemon("--model", folder, "--lookahead", 54) as own, Client(own.address, 20) as sender:
        assert {model.lookahead_ms for model in sender.hello().models} == {54}
        sender.hold("one", "a")
        sender.open("two", model=shipped.name)
        sender.hold("two", "a")
        assert [each.model for each in sender.status().streams] == ["lab", shipped.name]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to a child")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_stream_and_exits_cleanly(number, capfd):
    with PrivateDaemon() as own, Client(own.address, 20) as sender, sender.subscribe() as subscriber:
        sender.hold("secret", "ʒ")
        with pytest.raises(VtliveError):
            sender.hold("secret", "confidential")
        own.process.send_signal(number)
        wait_for(lambda: any(frame.final for frame in subscriber.drain()))
        assert own.process.wait(30) == 0
        assert own.process.stdout.read() == capfd.readouterr().err == ""  # so no speech is ever logged


def test_a_private_daemon_runs_no_file_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit('a script of the user')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    with PrivateDaemon() as own, Client(own.address, 20) as sender:
        assert sender.hello().models


def test_a_private_daemon_dies_with_its_parent():
    code = "from vtlive.daemon.private import *; d = PrivateDaemon(); print(d.process.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(gone)


def test_without_a_daemon_the_client_says_how_to_start_one(silent_address):
    with Client(silent_address, 0.05) as sender:
        assert not sender.audio("s", np.zeros(10), 16000)
        with pytest.raises(NoDaemonError, match="vtlive serve"):
            sender.hello()
    with pytest.raises(VtliveError, match="not an endpoint"):
        Client(Address("5570"))
