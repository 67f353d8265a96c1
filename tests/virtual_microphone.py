"""A private PulseAudio server whose default input hears whatever is played to its default output.

    from virtual_microphone import virtual_microphone  # noqa: F401

While it runs, sounddevice uses it, in this process and in child processes, and no real device is touched.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from running_daemon import wait_for

from vtlive.audio.file import write_wav


class VirtualMicrophone:
    def __enter__(self):
        # Not pytest's folder: a socket's path must be short.
        self._folder = Path(tempfile.mkdtemp(prefix="vtlive-pulse-"))
        self._players = []
        (self._folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        self._environment = mock.patch.dict(
            os.environ,
            PULSE_SERVER=f"unix:{self._folder}/native",
            PULSE_RUNTIME_PATH=str(self._folder),
            PULSE_STATE_PATH=str(self._folder),
            ALSA_CONFIG_PATH=str(self._folder / "alsa.conf"),
        )
        self._environment.start()
        self.plug_in()
        return self

    def __exit__(self, *_):
        self.unplug()
        self._environment.stop()
        shutil.rmtree(self._folder)

    def plug_in(self):
        # Without `norewinds` an idle sink renders two seconds ahead, and a new listener waits that long for sound.
        modules = ["-L", "module-null-sink sink_name=mic norewinds=1", "-L", "module-native-protocol-unix"]
        # With shared memory, libpulse can deadlock in a client whose server dies while it holds a block.
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes", *modules]
        self._server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: subprocess.run(["pactl", "info"], capture_output=True).returncode == 0)

    def unplug(self):
        """Take the device away, from under any stream that is open on it."""
        for process in [*self._players, self._server]:
            process.terminate()
            process.wait()

    def remove_source(self):
        """Leave the sound server running with nothing to record from, as on a desktop with no microphone."""
        subprocess.run(["pactl", "unload-module", "module-null-sink"], check=True)

    def add_speaker(self, name):
        """A second output, heard by the same microphone."""
        with (self._folder / "alsa.conf").open("a") as file:
            file.write(f"pcm.{name} {{ type pulse }}\n")

    def break_configuration(self):
        """PortAudio then cannot start. Returns the function that mends it."""
        path = self._folder / "alsa.conf"
        sound = path.read_text()
        path.write_text("{{{")
        return lambda: path.write_text(sound)

    def mute(self, muted=True):
        subprocess.run(["pactl", "set-source-mute", "mic.monitor", str(int(muted))], check=True)

    def play(self, sound, sample_rate=16000):
        """Start playing a WAV or FLAC file, or samples at a rate. Returns the player's process, to `wait()` on."""
        if not isinstance(sound, str | Path):
            samples, sound = sound, self._folder / f"{len(self._players)}.wav"
            write_wav(sound, samples, sample_rate)
        self._players.append(subprocess.Popen(["paplay", "-d", "mic", str(sound)]))
        return self._players[-1]


@pytest.fixture
def virtual_microphone():
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio")
    with VirtualMicrophone() as microphone:
        yield microphone
