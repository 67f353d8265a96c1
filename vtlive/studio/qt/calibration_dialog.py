"""Calibration: a few prompts, each of which moves on when it has been said."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from vtlive.errors import VtliveError
from vtlive.studio.calibration import PROMPTS, Answer, answer, calibrate
from vtlive.studio.cutting import Take
from vtlive.studio.qt.gauges import Tally
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.style import button, column, label, row


class CalibrationDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Calibrate")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._open = session, True
        self.answers: list[Answer] = []
        self.how, self.prompt = label(kind="large", centred=True), label(kind="word", centred=True)
        self.problem, self._tally = label(centred=True), Tally()
        self.back = button("Back", self._go_back, "B")
        buttons = row(self.back, button("Skip", partial(self._advance, None), "N"), None, button("Cancel", self.reject))
        advice = label("Only the client should speak. Skip a vowel that they cannot say.", "quiet", centred=True)
        self.setLayout(column(self._tally, None, self.how, self.prompt, None, self.problem, advice, buttons))
        self.setContentsMargins(28, 24, 28, 24)
        self.resize(760, 440)
        self.finished.connect(self._leave)
        session.steer(diverted=self._hear)
        self._show()

    def _leave(self) -> None:
        self._open = False
        self._session.steer(diverted=None)

    def _show(self, problem: str = "") -> None:
        done = len(self.answers)
        self._tally.ratings = ["correct" if each else None for each in self.answers + [None] * (len(PROMPTS) - done)]
        self._tally.update()
        self.back.setEnabled(done > 0)
        self.how.setText(PROMPTS[done].how)
        self.prompt.setText(PROMPTS[done].text)
        self.problem.setText(problem)

    def _go_back(self) -> None:
        del self.answers[-1:]
        self._show()

    def _hear(self, take: Take) -> None:
        if self._open:
            job = partial(answer, PROMPTS[len(self.answers)], take, self._session.models)
            self._session.records.run(job, partial(self._heard, len(self.answers)))

    def _heard(self, place: int, found: Answer) -> None:
        if self._open and place == len(self.answers):
            if found:
                self._advance(found)
            else:
                self._show("That sounded like something else. Once more?")

    def _advance(self, found: Answer) -> None:
        self.answers.append(found)
        if len(self.answers) < len(PROMPTS):
            self._show()
            return
        try:
            calibration = calibrate(self.answers, self._session.models)
        except VtliveError as error:
            self.answers.clear()
            self._show(str(error))
        else:
            self._session.change_client(calibration=calibration.to_bytes())
            self._session.tell("Calibrated.")
            self.accept()
