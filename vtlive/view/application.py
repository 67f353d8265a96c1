"""The process's one Qt application, with a display or without."""

import os
import signal
import sys

from PySide6.QtCore import QLoggingCategory, QTimer
from PySide6.QtWidgets import QApplication, QWidget

_ALWAYS_A_DISPLAY = sys.platform in ("win32", "darwin")  # and off-screen Qt finds no fonts there


def application(windows: bool = False) -> QApplication:
    """Text needs it, even in a video. If it is first made without `windows`, it never shows one."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    QLoggingCategory.setFilterRules("qt.text.font.db=false")  # a line for each font that it passes over
    if _ALWAYS_A_DISPLAY:
        return QApplication(["vtlive"])
    # Qt aborts when it has no platform, so the list ends in one that always works.
    found = [
        name for name, variable in (("wayland", "WAYLAND_DISPLAY"), ("xcb", "DISPLAY")) if os.environ.get(variable)
    ]
    wanted = [os.environ["QT_QPA_PLATFORM"]] if os.environ.get("QT_QPA_PLATFORM") else found
    return QApplication(["vtlive", "-platform", ";".join([*(wanted if windows else ()), "offscreen"])])


def has_display() -> bool:
    return application(windows=True).platformName() not in ("offscreen", "minimal")


def run_window(window: QWidget) -> None:
    """Show a window until it is closed, or Ctrl-C or SIGTERM comes."""
    timer = QTimer(window, interval=200)
    timer.timeout.connect(lambda: None)  # Python handles signals only while it runs
    timer.start()

    def close_soon(*_: object) -> None:
        QTimer.singleShot(0, window, window.close)  # not at once: the signal may have come in the middle of its work

    before = {number: signal.signal(number, close_soon) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        window.show()
        window.activateWindow()
        application().exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
