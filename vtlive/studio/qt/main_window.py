"""The studio's window: five steps, one page each."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QPixmap
from PySide6.QtWidgets import QFrame, QMainWindow, QStackedWidget, QWidget

from vtlive.audio.microphone import State
from vtlive.studio.qt.client_page import ClientPage
from vtlive.studio.qt.feedback import Feedback
from vtlive.studio.qt.gauges import LevelMeter
from vtlive.studio.qt.launcher import icon_image
from vtlive.studio.qt.practice_page import PracticePage
from vtlive.studio.qt.progress_page import ProgressPage
from vtlive.studio.qt.review_page import ReviewPage
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.stage import ShareWindow
from vtlive.studio.qt.style import button, column, label, row, shortcut, style_sheet, styled
from vtlive.studio.qt.target_page import TargetPage

STEPS = ("Client", "Target", "Practice", "Review", "Progress")
CLIENT, TARGET, PRACTICE, REVIEW, PROGRESS = range(len(STEPS))
_METER_MS = 50
_MESSAGE_MS, _MS_A_LETTER = 2000, 50


class Studio(QMainWindow):
    """Closing it closes the session."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.feedback = session, Feedback(session)
        self.shared: ShareWindow | None = None
        self.setWindowTitle("vtlive studio")
        self.setWindowIcon(QPixmap.fromImage(icon_image()))
        self.setStyleSheet(style_sheet())
        self.steps = [button(name, partial(self.go, at), kind="step", toggles=True) for at, name in enumerate(STEPS)]
        for at, step in enumerate(self.steps):
            step.setText(f"{at + 1}  {STEPS[at]}")
            step.setToolTip(f"Ctrl+{at + 1}")
            shortcut(self, f"Ctrl+{at + 1}", partial(self.go, at))
        self.name, self.meter = label(wrap=False), LevelMeter()
        self.name.setMaximumWidth(180)
        self.meter.setFixedWidth(90)
        share = button("Share window", self.share)
        shortcut(self, "Ctrl+Shift+S", self.share)
        shortcut(self, "Esc", session.player.stop)
        bar = styled(QFrame(), "bar")
        bar.setLayout(row(row(*self.steps, spacing=0), None, self.name, self.meter, share, spacing=18))
        bar.setContentsMargins(20, 8, 20, 8)

        self.client_page = ClientPage(session, button("Choose a target", partial(self.go, TARGET), kind="primary"))
        onward = button("Practise", partial(self.go, PRACTICE), kind="primary")
        self.target_page = TargetPage(session, self.feedback, onward)
        self.practice_page = PracticePage(session, self.feedback, partial(self.go, REVIEW))
        self.review_page, self.progress_page = ReviewPage(session, self.feedback), ProgressPage(session)
        self._pages = (self.client_page, self.target_page, self.practice_page, self.review_page, self.progress_page)
        self._stack = QStackedWidget()
        self._stack.setContentsMargins(20, 16, 20, 16)
        for page in self._pages:
            self._stack.addWidget(page)
        whole = QWidget()
        whole.setLayout(column(bar, (self._stack, 1), spacing=0))
        self.setCentralWidget(whole)

        self.message = label(kind="message", centred=True)
        self.message.setParent(self)
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.message.hide()
        self._message_timer, self._meter_timer = QTimer(self, singleShot=True), QTimer(self, interval=_METER_MS)
        self._message_timer.timeout.connect(self.message.hide)
        self._meter_timer.timeout.connect(self._show_level)
        self._meter_timer.start()
        session.told.connect(self._tell)
        session.client_changed.connect(self._show_name)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self.go(CLIENT)

    @property
    def step(self) -> int:
        return self._stack.currentIndex()

    def go(self, step: int) -> None:
        """To a step, or to the first one before it that is still undone."""
        session = self.session
        if step > TARGET and session.client is None:
            step = CLIENT
            session.tell("Add or pick a client first.")
        elif step == PRACTICE and session.lesson is None and not session.lessons.pending:
            step = TARGET
            session.tell("Pick a target first.")
        session.player.stop()
        session.steer(practising=step == PRACTICE)
        self._stack.setCurrentIndex(step)
        self._pages[step].focus()
        for at, each in enumerate(self.steps):
            each.setChecked(at == step)

    def share(self) -> None:
        self.shared = self.shared or ShareWindow(self.feedback)
        self.shared.show()
        self.shared.raise_()

    def closeEvent(self, _event: QCloseEvent) -> None:
        if self._meter_timer.isActive():
            self._meter_timer.stop()
            self.client_page.save()
            if self.shared:
                self.shared.close()
            self.feedback.close()
            self.session.close()

    def _show_name(self) -> None:
        name = self.session.client.name if self.session.client else ""
        self.name.ensurePolished()
        self.name.setText(
            self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self.name.maximumWidth())
        )

    def _tell(self, text: str) -> None:
        self.message.setText(text)
        width = min(self.message.fontMetrics().horizontalAdvance(text) + 60, self.width() - 200)
        height = self.message.heightForWidth(width)
        self.message.setGeometry((self.width() - width) // 2, self.height() - height - 76, width, height)
        self.message.show()
        self.message.raise_()
        self._message_timer.start(_MESSAGE_MS + _MS_A_LETTER * len(text))

    def _show_level(self) -> None:
        status = self.session.capture.status
        for meter in (self.meter, self.client_page.meter):
            meter.set(-100 if status.state is State.PAUSED else status.level_db, status.state is State.CLIPPING)
        self.client_page.status.setText(status.message)
