"""Step 2: what to practise."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QListWidget, QPushButton, QStackedWidget, QWidget

from vtlive.studio.gauge import has_gauge
from vtlive.studio.practice_target import chart_entry, is_r, target_of
from vtlive.studio.qt.feedback import Feedback, Picture
from vtlive.studio.qt.ipa_chart import IpaChart
from vtlive.studio.qt.player import SLOW
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.stage import Mouth
from vtlive.studio.qt.style import button, card, choose_file, column, label, named, row, styled
from vtlive.studio.word_lists import LISTS, MAX_WORD_LENGTH, ListedWord, read_word_list

_LANGUAGES = {"en": "American", "en-gb": "British", "fr": "French", "de": "German", "es": "Spanish"}
_PHONES_A_ROW = 8


class TargetPage(QWidget):
    def __init__(self, session: Session, feedback: Feedback, onward: QWidget) -> None:
        super().__init__()
        self._session, self._feedback = session, feedback
        self._lists = dict(LISTS)
        self.typed = QLineEdit(placeholderText="Type a word, then Enter", maxLength=MAX_WORD_LENGTH)
        self.typed.returnPressed.connect(self._type)
        self.language = named(QComboBox(), "Accent")
        for code, name in _LANGUAGES.items():
            self.language.addItem(name, code)
        self.language.setCurrentIndex(max(0, self.language.findData(session.language)))
        self.language.activated.connect(self._set_language)
        self.lists, self.words = named(QListWidget(), "Lists"), named(QListWidget(), "Words")
        self.lists.addItems(list(LISTS))
        self.lists.itemSelectionChanged.connect(self._open_list)
        self.words.setObjectName("large")
        self.words.setUniformItemSizes(True)
        self.words.currentRowChanged.connect(self._choose_word)
        self.words.itemClicked.connect(self._retry_word)
        self.words.itemActivated.connect(lambda _: self._feedback.play_model())
        self.chart = IpaChart(self._pick_symbol)
        self.chart.set_language(self.language.currentData())
        kinds = "Word lists (*.txt *.csv *.tsv);;All files (*)"
        own = button("Open your own list…", lambda: choose_file(self, "Open a word list", kinds, self.load_list))
        by_list, self._ways = QWidget(), QStackedWidget()
        by_list.setLayout(row(column(self.lists, own), self.words))
        self._ways.addWidget(by_list)
        self._ways.addWidget(self.chart)
        self.tabs = [
            button(name, partial(self._turn, at), toggles=True) for at, name in enumerate(("Lists", "IPA chart"))
        ]
        self._turn(0)
        choosing = card(row(*self.tabs, (self.typed, 1), self.language), self._ways)

        self.word, self.mouth = label("Pick a target", "title"), Mouth()
        self.ipa = named(styled(QLineEdit(maxLength=2 * MAX_WORD_LENGTH), "large"), "Transcription")
        self.ipa.editingFinished.connect(self._transcribe)
        self.phones: list[QPushButton] = []
        self._phone_grid = QGridLayout()
        self._phone_grid.setSpacing(4)
        self.r_shape = named(QComboBox(), "Which r is drawn")
        self.r_shape.addItems(["Draw a bunched r", "Draw a retroflex r"])
        self.r_shape.activated.connect(lambda at: session.change_client(retroflex=bool(at)))
        self._editing = QWidget()
        self._editing.setLayout(
            column(
                self.ipa,
                row(label("Sound", "quiet"), self._phone_grid, None),
                self.r_shape,
                row(
                    button("Play", feedback.play_model, "M"),
                    button("Slowly", partial(feedback.play_model, SLOW), "S"),
                ),
            )
        )
        self.mouth.display(Picture(session.models.phonemes.rest, "phonemes"))
        showing = column(self.word, (self.mouth, 1), self._editing, onward)
        self.setLayout(row((choosing, 7), (showing, 4), spacing=20))
        session.list_changed.connect(self._show_list)
        session.lesson_changed.connect(self._show_lesson)
        session.player.playing_changed.connect(self._show_pose)
        feedback.moved.connect(self._follow)
        self._show_lesson()

    def focus(self) -> None:
        (self.words if self._session.entries else self.typed).setFocus()

    def load_list(self, path: Path) -> None:
        def loaded(entries: list[ListedWord]) -> None:
            if path.name not in self._lists:
                self.lists.insertItem(0, path.name)
            self._lists[path.name] = entries
            self.lists.setCurrentItem(self.lists.findItems(path.name, Qt.MatchFlag.MatchExactly)[0])
            self._open_list()

        self._session.lessons.run(partial(read_word_list, path, self._session.language), loaded)

    def _turn(self, way: int) -> None:
        self._ways.setCurrentIndex(way)
        for at, tab in enumerate(self.tabs):
            tab.setChecked(at == way)

    def _set_language(self) -> None:
        session = self._session
        session.language = code = self.language.currentData()
        session.records.run(lambda: session.store.remember("language", code))
        self.chart.set_language(code)
        if session.entries:
            self._use(session.entries)  # type: ignore[arg-type]

    def _use(self, entries: list[ListedWord]) -> None:
        built_in, language = any(entries is each for each in LISTS.values()), self._session.language
        self._session.choose_list(entries, "en" if built_in and not language.startswith("en") else language)

    def _open_list(self) -> None:
        for item in self.lists.selectedItems():
            if self._session.entries is not self._lists[item.text()]:
                self._use(self._lists[item.text()])

    def _choose_word(self, place: int) -> None:
        if place >= 0:
            self._session.choose_word(place)

    def _retry_word(self) -> None:
        """A click on the rejected word would otherwise highlight it again."""
        if self._session.rejected:
            self._choose_word(self.words.currentRow())

    def _type(self) -> None:
        if text := self.typed.text().strip():
            is_ipa = text[0] in "/["
            self.lists.clearSelection()
            self._use([ListedWord(text.strip("/[]"), text.strip("/[]")) if is_ipa else ListedWord(text)])
            self.typed.clear()
            self.mouth.setFocus()  # so that M and S are keys again

    def _pick_symbol(self, symbol: str) -> None:
        entry, language = chart_entry(symbol, self._session.language)
        self.lists.clearSelection()
        self._session.choose_list([entry], language)

    def _transcribe(self) -> None:
        if (lesson := self._session.lesson) and self.ipa.isModified():
            self.ipa.setModified(False)
            old, ipa = lesson.target, self.ipa.text().strip("/[] ")
            self._session.edit_target(lambda: target_of(ListedWord(old.word, ipa), old.language, old.sound, has_gauge))

    def _focus_on(self, place: int) -> None:
        if lesson := self._session.lesson:
            self._session.edit_target(lambda: replace(lesson.target, focus=place))

    def _show_list(self) -> None:
        self.words.blockSignals(True)
        self.words.clear()
        self.words.addItems([entry.word for entry in self._session.entries])
        self.words.blockSignals(False)

    def _show_lesson(self) -> None:
        session, lesson = self._session, self._session.lesson
        self._editing.setVisible(lesson is not None)
        self.words.blockSignals(True)
        self.words.setCurrentRow(session.place)
        if session.rejected:
            self.words.clearSelection()  # the cursor stays, so that the arrow keys get past this word
        self.words.blockSignals(False)
        if lesson is None:
            return
        target = lesson.target
        self.word.setText(target.word)
        self.ipa.setText(target.ipa)
        while len(self.phones) < len(target.phones):
            at = len(self.phones)
            self.phones.append(button("", partial(self._focus_on, at), kind="phone", toggles=True))
            self._phone_grid.addWidget(self.phones[at], *divmod(at, _PHONES_A_ROW))
            self.setTabOrder(self.phones[at - 1] if at else self.ipa, self.phones[at])
        for at, each in enumerate(self.phones):
            each.setVisible(at < len(target.phones))
            each.setText(target.phones[at].symbol if at < len(target.phones) else "")
            each.setChecked(at == target.focus)
        self.r_shape.setVisible(is_r(target.segment) and session.client is not None)
        self.r_shape.setCurrentIndex(lesson.retroflex)
        self._show_pose()

    def _show_pose(self) -> None:
        if (lesson := self._session.lesson) and not self._session.player.playing:
            self.mouth.display(Picture(lesson.demonstration.pose, "phonemes", lesson))

    def _follow(self) -> None:
        if self.isVisible():
            self.mouth.display(self._feedback.picture)
