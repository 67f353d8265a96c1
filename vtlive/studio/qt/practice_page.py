"""Step 3: the client speaks, and the therapist rates."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QPushButton, QWidget

from vtlive.audio.file import AUDIO_SUFFIXES
from vtlive.studio.history import sessions
from vtlive.studio.qt.feedback import Feedback
from vtlive.studio.qt.gauges import Tally
from vtlive.studio.qt.player import SLOW
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.stage import Stage
from vtlive.studio.qt.style import button, choose_file, column, label, row, shortcut
from vtlive.studio.store import PracticeAttempt, Rating

Act = Callable[[PracticeAttempt], object]


class RatingButtons(QWidget):
    """`on` does something to the attempt that the page has in hand."""

    def __init__(self, session: Session, on: Callable[[Act], object]) -> None:
        super().__init__()
        self._buttons: dict[Rating, QPushButton] = {}
        for key, rating in enumerate(get_args(Rating), 1):
            act = partial(on, partial(session.rate, rating))
            self._buttons[rating] = made = button(rating.capitalize(), act, str(key), toggles=True)
            made.clicked.connect(self._mark)
        self._rating: Rating | None = None
        self.discard = button("Discard", partial(on, session.discard), "D")
        shortcut(self, "Del", self.discard.click)
        shortcut(self, "U", session.undo)
        self.setLayout(row(*self._buttons.values(), spacing=6))

    def show_rating(self, attempt: PracticeAttempt | None) -> None:
        self._rating = attempt.rating if attempt else None
        self._mark()

    def _mark(self) -> None:
        for rating, each in self._buttons.items():
            each.setChecked(rating == self._rating)


class PracticePage(QWidget):
    def __init__(self, session: Session, feedback: Feedback, review: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._feedback, self._review = session, feedback, review
        self.tally, self.count = Tally(), label(kind="quiet", centred=True)
        self.ratings = RatingButtons(session, session.with_latest)
        after = row(button("Replay", feedback.replay_latest, "R"), self.ratings.discard, spacing=6)
        self.stage = Stage(feedback, self.tally, self.count, self.ratings, after)
        self._moves = [
            button(name, partial(self._step, step), key) for name, step, key in (("Back", -1, "B"), ("Next", 1, "N"))
        ]
        kinds = f"Sound ({' '.join(f'*{suffix}' for suffix in sorted(AUDIO_SUFFIXES))} *.mp4 *.webm)"
        tools = row(
            button("Model", feedback.play_model, "M", "primary"),
            button("Slowly", partial(feedback.play_model, SLOW), "S"),
            *self._moves,
            None,
            button("Vowel chart", self._switch_view, "V", toggles=True),
            button("Hide", lambda: session.steer(hidden=not session.hidden), "H", toggles=True),
            button("Pause", lambda: session.steer(muted=not session.muted), "P", toggles=True),
            button("File…", lambda: choose_file(self, "Take attempts from a file", kinds, self.import_sound), "F"),
            spacing=6,
        )
        shortcut(self, "PgUp", self._moves[0].click)
        shortcut(self, "PgDown", self._moves[1].click)
        self.setLayout(column((self.stage, 1), tools, spacing=14))
        for signal in (session.attempts_changed, session.lesson_changed):
            signal.connect(self._show)

    def focus(self) -> None:
        self.setFocus()

    def import_sound(self, path: Path) -> None:
        self._session.import_sound(path, self._review)

    def _step(self, step: int) -> None:
        self._session.choose_word(self._session.place + step)

    def _switch_view(self) -> None:
        self._feedback.charted = not self._feedback.charted
        self._feedback.changed.emit()

    def _show(self) -> None:
        session = self._session
        today = [each for each in sessions(session.attempts)[-1:] if each.under_way]
        self.tally.ratings = [attempt.rating for each in today for attempt in each.attempts]
        self.tally.update()
        counts = [f"Attempts: {len(each.attempts)}    Correct: {each.correct} of {each.rated} rated" for each in today]
        self.count.setText("".join(counts) or "Each attempt is cut out by itself.")
        self.ratings.show_rating(session.latest)
        for each in self._moves:
            each.setEnabled(len(session.entries) > 1)
