"""Step 5: progress over sessions, and the exports."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from vtlive.studio.history import file_name, sessions, shown_score, write_csv
from vtlive.studio.qt.pdf_report import write_report
from vtlive.studio.qt.progress_chart import ProgressChart
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.style import button, card, choose_file, column, label, named, row


class ProgressPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sounds, self.chart = named(QComboBox(), "Sound"), ProgressChart()
        self.sounds.setMinimumWidth(170)
        self.sounds.activated.connect(lambda _: self._draw())
        names = ("sessions", "attempts", "rated correct, last session", "gauge, last session")
        self.figures = [label(kind="word", centred=True) for _ in names]
        tiles = [
            (card(one, label(name, "quiet", centred=True)), 1) for one, name in zip(self.figures, names, strict=True)
        ]
        self.spreadsheet = button("Save spreadsheet…", partial(self._ask, "Spreadsheet", ".csv", self.save_csv))
        self.report = button("Save report…", partial(self._ask, "Report", ".pdf", self.save_report), kind="primary")
        top = row(self.sounds, None, self.spreadsheet, self.report)
        self.setLayout(column(top, row(*tiles, spacing=16), (card(self.chart), 1), spacing=16))
        session.attempts_changed.connect(self._show)

    def focus(self) -> None:
        self.sounds.setFocus()

    def showEvent(self, _event: object) -> None:
        self._show()

    def _show(self) -> None:
        if self.isVisible():
            chosen = self.sounds.currentData()
            self.sounds.clear()
            self.sounds.addItem("All sounds", None)
            for sound, _ in Counter(attempt.sound for attempt in self._session.attempts).most_common():
                self.sounds.addItem(f"/{sound}/", sound)
            self.sounds.setCurrentIndex(max(0, self.sounds.findData(chosen)))
            self._draw()

    def _draw(self) -> None:
        self.chart.sessions = days = sessions(self._session.attempts, self.sounds.currentData())
        self.chart.update()
        percent, gauge = (days[-1].correct_percent, days[-1].gauge) if days else (None, None)
        values = (len(days), sum(len(day.attempts) for day in days), percent, shown_score(gauge))
        for figure, value, unit in zip(self.figures, values, ("", "", " %", ""), strict=True):
            figure.setText("–" if value is None else f"{value:.0f}{unit}")

    def _ask(self, kind: str, suffix: str, save: Callable[[Path], object]) -> None:
        if client := self._session.client:
            name = file_name(client.name, date.today().isoformat(), suffix=suffix)
            choose_file(self, f"Save the {kind.lower()}", f"{kind} (*{suffix})", save, name)

    def save_csv(self, path: Path) -> None:
        self._export(write_csv, path)

    def save_report(self, path: Path) -> None:
        self._export(partial(write_report, sound=self.sounds.currentData()), path)

    def _export(self, write: Callable[..., None], path: Path) -> None:
        """The file dialog has already asked about replacing a file."""
        session = self._session
        job = partial(write, path, session.client, list(session.attempts), overwrite=True)
        session.exports.run(job, lambda _: session.tell(f"Saved {path}"))
