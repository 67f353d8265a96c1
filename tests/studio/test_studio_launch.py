import os
import platform
import plistlib
import shlex
import subprocess
import sys

import pytest
from running_daemon import wait_for
from virtual_microphone import virtual_microphone  # noqa: F401
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.errors import VtliveError
from vtlive.studio.qt.launcher import install_shortcut

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the user's folders by Linux's variables")


@pytest.fixture
def home(virtual_screen, tmp_path, monkeypatch):
    (tmp_path / "Desktop").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_DESKTOP_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def test_the_shortcut_opens_a_studio_that_ends_with_its_daemon(home, virtual_microphone):
    psutil = pytest.importorskip("psutil")
    subprocess.run([sys.executable, "-m", "vtlive", "studio", "--install-shortcut"], check=True)
    entry = dict(line.split("=", 1) for line in (home / "Desktop/vtlive-studio.desktop").read_text().splitlines()[1:])
    assert entry["Terminal"] == "false" and os.path.getsize(entry["Icon"]) > 1000  # noqa: PTH202
    with psutil.Popen(shlex.split(entry["Exec"]), stderr=subprocess.PIPE, text=True) as studio:
        try:
            wait_for(lambda: subprocess.check_output(["pactl", "list", "short", "source-outputs"]), 90)
            (daemon,) = studio.children()
        finally:
            studio.terminate()
        assert "Traceback" not in studio.communicate(timeout=60)[1]
    assert studio.returncode == 0 and not daemon.is_running()
    assert (home / ".local/share/vtlive/studio/clients.sqlite").stat().st_mode & 0o077 == 0


def test_shortcuts_for_macos_and_windows(home):
    options = ["--records", "/50% of $HOME"]
    (bundle,) = install_shortcut(options, system="darwin")
    assert "NSMicrophoneUsageDescription" in plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
    assert shlex.split((bundle / "Contents/MacOS/studio").read_text())[-3:] == ["studio", *options]
    (script,) = install_shortcut(options, system="win32")
    assert script.read_bytes().endswith(b'pythonw.exe" "-m" "vtlive" "studio" "--records" "/50%% of $HOME"\r\n')
    with pytest.raises(VtliveError, match="already exists"):
        install_shortcut(system="win32")


@pytest.mark.parametrize("processor", ["arm64", "x86_64"])
def test_the_macos_shortcut_starts_on_the_processor_that_python_was_installed_for(home, monkeypatch, processor):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.0", ("", "", ""), processor))
    (bundle,) = install_shortcut(system="darwin")
    assert plistlib.loads((bundle / "Contents/Info.plist").read_bytes())["LSArchitecturePriority"] == [processor]


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_only_a_shortcut_of_ours_is_replaced(home, system):
    install_shortcut(["--records", "/Zoë's"], system=system)
    place = install_shortcut(overwrite=True, system=system)[-1]
    theirs = place / "Contents/notes.txt" if system == "darwin" else place
    with theirs.open("a") as file:
        file.write("the user's own line\n")
    with pytest.raises(VtliveError, match="did not make"):
        install_shortcut(overwrite=True, system=system)
    assert "own line" in theirs.read_text()
