import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from virtual_microphone import virtual_microphone  # noqa: F401

from vtlive.audio import devices
from vtlive.audio.analysis import analyse
from vtlive.audio.devices import Device, DeviceError, find_device, list_devices, present_name
from vtlive.audio.microphone import LevelWatch, Microphone, State
from vtlive.audio.speaker import Playback
from vtlive.cli import main


def tone(duration_s, amplitude=0.2, hz=220):
    return (amplitude * np.sin(2 * np.pi * hz * np.arange(round(16000 * duration_s)) / 16000)).astype(np.float32)


def read_until(microphone, state):
    """The blocks that came on the way."""
    deadline, blocks = time.monotonic() + 20, []
    while microphone.status.state is not state:
        assert time.monotonic() < deadline, microphone.status
        blocks.append(microphone.read())
    return [block for block in blocks if block]


def test_sound_arrives_at_the_devices_own_rate_and_silence_and_clipping_are_named(virtual_microphone):
    with Microphone() as microphone:
        read_until(microphone, State.LISTENING)
        virtual_microphone.play(tone(0.5))
        blocks = read_until(microphone, State.MUTED)
        assert "Unmute" in microphone.status.message
        virtual_microphone.play(tone(0.5, amplitude=3))
        read_until(microphone, State.CLIPPING)
        assert microphone.status.level_db > -15
    assert {block.sample_rate for block in blocks} == {find_device(None).sample_rate} != {16000}
    heard = analyse(np.concatenate([block.samples for block in blocks]), blocks[0].sample_rate)
    assert np.median(heard.pitch_hz[heard.voicing > 0.5]) == pytest.approx(220, rel=0.01)
    assert np.median(heard.level_db[heard.voicing > 0.5]) == pytest.approx(-17, abs=0.5)


@pytest.mark.parametrize("device", [None, "0"])
def test_capture_waits_for_a_device_and_resumes_when_it_returns(virtual_microphone, device):
    virtual_microphone.unplug()
    with Microphone(device) as microphone:
        read_until(microphone, State.NO_DEVICE)
        assert "Plug" in microphone.status.message
        virtual_microphone.plug_in()
        read_until(microphone, State.LISTENING)
        virtual_microphone.unplug()
        read_until(microphone, State.UNPLUGGED)
        virtual_microphone.plug_in()
        assert read_until(microphone, State.LISTENING)[0].after_gap


def test_a_sound_server_with_no_source_gets_advice_and_quiet_retries(virtual_microphone, capfd):
    virtual_microphone.remove_source()
    with Microphone() as microphone:
        read_until(microphone, State.NO_DEVICE)
        assert "plug" in microphone.status.message.lower()
        capfd.readouterr()
        assert not any(microphone.read() for _ in range(8))
    assert not capfd.readouterr().err


def test_a_stalled_reader_gets_the_present_and_not_the_backlog(virtual_microphone):
    with Microphone() as microphone:
        read_until(microphone, State.LISTENING)
        assert virtual_microphone.play(tone(0.3)).wait() == 0
        time.sleep(1.2)
        block = microphone.read()
    assert block.after_gap
    assert not block.samples.any()


def test_a_quiet_room_is_not_called_muted_and_one_clipped_channel_shows():
    watch, room = LevelWatch(), np.random.default_rng(0).normal(0, 1e-4, (160, 2))
    watch.hear(room, 5)
    assert (watch.state, round(watch.level_db)) == (State.QUIET, -80)
    watch.hear(np.stack([tone(0.01, 2).clip(-1, 1), np.zeros(160)], 1), 0.01)
    assert watch.state is State.CLIPPING
    watch.hear(room, 2)
    assert watch.state is State.LISTENING


