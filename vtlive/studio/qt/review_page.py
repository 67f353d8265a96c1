"""Step 4: an attempt beside the model, in step with it."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QSlider, QWidget

from vtlive import FRAME_S
from vtlive.engine import Frames
from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output
from vtlive.files.owner_only import make_private_file
from vtlive.studio.cutting import Take
from vtlive.studio.history import file_name, sessions, shown_score
from vtlive.studio.lesson import Lesson
from vtlive.studio.practice_target import Target
from vtlive.studio.qt.feedback import Feedback, Picture
from vtlive.studio.qt.gauges import MARKS
from vtlive.studio.qt.player import SLOW
from vtlive.studio.qt.practice_page import Act, RatingButtons
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.stage import LOOK, Mouth
from vtlive.studio.qt.style import button, card, choose_file, column, label, named, row
from vtlive.studio.store import MAX_NOTE_LENGTH, PracticeAttempt
from vtlive.view.look import Region

_STEPS_A_FRAME = 4


@dataclass(frozen=True)
class Comparison:
    attempt: int | None
    lesson: Lesson
    frames: Frames
    model: Frames  # frame for frame with the attempt
    row: int  # where the sound is
    take: Take | None


class ReviewPage(QWidget):
    def __init__(self, session: Session, feedback: Feedback) -> None:
        super().__init__()
        self._session, self._feedback = session, feedback
        self._listed: list[PracticeAttempt] = []
        self.comparison: Comparison | None = None
        self.days, self.attempts = named(QComboBox(), "Session"), named(QListWidget(), "Attempts")
        self.days.activated.connect(lambda _: self._list(newest=True))
        self.attempts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.attempts.currentRowChanged.connect(lambda _: self._select())
        self.model, self.mouth = Mouth(), Mouth()
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Time")
        self.slider.setSingleStep(_STEPS_A_FRAME)
        self.slider.valueChanged.connect(self._scrub)
        self.slider.actionTriggered.connect(lambda _: session.player.stop())
        self.heading, self.measures = label(kind="title"), label(wrap=False)
        self.hint = label(kind="large")
        self.note = QLineEdit(placeholderText="A note on this attempt", maxLength=MAX_NOTE_LENGTH)
        self.note.textEdited.connect(lambda text: self._on(partial(session.annotate, text)))
        self.note.returnPressed.connect(self.focus)
        self.ratings = RatingButtons(session, self._on)
        self._comparing, self._empty = QWidget(), label("No attempts yet.", "large", centred=True)
        self._comparing.setLayout(
            column(
                row((self.heading, 1), self.measures),
                (row(self.model, self.mouth), 1),
                row(
                    button("Play", self.play, "R", "primary"),
                    button("Slowly", partial(self.play, SLOW), "S"),
                    self.slider,
                ),
                self.hint,
                row(self.ratings, self.ratings.discard, None, button("Save video…", self._ask_video), spacing=6),
                self.note,
            )
        )
        listing = card(self.days, self.attempts)
        listing.setFixedWidth(300)
        self.setLayout(row(listing, (self._comparing, 1), (self._empty, 1), spacing=20))
        session.attempts_changed.connect(self._refresh)

    @property
    def attempt(self) -> PracticeAttempt | None:
        place = self.attempts.currentRow()
        return self._listed[place] if 0 <= place < len(self._listed) else None

    def focus(self) -> None:
        self.attempts.setFocus()

    def showEvent(self, _event: object) -> None:
        self.comparison = None
        self._list(newest=True, newest_day=True)

    def _refresh(self) -> None:
        if self.isVisible():
            self._list()
        else:
            self.comparison = None

    def _on(self, act: Act) -> None:
        if attempt := self.attempt:
            act(attempt)

    def _list(self, newest: bool = False, newest_day: bool = False) -> None:
        days, day = sessions(self._session.attempts)[::-1], 0 if newest_day else max(self.days.currentIndex(), 0)
        before, place = self.attempt, 0 if newest else max(self.attempts.currentRow(), 0)
        self.days.clear()
        self.days.addItems([f"{each.start:%d %b %Y, %H:%M}" for each in days])
        self.days.setCurrentIndex(min(day, len(days) - 1))
        self._listed = list(days[self.days.currentIndex()].attempts[::-1]) if days else []
        if before and not newest:
            place = next((at for at, each in enumerate(self._listed) if each.id == before.id), place)
        self.attempts.blockSignals(True)
        self.attempts.clear()
        for number, each in zip(range(len(self._listed), 0, -1), self._listed, strict=True):
            self.attempts.addItem(f"{number}.  {each.word}   {MARKS[each.rating]}")
        self.attempts.setCurrentRow(min(place, len(self._listed) - 1))
        self.attempts.blockSignals(False)
        self._select()

    def _select(self) -> None:
        attempt = self.attempt
        self._comparing.setVisible(attempt is not None)
        self._empty.setVisible(attempt is None)
        if attempt is None:
            return
        self.heading.setText(f"{attempt.word}   /{attempt.ipa}/")
        gauge = "No gauge" if attempt.score is None else f"Gauge {shown_score(attempt.score)}"
        f3 = [f"F3 {attempt.f3_hz:,.0f} Hz"] if attempt.f3_hz else []
        self.measures.setText("  ·  ".join([f"/{attempt.sound}/", gauge, *f3, f"{attempt.duration_s:.2f} s"]))
        self.hint.setText(attempt.hint or attempt.doubt)
        self.ratings.show_rating(attempt)
        if self.note.text() != attempt.note:
            self.note.setText(attempt.note)
        if self.comparison is None or self.comparison.attempt != attempt.id:
            self.comparison = None
            self._session.player.stop()
            self._session.records.run(partial(self._compare, attempt), self._compared)

    def _compare(self, attempt: PracticeAttempt) -> Comparison | None:
        """In the worker's thread."""
        session = self._session
        if attempt.id not in (each.id for each in self._listed):
            return None
        lesson = Lesson(
            Target(attempt.word, attempt.ipa, attempt.focus, attempt.language), session.models, session.client
        )
        frames = session.store.frames(attempt)
        return Comparison(
            attempt.id, lesson, lesson.as_shown(frames), *lesson.in_step(frames), session.take_of(attempt)
        )

    def _compared(self, comparison: Comparison | None) -> None:
        if comparison and self.attempt and self.attempt.id == comparison.attempt:
            self.comparison = comparison
            self.mouth.scene.notice = "" if comparison.take else "Its sound was not kept"
            self.slider.setMaximum((len(comparison.frames) - 1) * _STEPS_A_FRAME)
            self.slider.setValue(comparison.row * _STEPS_A_FRAME)
            self._scrub()

    def _scrub(self) -> None:
        if (shown := self.comparison) and self.isVisible():
            at = self.slider.value() / _STEPS_A_FRAME
            self.model.display(Picture(shown.model, "phonemes", shown.lesson, at))
            picture = Picture(shown.frames, "audio", shown.lesson, at)
            self.mouth.display(picture)
            self._feedback.show(picture, self.attempt)

    def play(self, speed: float = 1.0) -> None:
        def show(time_s: float) -> None:
            self.slider.setValue(round(time_s / FRAME_S * _STEPS_A_FRAME))

        if shown := self.comparison:
            self._session.player.play(shown.take, len(shown.frames) * FRAME_S, speed, show)

    def _ask_video(self) -> None:
        if attempt := self.attempt:
            name = file_name(attempt.word, f"{datetime.fromtimestamp(attempt.time_s):%Y-%m-%d %H%M%S}", suffix=".mp4")
            choose_file(self, "Save the attempt as a video", "Video (*.mp4 *.webm *.gif)", self.save_video, name)

    def save_video(self, path: Path) -> None:
        """The model and the attempt side by side, at half speed."""

        def render() -> None:
            from vtlive.view.video import Clip, VideoOptions, render_video

            lesson, (samples, rate) = shown.lesson, shown.take or (None, None)
            region, title = Region(*lesson.demonstration.region), lesson.target.word
            model = Clip.of(shown.model, "phonemes", title=title, region=region)
            attempt = Clip.of(
                shown.frames, "audio", samples, rate, lesson.assumption, lesson.demonstration.pose, region
            )
            # The dialog has asked before replacing a file.
            with TemporaryDirectory() as private, atomic_output(path, True, Path.is_file) as saved:
                video = Path(private, path.name)
                render_video([model, attempt], video, VideoOptions(speed=0.5, look=LOOK), True, carry_on)
                make_private_file(saved)
                copyfile(video, saved)

        def carry_on(*_: int) -> None:
            if session.exports.closed:
                raise VtliveError("the studio was closed")

        session = self._session
        if self.comparison:
            shown = self.comparison
            session.tell("Making the video…")
            session.exports.run(render, lambda _: session.tell(f"Saved {path}"))
