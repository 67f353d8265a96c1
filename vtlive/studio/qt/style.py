"""The studio's colours and type, and the few kinds of widget that every page uses."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QStandardPaths, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from vtlive.errors import VtliveError
from vtlive.view.look import PALETTES
from vtlive.view.painters.lettering import font_family

LIMITS = (
    "The picture and the gauge are an estimate from sound, not a diagnosis. The consonant gauges are not "
    "validated on real children, and a side view cannot show a lateral lisp."
)
RATING_COLOURS = {"correct": "voice", "close": "line4", "not yet": "line0", None: "rule"}  # roles in the palette

_STYLE_SHEET = """
* {{ font-size: 16px; color: {text}; }}
QMainWindow, QDialog, QMenu, #share {{ background: {paper}; }}
#bar {{ background: {card}; }}
#card {{ background: white; border: 1px solid {card}; border-radius: 14px; }}
#title {{ font-size: 23px; font-weight: 600; }}
#word {{ font-size: 54px; font-weight: 600; }}
#large {{ font-size: 22px; }}
#quiet {{ color: {quiet}; font-size: 14px; }}
#message {{ background: {text}; color: white; border-radius: 10px; padding: 10px 18px; }}
QPushButton {{ background: white; border: 2px solid {rule}; border-radius: 10px; padding: 8px 12px; outline: 0; }}
QPushButton:hover {{ background: {air}; }}
QPushButton:checked, #primary {{ background: {flow}; border-color: {flow}; color: white; }}
QPushButton:disabled, #primary:disabled {{ background: {paper}; border-color: {card}; color: #9aa0ab; }}
#step {{ border-color: transparent; background: transparent; padding: 8px 16px; font-size: 17px; }}
#step:checked {{ background: white; color: {flow}; }}
#symbol, #phone {{ font-size: 20px; padding: 0; border-radius: 7px; }}
#symbol {{ min-width: 25px; min-height: 22px; max-height: 36px; border-color: white; background: {air}; }}
#symbol[foreign="true"] {{ color: {quiet}; background: {paper}; }}
#symbol:hover {{ background: {flow}; color: white; }}
#phone {{ min-width: 34px; min-height: 34px; }}
QLineEdit, QPlainTextEdit, QListWidget, QComboBox {{
    background: white; border: 2px solid {rule}; border-radius: 10px; padding: 7px; outline: 0;
    selection-background-color: {flow}; selection-color: white;
}}
QComboBox::drop-down {{ border: 0; width: 30px; }}
QComboBox::down-arrow {{ image: url("{folder}/arrow.svg"); }}
QComboBox QAbstractItemView {{ background: white; }}
QListWidget::item {{ padding: 7px; border-radius: 7px; }}
QListWidget::item:selected {{ background: {flow}; color: white; }}
QCheckBox {{ spacing: 10px; border: 2px solid transparent; border-radius: 7px; padding: 3px; outline: 0; }}
QCheckBox::indicator {{ width: 20px; height: 20px; border: 2px solid {quiet}; border-radius: 6px; }}
QCheckBox::indicator:checked {{ background: {flow}; border-color: {flow}; image: url("{folder}/tick.svg"); }}
QPushButton:focus, #primary:focus, #step:focus, #symbol:focus, QLineEdit:focus, QPlainTextEdit:focus,
QListWidget:focus, QComboBox:focus, QCheckBox:focus {{ border-color: {target}; }}
QSlider {{ min-height: 28px; }}
QSlider::groove {{ height: 8px; background: {rule}; border-radius: 4px; }}
QSlider::handle {{ width: 22px; margin: -7px 0; background: {flow}; border-radius: 11px; }}
QSlider::handle:focus {{ background: {target}; }}
QScrollBar:vertical {{ width: 8px; background: transparent; }}
QScrollBar::handle {{ background: {rule}; border-radius: 4px; min-height: 30px; }}
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page {{
    background: none; height: 0;
}}
QToolTip {{ background: white; }}
""".format(folder=Path(__file__).parent.as_posix(), **PALETTES["light"])

_FAILURE_MS = 15_000
Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None is a gap that stretches


def style_sheet() -> str:
    """In the picture's own font, which has the IPA."""
    return f'* {{ font-family: "{font_family()}"; }}{_STYLE_SHEET}'


def styled(widget: Widget, kind: str) -> Widget:
    widget.setObjectName(kind)
    return widget


def named(widget: Widget, name: str) -> Widget:
    """For a screen reader."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", kind: str = "", centred: bool = False, wrap: bool = True) -> QLabel:
    """Always plain text: a name or a word must never be read as markup."""
    made = styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), kind)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, act: Callable[[], object], key: str = "", kind: str = "", toggles: bool = False) -> QPushButton:
    """Its key, which it shows, works while it is visible and no text is being typed."""
    made = styled(QPushButton(f"{text} ({key})" if key else text, autoDefault=True), kind)
    made.setCheckable(toggles)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: act())
    if key:
        shortcut(made, key, made.click)
    return made


def shortcut(owner: QWidget, keys: str, act: Callable[[], object]) -> QShortcut:
    made = QShortcut(owner)
    made.setKeys(QKeySequence.listFromString(keys))
    made.setAutoRepeat(False)  # a held key must not discard one attempt after another
    made.activated.connect(act)
    return made


def _fill(layout: QBoxLayout, parts: tuple[Part | tuple[Part, int], ...], spacing: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*parts: Part | tuple[Part, int], spacing: int = 10) -> QBoxLayout:
    """A part may come with its share of the spare room."""
    return _fill(QHBoxLayout(), parts, spacing)


def column(*parts: Part | tuple[Part, int], spacing: int = 10) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing)


def card(*parts: Part | tuple[Part, int]) -> QFrame:
    made, layout = styled(QFrame(), "card"), column(*parts)
    layout.setContentsMargins(20, 16, 20, 18)
    made.setLayout(layout)
    return made


def confirm(parent: QWidget, question: str, yes: str, act: Callable[[], object], no: str = "Cancel") -> None:
    box = QMessageBox(parent, text=question, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("vtlive studio")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(yes, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: act())
    box.setDefaultButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    box.open()


def choose_file(parent: QWidget, title: str, kinds: str, act: Callable[[Path], object], save_as: str = "") -> None:
    """For saving, the dialog asks before it gives a file that exists."""
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, folder, kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix[1:])
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: act(Path(name)))
    dialog.open()


@contextmanager
def failures_shown() -> Iterator[None]:
    """Opened from a shortcut, the studio has no terminal in which to say why it cannot start."""
    try:
        yield
    except (VtliveError, OSError) as error:
        if not (sys.stderr and sys.stderr.isatty()):
            box = QMessageBox(text=f"The studio cannot start: {error}", textFormat=Qt.TextFormat.PlainText)
            QTimer.singleShot(_FAILURE_MS, box, box.accept)  # a script has nobody to close it
            box.exec()
        raise
