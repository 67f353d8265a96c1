"""The IPA chart as buttons. It is one stop for Tab, and the arrow keys move within it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from vtlive.phones import INVENTORIES
from vtlive.phones.chart import LETTERS, TRILLS
from vtlive.studio.qt.style import button, column, label, row, shortcut

_PLACES = {
    "bilabial": "Lips",
    "labiodental": "Lip,\nteeth",
    "dental": "Teeth",
    "alveolar": "Ridge",
    "postalveolar": "Behind\nridge",
    "retroflex": "Retro-\nflex",
    "palatal": "Palate",
    "velar": "Velum",
    "uvular": "Uvula",
    "glottal": "Glottis",
}
_MANNERS = ("Stop", "Nasal", "Trill", "Tap", "Fricative", "Lat. fricative", "Approximant", "Lateral")
_CONSONANTS = "pbtdʈɖcɟkɡqɢʔmɱnɳɲŋɴʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁhɦɬɮʋɹɻjɰlɭʎʟ"
_OTHERS = ("w", "ʍ", "ɥ", "tʃ", "dʒ", "ɕ", "ħ", "ʕ", "ɝ", "eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ")
_VOWELS = "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒ"


def _manner(symbol: str) -> str:
    segment = LETTERS[symbol]
    if segment.lateral:
        return "Lat. fricative" if segment.manner == "fricative" else "Lateral"
    return "Trill" if symbol in TRILLS else segment.manner.title()


class IpaChart(QWidget):
    def __init__(self, pick: Callable[[str], object]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._pick = pick
        for key, way in (("Left", -1), ("Right", 1), ("Up", -1j), ("Down", 1j)):
            shortcut(self, key, partial(self._move, way)).setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        consonants, vowels, others = QGridLayout(), QGridLayout(), QGridLayout()
        for place, name in enumerate(_PLACES.values()):
            consonants.addWidget(label(name, "quiet", centred=True, wrap=False), 0, 1 + 2 * place, 1, 2)
        for line, name in enumerate(_MANNERS, 1):
            consonants.addWidget(label(name, "quiet", wrap=False), line, 0)
        for symbol in _CONSONANTS:
            across = 1 + 2 * list(_PLACES).index(LETTERS[symbol].place) + LETTERS[symbol].voiced
            consonants.addWidget(self._button(symbol), 1 + _MANNERS.index(_manner(symbol)), across)
        for symbol in _VOWELS:
            segment = LETTERS[symbol]
            front = 4 * (1 - segment.height)
            across = round(front + segment.backness * (10 - front) + segment.rounding)
            vowels.addWidget(self._button(symbol), round(6 * (1 - segment.height)), across)
        for place, symbol in enumerate(_OTHERS):
            others.addWidget(self._button(symbol), *divmod(place, 4))
        for grid in (consonants, vowels, others):
            grid.setSpacing(0)
            for across in range(grid is consonants, grid.columnCount()):
                grid.setColumnMinimumWidth(across, 29 if grid is not others else 38)
        below = row(vowels, None, column(None, label("Others", "quiet"), others, None, spacing=2), None)
        self.setLayout(column((consonants, 9), (below, 7), spacing=8))
        self._tab_stop(self.buttons["p"])

    def _button(self, symbol: str) -> QPushButton:
        made = self.buttons[symbol] = button(symbol, partial(self._choose, symbol), kind="symbol")
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        made.setMinimumHeight(26)
        return made

    def _choose(self, symbol: str) -> None:
        self._tab_stop(self.buttons[symbol])
        self._pick(symbol)

    def _move(self, way: complex) -> None:
        """To the nearest symbol that lies that way."""
        here = complex(*self.focusWidget().geometry().center().toTuple())
        steps = {each: (complex(*each.geometry().center().toTuple()) - here) / way for each in self.buttons.values()}
        if ahead := {each: step.real + 3 * abs(step.imag) for each, step in steps.items() if step.real > 5}:
            self._tab_stop(nearest := min(ahead, key=ahead.__getitem__))
            nearest.setFocus()

    def _tab_stop(self, stop: QPushButton) -> None:
        for each in self.buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus if each is stop else Qt.FocusPolicy.ClickFocus)

    def set_language(self, language: str) -> None:
        """Its own sounds stand out."""
        own = {sound.rstrip("ː") for sound in INVENTORIES[language]}
        for symbol, each in self.buttons.items():
            each.setProperty("foreign", symbol not in own)
            each.style().polish(each)
