import shutil
import subprocess
from itertools import groupby

import numpy as np
import pytest
from osc_receiver import free_port, receiver  # noqa: F401
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from running_daemon import client, until_final  # noqa: F401

from vtlive.daemon.client import join_frames
from vtlive.daemon.osc.command_socket import CommandSocket
from vtlive.daemon.private import PrivateDaemon
from vtlive.errors import VtliveError


@pytest.fixture(scope="module")
def daemon():
    port = free_port()
    with PrivateDaemon("--osc-in", port) as running:
        running.osc_port = port
        yield running


@pytest.fixture
def send(daemon, receiver):
    """Send bytes, or commands such as ("s/hold", "a") in one bundle, from the receiver's socket."""

    def deliver(*commands):
        bundle = OscBundleBuilder(IMMEDIATELY)
        for command in commands:
            if not isinstance(command, bytes):
                bundle.add_content(build_msg(f"/vtlive/{command[0]}", list(command[1:])))
        data = commands[0] if isinstance(commands[0], bytes) else bundle.build().dgram
        receiver.socket.sendto(data, ("127.0.0.1", daemon.osc_port))

    return deliver


def phones_of(frames):
    return [phone for phone, _ in groupby(frame.phone for frame in frames) if phone]


def until(subscriber, condition):
    while not condition(frame := subscriber.receive(30)):
        pass
    return frame


def test_phones_give_the_frames_that_zeromq_gives(client, send):
    expected = join_frames(list(client.say([("t", 90), ("u", 120, 200.0), ("S", 72)], "fr", "xsampa")))
    with client.subscribe("a") as frames:
        settings = ("a/open", "language", "fr", "alphabet", "xsampa")
        send(settings, ("a/phones", "t", 90, "u", 120.0, 200, "S", 72), ("a/end",))
        found = join_frames(until_final(frames))
    np.testing.assert_allclose(found.contours, expected.contours, atol=1e-3)
    assert found.track("pitch_hz")[8] == 200


def test_what_follows_text_waits_for_it(client, send):
    with client.subscribe("b") as frames:
        send(("b/text", "see", 2.0), ("b/phones", "m", 60), ("b/end", 1.0))
        said = phones_of(until_final(frames))
    assert [phone[0] for phone in said] == [*"situm"]


def test_cancel_drops_text_that_is_still_being_prepared(client, send):
    with client.subscribe("c") as frames:
        send(("c/text", "ah " * 40), ("c/cancel",), ("c/text", "me"), ("c/end",))
        assert [phone[0] for phone in phones_of(until_final(frames))] == [*"mi"]


def test_a_held_note_changes_pitch_and_level(client, send):
    with client.subscribe("d") as frames:
        send(("d/hold", "i", 220, -12))
        first = until(frames, lambda frame: frame.index == 15)
        assert (first.phone, first.pitch_hz, first.level_db) == ("i", 220, -12)
        send(("d/pitch", 330.0), ("d/level", -30))
        changed = until(frames, lambda frame: frame.level_db == -30)
        assert (changed.phone, changed.pitch_hz) == ("i", 330)
        send(("d/hold", "a"))
        until(frames, lambda frame: frame.phone == "a")
        moved_mm = np.abs(frames.receive(30).contours_mm - changed.contours_mm).max()
        assert moved_mm > 1  # by the second frame of the new phone
        send(("d/end",))
        assert until_final(frames)[-1].level_db == -90


@pytest.mark.skipif(not shutil.which("oscsend"), reason="needs liblo's tools")
def test_oscsend_keeps_its_stream_from_one_call_to_the_next(daemon, client):
    with client.subscribe("e") as frames:
        for command in (["/vtlive/e/phones", "sf", "ʃ", "100"], ["/vtlive/e/end"]):
            subprocess.run(["oscsend", "127.0.0.1", str(daemon.osc_port), *command], check=True)
        assert phones_of(until_final(frames)) == ["ʃ"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (("f/phones", "a", 90, "$", 90), r"'$' is not a phone in IPA (phone 2 of 2)"),
        (("f/phones", "a", -1), "duration_ms"),
        (("f/phones", "a", float("nan")), "duration_ms"),
        (("f/phones", "a", 400_000, "i", 400_000), "at most 600 s"),
        (("f/phones", "a", "i"), "its duration in ms"),
        (("f.g/hold", "a"), "stream"),
        (("f/hold", "a", True), "`hold` takes"),
        (("f/pitch", 1e9), "pitch_hz"),
        (("f/open", "language", "fr", "tempo", 3), "`open` takes"),
        (("f/open", "alphabet", "morse"), "alphabet"),
        (("f/text", "a" * 20_000), "limit"),
        (("f/sing",), "hold"),
        (b"/vtlive/f/hold\0\0," + b"[" * 2001 + b"]" * 2001 + b"\0", "`hold` takes"),
        (b"hello", "not an OSC message"),
        (b"/vtlive/f/text\0\0,s\0\0\xe9\0\0\0", "UTF-8"),
        (b"#bundle\0" + bytes(8) + b"\xff\xff\xff\xfc", "cut short"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_is_answered_and_changes_nothing(client, send, receiver, command, named):
    send(command)
    ((address, (text,)),) = receiver.messages()
    assert address == "/vtlive/error"
    assert named in text
    assert not client.has_stream("f")


def test_a_zeromq_sender_keeps_its_stream(client, send, receiver):
    client.hold("g", "a")
    send(("g/cancel",))
    assert "another sender" in receiver.messages()[0][1][0]


def test_a_port_alone_is_loopback_and_a_busy_one_is_refused(receiver):
    listener = CommandSocket(str(free_port()), print)
    assert listener.socket.getsockname()[0] == "127.0.0.1"
    listener.close()
    with pytest.raises(VtliveError, match="cannot listen for OSC"):
        CommandSocket(str(receiver.port), print)
