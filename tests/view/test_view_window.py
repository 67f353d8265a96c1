import os
import signal
import subprocess
import sys

import av
import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication
from running_daemon import until_final, wait_for
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.wire import decode_frame, encode_frame
from vtlive.engine import animate, load_model
from vtlive.view.live.follow import Follower
from vtlive.view.live.viewer import Viewer
from vtlive.view.look import PALETTES
from vtlive.view.painters.qpainter import pixels
from vtlive.view.widget import SceneWidget

pytestmark = pytest.mark.usefixtures("virtual_screen")
VTLIVE = [sys.executable, "-m", "vtlive"]
PATIENCE_MS = 30_000


def rgb(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return pixels(image)[..., 2::-1].astype(int)


def tongue_on(screen):
    return (rgb(screen.screenshot()) == list(bytes.fromhex(PALETTES["light"]["tongue"][1:]))).all(-1).sum() > 5000


def frame(stream, index, **changes):
    return replace(decode_frame(encode_frame(stream, load_model("phonemes").rest)), index=index, **changes)


def test_the_follower_keeps_a_speaking_stream_and_leaves_a_silent_one():
    follower = Follower()

    def shown(now_s, *frames):
        return [(each.stream, each.index) for each in follower.choose(frames, now_s)]

    assert shown(0, frame("a", 0, phone="i"), frame("b", 0, phone="u"), frame("a", 1)) == [("a", 0), ("a", 1)]
    assert shown(0.5, frame("a", 2), frame("b", 1, phone="u")) == [("a", 2)]
    assert shown(1, frame("a", 3), frame("b", 2, phone="u")) == [("b", 2)]
    assert shown(1.1, frame("b", 3, final=True), frame("mic", 9, kind="audio", voicing=1.0)) == [("mic", 9)]
    assert shown(1.2, frame("say", 0, phone="i"), frame("mic", 10, kind="audio", voicing=1.0)) == [("say", 0)]


def test_the_follower_says_why_nothing_moves():
    follower = Follower("mic")
    follower.choose([frame("other", 0, phone="i")], 0)
    assert "Waiting for the stream 'mic'" in follower.reason(0)
    follower.choose([frame("mic", 0, kind="audio", level_db=-80.0)], 1)
    assert "silent" in follower.reason(1)
    follower.choose([frame("mic", 1, kind="audio", level_db=-20.0)], 2)
    assert follower.reason(2) == ""


@pytest.mark.parametrize("canvas", ["vispy", "qt"])
def test_either_canvas_shows_exactly_the_scene(qtbot, monkeypatch, canvas):
    monkeypatch.setenv("VTLIVE_CANVAS", canvas)
    widget = SceneWidget()
    qtbot.addWidget(widget)
    with qtbot.waitExposed(widget, timeout=PATIENCE_MS):
        widget.show()
    assert (widget.canvas is not None) == (canvas == "vispy")
    for size, phone in (((640, 360), "s"), ((333, 444), "m")):
        widget.resize(*size)
        widget.show_frames(animate([(phone, 200)])[:8])
        wanted = rgb(widget.scene.image(*size))

        def on_screen(size=size, wanted=wanted):
            shot = rgb(widget.screen().grabWindow(widget.winId()).toImage())
            return shot.shape == wanted.shape and bool(np.abs(shot - wanted).max() <= 1)

        qtbot.waitUntil(on_screen, timeout=PATIENCE_MS)


def test_the_window_skips_to_the_newest_frame_and_outlives_its_daemon(qtbot):
    with PrivateDaemon() as daemon, Client(daemon.address, 20) as client:
        window = Viewer(daemon.address)
        qtbot.addWidget(window)
        window.show()
        qtbot.waitUntil(lambda: "Waiting for speech" in window.scene.notice, timeout=PATIENCE_MS)
        drawn, show = [], window.scene.show
        window.scene.show = lambda frames, kind: (drawn.append(frames), show(frames, kind))
        with client.subscribe("first") as witness:  # the window is stalled while the whole stream goes by
            client.phones("first", [("s", 200), ("u", 200)])
            client.end("first")
            last = until_final(witness)[-1]
        qtbot.waitUntil(lambda: window.follower.last is not None and window.follower.last.final, timeout=PATIENCE_MS)
        assert len(drawn) <= 2 and np.allclose(window.scene.pose["tongue"], last.contours_mm[0])
    qtbot.waitUntil(lambda: "No daemon" in window.scene.notice, timeout=PATIENCE_MS)
    with PrivateDaemon(address=daemon.address), Client(daemon.address, 20) as client:
        client.phones("second", [("m", 30_000)])
        qtbot.waitUntil(lambda: window.scene.pose.phone == "m" and not window.scene.notice, timeout=PATIENCE_MS)
        assert "second" in window.windowTitle()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow, timeout=PATIENCE_MS)
        for key in (Qt.Key.Key_S, Qt.Key.Key_D, Qt.Key.Key_L, Qt.Key.Key_H):
            qtbot.keyClick(window, key)
        look = window.scene.look
        assert (look.style, look.theme, look.labels, window.scene.hidden) == ("contours", "dark", True, True)
        for key, mirrored in ((Qt.Key.Key_Escape, False), (Qt.Key.Key_M, True)):  # with the list of keys open
            window.activateWindow()
            qtbot.waitUntil(window.isActiveWindow, timeout=PATIENCE_MS)
            qtbot.keyClick(window, Qt.Key.Key_K)
            qtbot.keyClick(QApplication.activePopupWidget(), key)
            assert window.isVisible() and window.scene.look.mirror == mirrored
            assert QApplication.activePopupWidget() is None
        qtbot.keyClick(window, Qt.Key.Key_Q)
        assert not window.isVisible()
        client.cancel("second")


@pytest.mark.skipif(sys.platform != "linux", reason="signals and DISPLAY")
def test_the_demo_shows_a_head_and_leaves_nothing_behind(virtual_screen):
    import psutil

    wait_for(lambda: not tongue_on(virtual_screen))
    with subprocess.Popen([*VTLIVE, "demo", "--mute"], stderr=subprocess.PIPE, text=True) as demo:
        try:
            wait_for(lambda: tongue_on(virtual_screen), 90)
            children = psutil.Process(demo.pid).children()
        finally:
            demo.send_signal(signal.SIGINT)
        assert "Traceback" not in demo.communicate(timeout=60)[1]
    assert demo.returncode == 0 and children and not any(child.is_running() for child in children)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_demo_writes_a_new_file_and_view_explains(tmp_path):
    (tmp_path / "demo.mp4").write_text("mine")
    plain = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    demo, view = (
        subprocess.run([*VTLIVE, *words], cwd=tmp_path, env=plain, capture_output=True, text=True)
        for words in (["demo", "hi"], ["view"])
    )
    assert "demo-2.mp4" in demo.stdout and (tmp_path / "demo.mp4").read_text() == "mine"
    with av.open(tmp_path / "demo-2.mp4") as file:
        assert file.streams.video[0].frames > 10 and file.streams.audio
    assert view.returncode == 1 and "no display" in view.stderr
