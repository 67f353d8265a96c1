"""The guide's screenshots, from a session with synthetic speech:  python docs/images/studio/make.py [FOLDER]"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parents[2] / folder) for folder in ("tests", "tests/studio")]

import numpy as np  # noqa: E402
from PySide6.QtCore import Qt  # noqa: E402
from PySide6.QtGui import QImage  # noqa: E402
from pytestqt.qt_compat import qt_api  # noqa: E402
from pytestqt.qtbot import QtBot  # noqa: E402
from studio_driver import Driver, said  # noqa: E402
from virtual_microphone import VirtualMicrophone  # noqa: E402
from virtual_screen import start_screen  # noqa: E402


def photograph(studio, out):
    window, session = studio.window, studio.session

    def shot(name):
        studio.idle()
        window.message.hide()
        image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
        image.scaledToWidth(960, Qt.TransformationMode.SmoothTransformation).save(str(out / f"{name}.png"))

    studio.enter(window.client_page.new_name, "Example")
    window.client_page.notes.setPlainText("Working on r at the start of words.")
    hello = studio.speak(*said("hello"))
    studio.until(lambda: window.client_page.meter.share > 0.5)
    print(window.minimumSizeHint())
    shot("client")
    studio.until(lambda: hello.poll() is not None)  # or it would run into the first attempt
    studio.qtbot.wait(1000)
    studio.step(2)
    window.target_page.lists.setCurrentRow(0)
    window.target_page.tabs[1].click()
    shot("target")
    studio.step(3)
    for word, key in (("red", "1"), ("wed", "3")):
        attempt = studio.attempt(*said(word))
        studio.press(key)
    shot("practice")
    studio.step(4)
    shot("review")

    # Earlier weeks, made up for the chart.
    random, frames = np.random.default_rng(1), studio.store.frames(attempt)[:1]
    for week in range(6):
        for score in random.normal(22 + 6 * week, 25, 12).clip(0, 100):
            rating = "correct" if score + random.normal(0, 12) > 62 else "not yet"
            earlier = replace(attempt, id=None, time_s=time.time() - (6 - week) * 604800, score=score, rating=rating)
            studio.store.add_attempt(earlier, frames)
    session.choose_client(session.client)
    studio.step(5)
    shot("progress")

    studio.step(2)
    studio.enter(window.target_page.typed, "sheep")
    window.target_page.phones[1].click()
    studio.step(3)
    studio.press("v")
    studio.attempt(*said("shape"))
    shot("vowels")


if __name__ == "__main__":
    start_screen()
    qt_api.set_qt_api("pyside6")
    with VirtualMicrophone() as microphone, tempfile.TemporaryDirectory() as folder:
        driver = Driver(QtBot(None), microphone, Path(folder))
        try:
            photograph(driver, Path(sys.argv[1]) if sys.argv[1:] else HERE)
        finally:
            driver.close()
