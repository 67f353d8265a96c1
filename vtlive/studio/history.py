"""Attempts as sessions, and as a spreadsheet."""

import csv
import io
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

from vtlive.files.output import atomic_output
from vtlive.files.owner_only import make_private_file
from vtlive.studio.store import ClientProfile, PracticeAttempt

_BREAK_S = 3600.0  # attempts further apart than this belong to different sessions
_COLUMNS = (
    "client session time word ipa sound rating gauge hint withheld f3_hz duration_s display calibrated note model"
)


@dataclass(frozen=True)
class PracticeSession:
    attempts: tuple[PracticeAttempt, ...]

    @property
    def start(self) -> datetime:
        return datetime.fromtimestamp(self.attempts[0].time_s)

    @property
    def under_way(self) -> bool:
        return time.time() - self.attempts[-1].time_s <= _BREAK_S

    @property
    def rated(self) -> int:
        return sum(attempt.rating is not None for attempt in self.attempts)

    @property
    def correct(self) -> int:
        return sum(attempt.rating == "correct" for attempt in self.attempts)

    @property
    def correct_percent(self) -> float | None:
        """Of the attempts that were rated."""
        return 100 * self.correct / self.rated if self.rated else None

    @property
    def gauge(self) -> float | None:
        """The median, of the attempts that had one."""
        scores = [attempt.score for attempt in self.attempts if attempt.score is not None]
        return median(scores) if scores else None


def shown_score(score: float | None) -> int | None:
    """Rounded down, so that a miss never reads as the pass mark."""
    return None if score is None else int(score)


def sessions(attempts: Sequence[PracticeAttempt], sound: str | None = None) -> list[PracticeSession]:
    """Attempts in order of time, grouped; with `sound`, only those at it."""
    groups: list[list[PracticeAttempt]] = []
    for attempt in attempts:
        if not groups or attempt.time_s - groups[-1][-1].time_s > _BREAK_S:
            groups.append([])
        groups[-1].append(attempt)
    chosen = (tuple(attempt for attempt in group if sound in (None, attempt.sound)) for group in groups)
    return [PracticeSession(group) for group in chosen if group]


def file_name(*parts: str, suffix: str) -> str:
    """A name that any system takes as one plain file, whatever the parts hold."""
    words = re.sub(r"[\W_]+", "-", " ".join(parts)).strip("-")
    return f"vtlive-{words.encode()[:120].decode(errors='ignore')}{suffix}"


def _text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even after a separator that is not ours."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", cell)


def write_csv(path: Path, client: ClientProfile, attempts: Sequence[PracticeAttempt], overwrite: bool = False) -> None:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(_COLUMNS.split())
    for number, session in enumerate(sessions(attempts), 1):
        for each in session.attempts:
            when = datetime.fromtimestamp(each.time_s).isoformat(" ", "seconds")
            score, f3_hz = shown_score(each.score), None if each.f3_hz is None else round(each.f3_hz)
            row = [client.name, number, when, each.word, each.ipa, each.sound, each.rating, score, each.hint]
            row += [each.doubt, f3_hz, round(each.duration_s, 2), "hidden" if each.hidden else "shown"]
            row += ["yes" if each.calibrated else "no", each.note, each.model]
            writer.writerow(_text(cell) if isinstance(cell, str) else cell for cell in row)
    with atomic_output(path, overwrite, Path.is_file) as partial:
        make_private_file(partial)
        partial.write_text(text.getvalue(), "utf-8-sig", newline="")  # Excel reads IPA only after a byte-order mark
