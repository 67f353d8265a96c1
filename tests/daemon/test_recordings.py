import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running_daemon import client, daemon, until_final, wait_for  # noqa: F401

from vtlive.daemon.client import join_frames
from vtlive.daemon.playback import play_source
from vtlive.daemon.protocol import PhoneEvent
from vtlive.daemon.recorder import Recorder
from vtlive.daemon.wire import SharedInput, decode_frame, encode_frame
from vtlive.engine import Frames, animate
from vtlive.errors import VtliveError
from vtlive.files.recording import Recording
from vtlive.files.source import open_source

SPOKEN = animate([("m", 90), ("a", 180), ("p", 72)])  # 20 frames
VOICE = (0.2 * np.sin(2 * np.pi * 150 * np.arange(13230) / 44100) ** 9).astype(np.float32)


def frame(index, final=False, stream="s"):
    return decode_frame(encode_frame(stream, SPOKEN, index, final))


def write(path, items, **options):
    with Recorder(path, **options) as recorder:
        for item in items:
            recorder.add(frame(item) if isinstance(item, int) else item)
    return Recording(path)


@contextmanager
def recording_command(daemon, path, *arguments, before=""):
    code = f"{before}\nfrom vtlive.cli import main; main()"
    command = [sys.executable, "-c", code, "record", "-o", path, "--frames", daemon.address.frames, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "waiting" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def test_sound_and_frames_are_recorded_and_played_again(daemon, client, tmp_path):
    path = tmp_path / "take.vtrec"
    with recording_command(daemon, path, "--once", "--stream", "mic") as process, client.subscribe("mic") as live:
        client.open("mic", share_input=True)
        for piece in np.array_split(VOICE, 7):
            client.audio("mic", piece, 44100)
        client.end("mic")
        heard = join_frames(until_final(live))
        assert "no gaps, with its input" in process.communicate(timeout=30)[0]
    samples, rate = Recording(path).sound()
    assert rate == 44100 and np.array_equal(samples[: len(VOICE)], VOICE)
    source = open_source(path)
    assert source.audio_path.is_file()
    with client.subscribe("play") as subscriber:
        play_source(client, source, mute=True)
        played = until_final(subscriber)
    assert {each.kind for each in played} == {"audio"}
    np.testing.assert_array_equal(join_frames(played[:-1]).contours, heard.contours)
    np.testing.assert_array_equal(join_frames(played[:-1]).signals, heard.signals)


def test_a_killed_recorder_leaves_all_that_it_had(daemon, client, tmp_path):
    path = tmp_path / "killed.vtrec"
    with recording_command(daemon, path, "--stream", "held"):
        client.hold("held", "a")
        seen = wait_for(lambda: path.exists() and (length := Recording(path).length) > 10 and length)
    client.cancel("held")
    recording = Recording(path)
    assert recording.length >= seen and not recording.gaps
    assert recording.phones() is None and recording.sound() is None


@pytest.mark.skipif(os.name != "posix", reason="fills the disk by way of a limit on file size")
def test_a_full_disk_is_reported_and_what_fitted_opens(daemon, client, tmp_path):
    path, limit = tmp_path / "full.vtrec", "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (52_000, 52_000))"
    with recording_command(daemon, path, "--stream", "full", before=limit) as process:
        client.hold("full", "a")
        message = process.communicate(timeout=30)[1]
    client.cancel("full")
    assert process.returncode == 1 and "are safe" in message and "Traceback" not in message
    assert len(Frames.join(list(Recording(path)))) == 11  # of about 4,530 bytes each


def test_lost_frames_keep_their_place_and_are_reported(tmp_path, caplog):
    said = []
    recording = write(tmp_path / "gap.vtrec", [3, 4, 5, 9, 10, 0, 1], report=said.append)
    assert [(gap.position, gap.frames) for gap in recording.gaps] == [(3, 3), (8, None)]
    assert said[1:] == recording.problems
    frames = Frames.join(list(open_source(recording.path).frames()))
    assert "a gap of 3 frames" in caplog.text and "unknown length" in caplog.text
    assert np.flatnonzero(np.isnan(frames.track("LA"))).tolist() == [3, 4, 5]
    np.testing.assert_array_equal(frames.contours[6:8], SPOKEN.contours[9:11])


def test_utterances_follow_one_another_with_the_phones_that_were_played(tmp_path):
    def phones(start_ms, *events):
        return SharedInput(start_ms, [PhoneEvent(*event) for event in events], stream="s")

    first = [phones(0, ("a", 40), ("i", 900), ("u", 100)), 0, 1, 2, phones(54), 3, frame(4, final=True)]
    recording = write(tmp_path / "two.vtrec", [*first, frame(0, stream="other"), phones(0, ("o", 30, 200)), 0, 1])
    assert (recording.length, recording.gaps) == (7, [])
    played = [(timed.phone.symbol, timed.duration_ms, timed.pitch_hz) for timed in recording.phones()]
    assert played == [("a", 40, None), ("i", 14, None), ("", 36, None), ("o", 30, 200), ("", 6, None)]


def test_mfcc_frames_line_up_when_the_recorder_joins_late(tmp_path):
    mfcc = np.arange(120, dtype="<f4").reshape(4, 30)
    recording = write(tmp_path / "late.vtrec", [SharedInput(4 * 18, mfcc=mfcc.tobytes(), stream="s"), 5, 6])
    np.testing.assert_array_equal(recording.mfcc(), mfcc[1:3])


def test_an_existing_file_is_replaced_only_when_told_and_once_frames_come(tmp_path):
    path = write(tmp_path / "old.vtrec", range(5)).path
    with pytest.raises(VtliveError, match="--overwrite"):
        Recorder(path)
    assert write(path, [], overwrite=True).length == 5
    assert write(path, [0], overwrite=True).length == 1
    assert list(tmp_path.iterdir()) == [path]


def test_overwriting_replaces_only_a_recording(tmp_path):
    (tmp_path / "notes.vtrec").write_text("kept")
    (tmp_path / "folder.vtrec").mkdir()
    (tmp_path / "folder.vtrec" / "inside").write_text("kept")
    for name in ("notes.vtrec", "folder.vtrec"):
        with pytest.raises(VtliveError, match="did not make"):
            Recorder(tmp_path / name, overwrite=True)
    assert os.name != "posix" or write(tmp_path / "own.vtrec", [0]).path.stat().st_mode & 0o777 == 0o600


def test_a_file_cut_or_damaged_anywhere_gives_its_sound_start_or_a_clear_error(tmp_path):
    whole = write(tmp_path / "whole.vtrec", range(6)).path.read_bytes()
    record_bytes = len(whole) // 6

    @given(st.integers(20, len(whole) - 1), st.booleans())
    def check(at, cut):
        path = tmp_path / "spoiled.vtrec"
        path.write_bytes(whole[:at] if cut else whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1 :])
        try:
            recording = Recording(path)
        except VtliveError:
            assert at < 1.1 * record_bytes
            return
        assert at // record_bytes - 1 <= recording.length < 6
        assert cut or "damaged" in recording.problems[0]
        np.testing.assert_array_equal(Frames.join(list(recording)).contours, SPOKEN.contours[: recording.length])

    check()


@pytest.mark.parametrize(("content", "cause"), [(b"", "not a recording"), (b"vtlive recording 2\n", "upgrade")])
def test_other_files_are_refused(tmp_path, content, cause):
    (tmp_path / "x.vtrec").write_bytes(content)
    with pytest.raises(VtliveError, match=f"x.vtrec.*{cause}"):
        open_source(tmp_path / "x.vtrec")
