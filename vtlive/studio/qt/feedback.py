"""What the stages show at this instant: the live voice, the model, or a replay."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from vtlive import FRAME_S
from vtlive.audio.microphone import State
from vtlive.engine import Frames
from vtlive.engine.model_json import Kind
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import PASS
from vtlive.studio.lesson import Lesson
from vtlive.studio.live_gauge import LiveGauge
from vtlive.studio.qt.session import Session
from vtlive.studio.store import PracticeAttempt

_STATUS_MS = 80
_STILL_MM = 0.1  # a mouth at rest is not drawn again
_GATE_S = 20.0
_LISTENING = "Listening"


@dataclass(frozen=True)
class Picture:
    frames: Frames
    kind: Kind = "audio"
    lesson: Lesson | None = None
    row: float | None = None  # the last, if none


def reading_of(attempt: PracticeAttempt) -> tuple[float | None, str]:
    if attempt.score is None:
        return None, "Not judged"
    return attempt.score, "On target" if attempt.score >= PASS else "Last attempt"


class Feedback(QObject):
    moved = Signal()  # the picture and the live gauge, many times a second
    changed = Signal()  # anything else

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.picture = Picture(session.models.audio.rest)
        self.charted = False
        self.reading: tuple[float | None, str] = None, ""
        self.f3_hz: float | None = None
        self.hint = self.notice = ""
        self._live_gauge: LiveGauge | None = None
        self._verdict: PracticeAttempt | None = None
        self._held: int | None = None  # the attempt whose picture stays until the next sound
        session.capture.framed.connect(self._hear)
        session.lesson_changed.connect(self._begin)
        session.attempts_changed.connect(self._conclude)
        session.capture_changed.connect(self._capture)
        self._timer = QTimer(self, interval=_STATUS_MS)
        self._timer.timeout.connect(self._check)
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()

    @property
    def hidden(self) -> bool:
        """What the therapist chooses to play is shown even between hidden trials."""
        return self._session.hidden and self._live

    @property
    def holding(self) -> bool:
        return self._verdict is not None and self._verdict.id == self._held

    @property
    def _live(self) -> bool:
        return self._session.practising and not self._session.player.playing

    def vowel_place(self) -> np.ndarray | None:
        frames, lesson, row = self.picture.frames, self.picture.lesson, self.picture.row
        at = len(frames) - 1 if row is None else min(round(row), len(frames) - 1)
        return lesson.space.locate(frames[at : at + 1]) if lesson else None

    def play_model(self, speed: float = 1.0) -> None:
        if lesson := self._session.lesson:
            speech, frames = lesson.demonstration.speech, lesson.demonstration.frames
            sound = None if speech.samples is None else Take(speech.samples, speech.sample_rate)
            self._play(sound, Picture(frames, "phonemes", lesson), speed)

    def replay_latest(self) -> None:
        session = self._session
        session.with_latest(
            lambda attempt: session.records.run(
                lambda: (session.take_of(attempt), session.store.frames(attempt)),
                lambda found: self._replay(*found),
            )
        )

    def _replay(self, sound: Take | None, frames: Frames) -> None:
        if lesson := self._session.lesson:
            self._play(sound, Picture(lesson.as_shown(frames), "audio", lesson), 1)

    def _play(self, sound: Take | None, picture: Picture, speed: float) -> None:
        def show(time_s: float) -> None:
            self.show(Picture(picture.frames, picture.kind, picture.lesson, time_s / FRAME_S))

        self._session.player.play(sound, len(picture.frames) * FRAME_S, speed, show)

    def show(self, picture: Picture, attempt: PracticeAttempt | None = None) -> None:
        """With an attempt, its verdict too."""
        other_lesson, self.picture = picture.lesson is not self.picture.lesson, picture
        if other_lesson or (attempt and attempt is not self._verdict):
            self._give(attempt)
        self.moved.emit()

    def _begin(self) -> None:
        lesson = self._session.lesson
        self._live_gauge = LiveGauge(lesson.gauge) if lesson and lesson.gauge else None
        self.picture = Picture(self._session.models.audio.rest, "audio", lesson)
        self._give(None)

    def _capture(self) -> None:
        self._held = self._held if self._live else None
        if self._live and self.picture.lesson is not self._session.lesson:
            self._begin()
        self._check()
        self.changed.emit()

    def _conclude(self) -> None:
        latest, lesson = self._session.latest, self._session.lesson
        if not self._session.practising:
            return
        if latest and lesson and lesson.is_target_of(latest):
            if self._verdict is None or self._verdict.id != latest.id:
                job = partial(self._key_frame, lesson, latest)
                self._session.records.run(job, partial(self._hold, latest), lambda _: None)  # it may be discarded
            self._give(latest)
        else:
            self._give(None)

    def _key_frame(self, lesson: Lesson, attempt: PracticeAttempt) -> Picture:
        frames = self._session.store.frames(attempt)
        row = lesson.in_step(frames)[1]
        return Picture(lesson.as_shown(frames[row : row + 1]), "audio", lesson)

    def _hold(self, attempt: PracticeAttempt, picture: Picture) -> None:
        """A consonant passes too quickly to be seen, so the picture goes back to it."""
        if self._live and self._verdict and self._verdict.id == attempt.id:
            self._held = attempt.id
            self.show(picture)

    def _give(self, attempt: PracticeAttempt | None) -> None:
        lesson, self._verdict = self.picture.lesson, attempt
        if attempt:
            self.reading, self.f3_hz, self.hint = reading_of(attempt), attempt.f3_hz, attempt.hint or attempt.doubt
        else:
            self.reading, self.f3_hz, self.hint = (
                (None, lesson.gauge_caption if lesson else ""),
                None,
                lesson.why_no_gauge if lesson else "",
            )
        self.changed.emit()

    def _hear(self, frames: Frames) -> None:
        session, lesson = self._session, self._session.lesson
        if not (self._live and lesson):
            return
        speaking = session.capture.hearing_attempt
        if live_gauge := self._live_gauge:
            live_gauge.follow(frames, speaking)
            if live_gauge.score is not None:
                self.reading, self.f3_hz = (live_gauge.score, _LISTENING), live_gauge.f3_hz
        if speaking or not self.holding:
            frames, shown = lesson.as_shown(frames), self.picture.frames
            alike = shown.articulators == frames.articulators and self.picture.row is None and not self.charted
            if speaking or not alike or np.abs(frames.contours[-1] - shown.contours[-1]).max() > _STILL_MM:
                self.picture, self._held = Picture(frames, "audio", lesson), None
                self.moved.emit()

    def _check(self) -> None:
        session = self._session
        session.settle()
        status, notice = session.capture.status, ""
        if self._live:
            if session.muted:
                notice = "Paused. P listens again."
            elif status.state not in (State.LISTENING, State.QUIET, State.PAUSED):
                # A headset's noise gate is as silent as a muted microphone, between one attempt and the next.
                gated = status.state is State.MUTED and session.latest and time.time() - session.latest.time_s < _GATE_S
                notice = "" if gated else status.message
            if self.reading[1] == _LISTENING and not session.listening_or_judging:  # that sound was no attempt
                self._give(self._verdict)
            if self._live_gauge and (sound := session.capture.latest_sound()):
                self._live_gauge.listen(sound)
        if notice != self.notice:
            self.notice = notice
            self.changed.emit()
