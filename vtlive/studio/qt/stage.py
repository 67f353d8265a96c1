"""What the client looks at: the word, the picture and the gauge. It never holds a name."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from vtlive.studio.lesson import Lesson
from vtlive.studio.qt.feedback import Feedback, Picture
from vtlive.studio.qt.gauges import Dial, Drawn
from vtlive.studio.qt.style import Part, column, label, row, style_sheet
from vtlive.studio.qt.vowel_chart import VowelChart
from vtlive.view.look import Look, Region
from vtlive.view.painters.qpainter import QtPainter
from vtlive.view.widget import SceneWidget

LOOK = Look(close=True, legend=False, symbol=False)
_NO_STRESS = str.maketrans("", "", "ˈˌ")


class Mouth(SceneWidget):
    def __init__(self) -> None:
        super().__init__(LOOK)

    def display(self, picture: Picture) -> None:
        """The client's own picture goes without arrows and rings, which would compete with the target."""
        scene, lesson = self.scene, picture.lesson
        scene.look = replace(scene.look, symbol=picture.kind == "phonemes", cues=picture.kind == "phonemes")
        scene.target = lesson.demonstration.pose if lesson and picture.kind == "audio" else None
        scene.region = Region(*lesson.demonstration.region) if lesson else None
        scene.title = lesson.assumption if lesson else ""
        scene.show(picture.frames, picture.kind, picture.row)
        self.refresh()


class Word(Drawn):
    """The word over its transcription, each made smaller until it fits."""

    def __init__(self) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self.setFixedHeight(112)

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        if self.lesson:
            target, x = self.lesson.target, area.center().x()
            ink.text(target.word, x, 38, 58, align=0.5, bold=True, room_px=area.width())
            within = f" in /{target.ipa.translate(_NO_STRESS)}/" if len(target.phones) > 1 else ""
            ink.text(f"/{target.sound}/{within}", x, 94, 23, "quiet", 0.5, room_px=area.width())


class Stage(QWidget):
    """`extras` go under the gauge."""

    def __init__(self, feedback: Feedback, *extras: Part) -> None:
        super().__init__()
        self._feedback = feedback
        self.mouth, self.chart, self.word, self.dial = Mouth(), VowelChart(), Word(), Dial()
        self.hint, self.f3 = label(kind="large", centred=True), label(kind="quiet", centred=True)
        self.hint.setMinimumHeight(84)
        self._views = QStackedWidget()
        self._views.addWidget(self.mouth)
        self._views.addWidget(self.chart)
        side = QWidget()
        side.setFixedWidth(390)
        side.setLayout(column(self.word, None, (self.dial, 9), self.f3, self.hint, None, *extras, spacing=6))
        self.setLayout(row((self._views, 1), side, spacing=20))
        feedback.moved.connect(self._move)
        feedback.changed.connect(self._change)
        self._change()

    def showEvent(self, _event: object) -> None:
        self._change()

    def _move(self) -> None:
        feedback = self._feedback
        if self.isVisible() and not feedback.hidden:
            if feedback.charted:
                self.chart.move_to(feedback.vowel_place(), feedback.holding)
            else:
                self.mouth.display(feedback.picture)
            self.dial.set(*feedback.reading)
            self.f3.setText(f"F3  {feedback.f3_hz:,.0f} Hz" if feedback.f3_hz else self._caveat)

    def _change(self) -> None:
        feedback, lesson = self._feedback, self._feedback.picture.lesson
        self.word.lesson, self._caveat = lesson, lesson.caveat if lesson else ""
        self.word.setAccessibleName(lesson.target.word if lesson else "")
        self.word.update()
        self.chart.space, self.chart.target = (lesson.space, lesson.vowel_place) if lesson else (None, None)
        self.chart.note = lesson.chart_note if lesson else ""
        self._views.setCurrentIndex(feedback.charted and not feedback.hidden)
        self.mouth.scene.hidden, self.mouth.scene.notice = feedback.hidden, feedback.notice
        self.mouth.refresh()
        self.hint.setText("" if feedback.hidden else feedback.hint)
        if feedback.hidden:
            self.dial.set(None)
            self.f3.clear()
        self._move()


class ShareWindow(Stage):
    """A second window, for a video call or for the client's own screen."""

    def __init__(self, feedback: Feedback) -> None:
        super().__init__(feedback)
        self.setObjectName("share")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)  # the therapist's keys stay with the studio
        self.setStyleSheet(style_sheet())
        self.setWindowTitle("vtlive: window to share")
        self.setContentsMargins(16, 16, 16, 16)
        self.resize(1024, 600)
