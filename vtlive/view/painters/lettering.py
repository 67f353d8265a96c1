"""Text in any script, as Qt shapes it: in the package's font, and in the system's where that ends."""

import logging
import threading
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QGlyphRun, QPainterPath, QTextLayout

from vtlive.errors import VtliveError

_FONTS = Path(__file__).with_name("fonts")
_INSTALL = (
    "Install one that has, such as Noto from fonts.google.com/noto "
    "(on Debian and Ubuntu: apt install fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji)"
)


@cache
def font_family() -> str:
    """Systems' fonts cannot be trusted with the IPA: DejaVu Sans puts the tilde of ɛ̃ under it, which means creak."""
    fonts = [QFontDatabase.addApplicationFont(str(file)) for file in sorted(_FONTS.glob("*.ttf"))]
    return QFontDatabase.applicationFontFamilies(fonts[0])[0]


def _font(words: str, size_px: int, bold: bool) -> QFont:
    # Left to choose, Qt takes each letter from the first font that has it, and Urdu's letters then do not join.
    scripts = {unicodedata.name(letter, "").partition(" ")[0].title() for letter in words if letter.isalpha()}
    whole = filter(QFontDatabase.hasFamily, (f"Noto Sans {script}" for script in sorted(scripts - {"Latin"})))
    font = QFont([font_family(), *whole])
    font.setPixelSize(size_px)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # colour fringes do not survive video
    return font


def _runs(words: str) -> list[QGlyphRun]:
    layout = QTextLayout(words, _font(words, 16, False))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return layout.glyphRuns()


def _has_gaps(words: str) -> bool:
    """Where no font can shape a script, Qt draws boxes with a font that has no tables. Asking its name crashes 6.11."""
    return any(0 in run.glyphIndexes() or not run.rawFont().fontTable("head") for run in _runs(words))


@lru_cache(maxsize=1024)
def _complaint(words: str) -> str:
    if not _has_gaps(words):
        return ""
    letter = next(filter(_has_gaps, words), words[0])
    name = f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip()
    fix = "Take it out" if unicodedata.category(letter) in ("Cc", "Cs") else _INSTALL
    return f"no font on this computer has {letter!r} ({name}), which is in {words!r}. {fix}"


def require_fonts(words: str) -> None:
    if complaint := _complaint(words):
        raise VtliveError(complaint)


_warn_once = lru_cache(maxsize=1024)(logging.getLogger(__name__).warning)


@lru_cache(maxsize=1024)
def _typeset(words: str, size_px: int, bold: bool, _thread: int) -> tuple[QFont, float]:
    """A font keeps glyphs that belong to one thread."""
    if not words.isascii() and (complaint := _complaint(words)):
        _warn_once(complaint)  # and no error: a stream's name or phone must not close a window
    font = _font(words, size_px, bold)
    return font, QFontMetricsF(font).horizontalAdvance(words)


def typeset(words: str, size_px: int, bold: bool) -> tuple[QFont, float]:
    """The font for some words, and their width in it."""
    return _typeset(words, size_px, bold, threading.get_ident())


def line_width(words: str, size_px: int, bold: bool) -> float:
    return typeset(words, size_px, bold)[1]


def line_outline(words: str, size_px: int, bold: bool) -> str:
    """As SVG's path data. It is empty if there is an emoji in colour, which has no outline."""
    if any(not run.rawFont().fontTable(table).isEmpty() for run in _runs(words) for table in ("CBLC", "CPAL", "sbix")):
        return ""
    path = QPainterPath()
    path.addText(0, 0, typeset(words, size_px, bold)[0], words)
    points = map(path.elementAt, range(path.elementCount()))
    return "".join(f"{'MLC '[point.type.value]}{point.x:.2f} {point.y:.2f}" for point in points)
