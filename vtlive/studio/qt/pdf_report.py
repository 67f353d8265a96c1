"""A client's progress on one page of PDF."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPageSize, QPainter, QPdfWriter

from vtlive.files.output import atomic_output
from vtlive.files.owner_only import make_private_file
from vtlive.studio.history import PracticeSession, sessions, shown_score
from vtlive.studio.qt.gauges import pen
from vtlive.studio.qt.progress_chart import draw_progress
from vtlive.studio.qt.style import LIMITS
from vtlive.studio.store import ClientProfile, PracticeAttempt
from vtlive.view.painters.qpainter import QtPainter

_WIDTH = 700  # the page is laid out in units of which its text's width has this many
_ROWS = 10
_COLUMNS = {"Session": 0, "Sounds": 150, "Attempts": 420, "Rated correct": 590, "Gauge": _WIDTH}


def write_report(
    path: Path,
    client: ClientProfile,
    attempts: Sequence[PracticeAttempt],
    sound: str | None = None,
    overwrite: bool = False,
) -> None:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    page = QPdfWriter(buffer)
    letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    page.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    page.setPageMargins(QMarginsF(16, 16, 16, 14))
    page.setResolution(96)
    page.setTitle("Practice report")
    page.setCreator("vtlive")
    with QPainter(page) as painter:
        scale = page.width() / _WIDTH
        painter.scale(scale, scale)
        _draw(QtPainter(painter, "light"), page.height() / scale, client, sessions(attempts, sound), sound)
    with atomic_output(path, overwrite, Path.is_file) as partial:
        make_private_file(partial)
        partial.write_bytes(buffer.data().data())


def _draw(
    ink: QtPainter, height: float, client: ClientProfile, days: Sequence[PracticeSession], sound: str | None
) -> None:
    ink.text(client.name, 0, 18, 28, bold=True, room_px=_WIDTH)
    about = ["Practice report", f"/{sound}/" if sound else "all sounds", f"{date.today():%d %B %Y}"]
    about.append(f"sessions: {len(days)}, attempts: {sum(len(day.attempts) for day in days)}")
    ink.text("  ·  ".join(about), 0, 52, 13, "quiet", room_px=_WIDTH)
    draw_progress(ink, QRectF(0, 85, _WIDTH, 290), days, 12)
    y = 405.0
    for line, cells in enumerate([list(_COLUMNS), *map(_cells, days[-_ROWS:])]):
        for place, (cell, x) in enumerate(zip(cells, _COLUMNS.values(), strict=True)):
            ink.text(cell, x, y, 12, align=float(place > 1), bold=not line, room_px=180)
        pen(ink, "card" if line else "rule", 1)
        ink.painter.drawLine(QPointF(0, y + 12), QPointF(_WIDTH, y + 12))
        y += 24
    if len(days) > _ROWS:
        ink.text(f"The latest {_ROWS} sessions. The chart shows all {len(days)}.", 0, y, 10, "quiet")
    if client.notes.strip():
        ink.text("Notes", 0, y + 28, 14, bold=True)
        _paragraph(ink, client.notes.strip(), QRectF(0, y + 44, _WIDTH, height - y - 104), 12, "text")
    foot = f"Ratings are the therapist's. The gauge runs from 0 to 100. {LIMITS}"
    _paragraph(ink, foot, QRectF(0, height - 44, _WIDTH, 44), 10, "quiet")


def _cells(day: PracticeSession) -> list[str]:
    sounds = " ".join(dict.fromkeys(attempt.sound for attempt in day.attempts))
    correct = f"{day.correct} of {day.rated} ({day.correct_percent:.0f} %)" if day.rated else "–"
    gauge = "–" if day.gauge is None else str(shown_score(day.gauge))
    return [f"{day.start:%d %b %Y, %H:%M}", sounds, str(len(day.attempts)), correct, gauge]


def _paragraph(ink: QtPainter, text: str, box: QRectF, size_px: int, role: str) -> None:
    """Plain text. What would overflow the page is cut, and an ellipsis says so."""
    font, flags = QFont(ink.painter.font()), int(Qt.TextFlag.TextWordWrap)
    font.setPixelSize(size_px)
    font.setBold(False)
    text = text if len(text) < 6000 else f"{text[:6000]}…"
    while len(text) > 1 and QFontMetricsF(font).boundingRect(box, flags, text).height() > box.height():
        text = f"{text[: int(0.95 * len(text)) - 1]}…"
    ink.painter.setFont(font)
    pen(ink, role, 1)
    ink.painter.drawText(box, flags, text)