def test_without_portaudio_everything_says_how_to_install_it(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    microphone = Microphone()
    assert microphone.read(0) is None
    assert microphone.status.state is State.NO_PORTAUDIO
    with pytest.raises(SystemExit, match="libportaudio2"):
        main(["devices"])


def test_a_device_is_found_by_number_name_or_part_of_one(monkeypatch):
    names = [("USB mic", "MME"), ("USB mic 2", "MME"), ("Webcam", "MME"), ("Webcam (HD)", "WASAPI")]
    listed = [Device(number, *name, 1, 48000, number == 1) for number, name in enumerate(names)]
    monkeypatch.setattr(devices, "list_devices", lambda kind: listed)
    moved = Device(9, "Webcam", "MME", 1, 48000, False)
    assert [find_device(wanted).number for wanted in (None, "3", 0, "USB mic", "webc", moved)] == [1, 3, 0, 0, 2, 2]
    with pytest.raises(DeviceError, match="USB mic; USB mic 2"):
        find_device("usb")
    with pytest.raises(DeviceError, match="vtlive devices"):
        find_device("headset")


def test_capture_outlives_a_portaudio_that_cannot_start_at_import(virtual_microphone):
    script = (
        "import psutil; from vtlive.audio.microphone import *; from vtlive.audio.devices import *\n"
        "microphone = Microphone(); microphone.read(0); before = psutil.Process().memory_info().rss\n"
        "for _ in range(200): Microphone().read(0)\n"
        "print(psutil.Process().memory_info().rss - before, microphone.status.message, flush=True)\n"
        "while not microphone.read(): pass\n"
    )
    mend = virtual_microphone.break_configuration()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            grown, message = child.stdout.readline().split(" ", 1)
            assert "sound system does not answer" in message and int(grown) < 20e6
            mend()
            assert child.wait(20) == 0
        finally:
            child.kill()


@pytest.fixture
def plugged(monkeypatch):
    """A list of (name, sound system) for PortAudio to report as inputs; the second is the default."""
    inputs, systems = [], ["MME", "Windows DirectSound", "Windows WASAPI", "Core Audio"]
    facts = {"max_input_channels": 1, "default_samplerate": 48000.0}
    stand_in = SimpleNamespace(
        _terminate=list,
        _initialize=list,
        PortAudioError=LookupError,
        default=SimpleNamespace(device={"input": 1}),
        query_hostapis=lambda: [{"name": name} for name in systems],
        query_devices=lambda: [
            {"index": at, "name": name, "hostapi": systems.index(system), **facts}
            for at, (name, system) in enumerate(inputs)
        ],
    )
    monkeypatch.setitem(sys.modules, "sounddevice", stand_in)
    return inputs


def test_microphones_whose_names_windows_cuts_alike_are_told_apart(plugged):
    left, right, array = (
        "Microphone (Scarlett Solo USB 4th Gen)",
        "Microphone (Scarlett Solo USB 4i4)",
        "Microphone Array (Realtek(R) Audio)",
    )

    def plug(*names):
        plugged[:] = [(name[:31], "MME") for name in ("Microsoft Sound Mapper - Input", *names)]
        plugged.extend((name, system) for system in ("Windows DirectSound", "Windows WASAPI") for name in names)

    plug(left)
    chosen = find_device("4th gen")
    assert (chosen.name, chosen.host_api) == (left, "MME")
    plug(right, left, array)
    names = list(dict.fromkeys(device.name for device in list_devices()))
    assert names == ["Microsoft Sound Mapper - Input", array, right, left]
    found = [find_device(wanted).name for wanted in (None, chosen, right, "4i4", array[:31])]
    assert found == [names[0], left, right, right, array]
    for wanted in (left[:31], "Microphone"):
        with pytest.raises(DeviceError, match="could be any of"):
            find_device(wanted)
    assert [present_name(name, names) for name in (left, array[:31], left[:31], None)] == [left, array, None, None]
    plug(right)
    with pytest.raises(DeviceError, match="No microphone matches"):
        find_device(chosen)


def test_two_microphones_of_one_model_can_each_be_chosen_again(plugged):
    plugged.extend([("USB mic", "Core Audio")] * 2)
    assert [device.name for device in list_devices()] == ["USB mic", "USB mic #2"]
    assert [find_device(find_device(number)).number for number in (0, 1)] == [0, 1]


def test_a_speaker_plugged_in_beside_an_open_microphone_plays_and_capture_goes_on(virtual_microphone):
    with Microphone() as microphone:
        read_until(microphone, State.LISTENING)
        virtual_microphone.add_speaker("headphones")
        with Playback(tone(3), 16000, "headphones") as playback:
            while microphone.status.level_db < -30:
                microphone.read()
                assert microphone.status.state in (State.STARTING, State.LISTENING, State.MUTED)
                assert playback.position_s < 3


def test_playback_is_heard_whole_beside_an_open_microphone(virtual_microphone):
    with Microphone() as microphone:
        read_until(microphone, State.LISTENING)
        (capture,) = devices._streams
        with Playback(tone(0.3), 16000, lead_s=0.1) as playback:
            assert capture.active
            blocks = []
            while playback.position_s < 0.6:
                blocks.append(microphone.read())
            playback.wait()
        blocks = [block for block in blocks if block] + read_until(microphone, State.MUTED)
    energy = sum(block.samples @ block.samples / block.sample_rate for block in blocks)
    assert energy == pytest.approx(0.3 * 0.2**2 / 2, rel=0.2)


def test_the_list_and_playback_follow_the_device(virtual_microphone, capsys):
    def listing():
        with pytest.raises(SystemExit, match="0"):
            main(["devices"])
        return capsys.readouterr().out

    assert listing().count("44100") == 2
    virtual_microphone.unplug()
    assert listing().count("none found") == 2
    with pytest.raises(DeviceError, match="No speaker"):
        Playback(tone(0.1), 16000)
