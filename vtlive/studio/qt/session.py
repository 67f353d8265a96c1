"""What is going on in the studio: the client, the target, and the attempts so far."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from vtlive.daemon.address import Address
from vtlive.engine import Frames
from vtlive.errors import VtliveError
from vtlive.studio.cutting import Take, cut_file
from vtlive.studio.gauge import has_gauge
from vtlive.studio.lesson import Lesson
from vtlive.studio.practice_target import Models, Target, target_of
from vtlive.studio.qt.capture import Capture, Purpose
from vtlive.studio.qt.player import Player
from vtlive.studio.qt.worker import Worker
from vtlive.studio.store import MAX_NOTE_LENGTH, ClientProfile, PracticeAttempt, Rating, Store
from vtlive.studio.word_lists import ListedWord

_TAKES_IN_MEMORY = 200


class Session(QObject):
    """Its state changes only in the window's thread, and each change has a signal."""

    told = Signal(str)
    client_changed = Signal()
    list_changed = Signal()
    lesson_changed = Signal()
    attempts_changed = Signal()
    capture_changed = Signal()

    def __init__(self, store: Store, model_folder: Path | None = None, join: Address | None = None) -> None:
        super().__init__()
        self.store, self.models = store, Models.load(model_folder)
        self.records, self.lessons, self.exports = (Worker(self.tell) for _ in range(3))
        self.capture = Capture(self.tell, join, model_folder, self.models.audio.name)
        self.player = Player(self.tell)
        self.client: ClientProfile | None = None
        self.entries: Sequence[ListedWord] = ()
        self.place, self.language = 0, store.setting("language") or "en"
        self.lesson: Lesson | None = None
        self.rejected = False  # the word at `place` could not be used, so the lesson is an earlier one
        self.attempts: list[PracticeAttempt] = []
        self.latest: PracticeAttempt | None = None  # of those made since the client was chosen
        self.hidden = self.muted = self.practising = False
        self.diverted: Purpose | None = None  # takes go here instead, during calibration
        self._list_language: str | None = self.language
        self._wanted: Callable[[], Target] | None = None
        self._turn = 0  # of a run of quick choices, only the last is prepared
        self._edited: dict[tuple[ListedWord, str | None], Target] = {}
        self._takes: dict[int | None, Take] = {}
        self._discarded: list[tuple[PracticeAttempt, Frames, Take | None]] = []
        self._judging = 0
        self._early: Callable[[PracticeAttempt], object] | None = None
        self.player.playing_changed.connect(lambda _: self.steer())
        self.capture.use(store.setting("microphone") or None)

    def close(self) -> None:
        self.capture.close()
        for part in (self.player, self.lessons, self.exports, self.records):
            part.close()

    def tell(self, message: str) -> None:
        self.told.emit(message[:1].upper() + message[1:])

    def steer(self, **changes: object) -> None:
        """Set `hidden`, `muted`, `practising` or `diverted`, and point the microphone accordingly."""
        for name, value in changes.items():
            setattr(self, name, value)
        ready = self.practising and self.client and self.lesson
        attempt = partial(self._judge, self.client, self.lesson, self.hidden) if ready else None  # type: ignore[arg-type]
        self.capture.purpose = self.diverted or attempt
        self.capture.pause(self.player.playing or (self.muted and self.practising))
        self.capture_changed.emit()

    def choose_client(self, client: ClientProfile | None) -> None:
        self.client, self.latest, self.attempts = client, None, []
        self._takes.clear()
        self._discarded.clear()
        self._client_changed()
        self.attempts_changed.emit()
        if client:
            self.records.run(lambda: self.store.attempts(client.id), partial(self._loaded, client))

    def _loaded(self, client: ClientProfile, attempts: list[PracticeAttempt]) -> None:
        if self._is_current(client.id):
            self.attempts = attempts
            self.attempts_changed.emit()

    def _is_current(self, client: int) -> bool:
        return self.client is not None and self.client.id == client

    def change_client(self, **changes: object) -> None:
        if self.client:
            try:
                self.client = self.store.save_client(replace(self.client, **changes))  # type: ignore[arg-type]
            except VtliveError as error:
                self.tell(str(error))
            self._client_changed(redraw=bool(changes.keys() & {"retroflex", "calibration"}))

    def _client_changed(self, redraw: bool = True) -> None:
        self.steer()
        self.client_changed.emit()
        if redraw and self._wanted:
            self._prepare(self._wanted)

    def choose_list(self, entries: Sequence[ListedWord], language: str | None) -> None:
        self.entries, self._list_language = entries, language
        self.list_changed.emit()
        self.choose_word(0)

    def choose_word(self, place: int) -> None:
        if self.entries:
            self.place, self.rejected = place % len(self.entries), False
            liked = self.lesson.target.sound if self.lesson else ""
            entry, language = self.entries[self.place], self._list_language
            edited = self._edited.get((entry, language))
            self._prepare(lambda: edited or target_of(entry, language, liked, has_gauge))

    def edit_target(self, target: Callable[[], Target]) -> None:
        """The change holds whenever the list comes back to this word."""
        self._prepare(target, None if self.rejected else self.entries[self.place])

    def _prepare(self, target: Callable[[], Target], edits: ListedWord | None = None) -> None:
        def prepare() -> Lesson | None:
            return Lesson(target(), self.models, client) if self._turn == turn else None

        self._wanted, self._turn = target, self._turn + 1
        client, turn = self.client, self._turn
        self.lessons.run(prepare, partial(self._prepared, edits), partial(self._unprepared, edits, turn))

    def _prepared(self, edits: ListedWord | None, lesson: Lesson | None) -> None:
        if lesson is None:
            return
        if edits:
            self._edited[edits, lesson.target.language] = lesson.target
        self.player.stop()
        self.lesson = lesson
        self.steer()
        self.lesson_changed.emit()

    def _unprepared(self, edits: ListedWord | None, turn: int, message: str) -> None:
        self.rejected |= edits is None and turn == self._turn
        self.tell(message)
        lesson = self.lesson
        self._wanted = (lambda: lesson.target) if lesson else None
        self.lesson_changed.emit()  # the pages go back to the target that still holds

    def _judge(self, client: ClientProfile, lesson: Lesson, hidden: bool, take: Take) -> None:
        self._judging += 1
        self.records.run(
            partial(self._record, client, lesson, hidden, take, time.time()),
            partial(self._judged, take),
            partial(self._lost, take),
        )

    def _record(
        self, client: ClientProfile, lesson: Lesson, hidden: bool, take: Take, time_s: float
    ) -> PracticeAttempt | None:
        """An attempt is on the disk before the window shows it."""
        heard = lesson.hear(take, client.id, time_s, hidden)
        return self.store.add_attempt(*heard, take) if heard else None

    def _lost(self, take: Take, message: str) -> None:
        self.tell(f"That attempt was not saved: {message}")
        self._judged(take, None)

    def _judged(self, take: Take, attempt: PracticeAttempt | None) -> None:
        self._judging -= 1
        early, self._early = self._early, None
        if attempt and self._is_current(attempt.client):
            self._add(attempt, take)
        if early and self.latest:
            early(self.latest)

    def _add(self, attempt: PracticeAttempt, take: Take | None) -> None:
        if self._is_current(attempt.client):
            self.attempts = sorted([*self.attempts, attempt], key=lambda each: each.time_s)
            self.latest = attempt
            if take:
                self._takes[attempt.id] = take
            if len(self._takes) > _TAKES_IN_MEMORY:
                del self._takes[next(iter(self._takes))]
            self.attempts_changed.emit()

    @property
    def listening_or_judging(self) -> bool:
        return bool(self._judging) or self.capture.hearing_attempt

    def with_latest(self, act: Callable[[PracticeAttempt], object]) -> None:
        """A therapist rates as soon as a word ends, which is before it has been cut. Then this waits for it."""
        if self.listening_or_judging:
            self._early = act
        elif self.latest:
            act(self.latest)

    def settle(self) -> None:
        """Call often. If the sound that a key waited for was no attempt, the key was meant for the one before."""
        if self._early and not self.listening_or_judging:
            act, self._early = self._early, None
            self.with_latest(act)

    def import_sound(self, path: Path, then: Callable[[], object]) -> None:
        """Take each stretch of speech in a file as an attempt at the target."""

        def judge_all(takes: list[Take]) -> None:
            for take in takes:
                self._judge(client, lesson, True, take)
            self.records.run(lambda: None, finish)

        def finish(_: None) -> None:
            self.tell(f"Attempts found in {path.name}: {len(self.attempts) - before}.")
            then()

        if self.client and self.lesson:
            client, lesson, before = self.client, self.lesson, len(self.attempts)
            self.tell(f"Listening to {path.name}…")
            self.exports.run(partial(cut_file, path), judge_all)

    def take_of(self, attempt: PracticeAttempt) -> Take | None:
        """From the disk if it was kept; otherwise from memory, until another client is chosen."""
        return self._takes.get(attempt.id) or self.store.take(attempt)

    def rate(self, rating: Rating, attempt: PracticeAttempt) -> None:
        self._amend(attempt.id, rating=rating)

    def annotate(self, note: str, attempt: PracticeAttempt) -> None:
        self._amend(attempt.id, note=note[:MAX_NOTE_LENGTH])

    def _amend(self, number: int | None, **changes: object) -> None:
        for place, attempt in enumerate(self.attempts):
            if attempt.id == number:
                self.attempts[place] = changed = replace(attempt, **changes)  # type: ignore[arg-type]
                self.latest = changed if self.latest and self.latest.id == number else self.latest
                self.records.run(partial(self.store.save_attempt, changed))
                self.attempts_changed.emit()

    def discard(self, attempt: PracticeAttempt) -> None:
        """It leaves the disk at once. Until another client is chosen, `undo` can put it back."""

        def remove() -> tuple[PracticeAttempt, Frames, Take | None]:
            whole = attempt, self.store.frames(attempt), self.take_of(attempt)
            self.store.delete_attempt(attempt)
            return whole

        self.records.run(remove, lambda whole: self._is_current(attempt.client) and self._discarded.append(whole))  # type: ignore[func-returns-value]
        self.attempts = [each for each in self.attempts if each.id != attempt.id]
        self.latest = None if self.latest and self.latest.id == attempt.id else self.latest
        self.attempts_changed.emit()
        self.tell("Discarded. U brings it back.")

    def undo(self) -> None:
        if self._discarded:
            attempt, frames, take = self._discarded.pop()
            self.records.run(lambda: self.store.add_attempt(attempt, frames, take), lambda back: self._add(back, take))
            self.tell("The attempt is back.")
