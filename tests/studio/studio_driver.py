"""A studio on a virtual screen, worked through its keyboard and a virtual microphone."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from vtlive.audio.microphone import State
from vtlive.phones.speak import speak, speak_ipa
from vtlive.studio.qt.main_window import Studio
from vtlive.studio.qt.session import Session
from vtlive.studio.store import Store


def said(text, rate=0.8):
    speech = speak_ipa(text.strip("/"), "en", rate) if text.startswith("/") else speak(text, "en", rate)
    return speech.samples, speech.sample_rate


class Driver:
    def __init__(self, qtbot, microphone, folder):
        self.qtbot, self.microphone, self.folder = qtbot, microphone, folder
        self.store = Store(folder / "records")
        self.session = Session(self.store)
        self.window, self.messages = Studio(self.session), []
        self.session.told.connect(self.messages.append)
        self.window.show()
        self.activate()

    def close(self):
        self.window.close()
        self.window.deleteLater()
        self.store.close()

    def activate(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def idle(self):
        session = self.session
        self.until(lambda: not (session.records.pending or session.lessons.pending or session.exports.pending))

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def step(self, number):
        self.press(str(number), Qt.KeyboardModifier.ControlModifier)
        self.idle()

    def enter(self, field, text):
        field.setFocus()
        field.selectAll()
        field.insert(text)
        self.press(Qt.Key.Key_Return)
        self.idle()

    def begin(self, name, word):
        self.enter(self.window.client_page.new_name, name)
        self.step(2)
        self.enter(self.window.target_page.typed, word)
        self.step(3)

    def speak(self, *sound):
        """Start a file, or samples at a rate, once the microphone is open and has heard the room."""
        capture = self.session.capture
        self.until(lambda: capture.status.state in (State.LISTENING, State.QUIET, State.MUTED) and capture.recent)
        self.qtbot.wait(100)
        return self.microphone.play(*sound)

    def attempt(self, *sound):
        count = len(self.session.attempts)
        self.speak(*sound)
        self.until(lambda: len(self.session.attempts) > count)
        return self.session.latest

    def answer(self, text):
        (box,) = (each for each in self.window.findChildren(QMessageBox) if each.isVisible())
        next(each for each in box.buttons() if each.text() == text).click()
        self.idle()
        self.activate()

    def save(self, ask):
        """Accept the name that the file dialog offers, in this driver's folder."""
        ask()
        (dialog,) = (each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        name = dialog.selectedFiles()[0].rpartition("/")[2]
        dialog.selectFile(str(self.folder / name))
        dialog.setDirectory(str(self.folder))
        dialog.accept()
        self.idle()
        self.activate()
        return self.folder / name

    def shot(self, name, widget=None):
        self.window.message.hide()
        assert (widget or self.window).grab().save(str(self.folder / f"{name}.png"))


@pytest.fixture
def studio(virtual_screen, qtbot, virtual_microphone, tmp_path):
    driver = Driver(qtbot, virtual_microphone, tmp_path)
    yield driver
    driver.close()
