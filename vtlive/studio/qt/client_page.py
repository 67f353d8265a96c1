"""Step 1: the client, and the microphone."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from vtlive.audio.devices import present_name
from vtlive.errors import VtliveError
from vtlive.studio.calibration import Calibration
from vtlive.studio.qt.calibration_dialog import CalibrationDialog
from vtlive.studio.qt.gauges import LevelMeter
from vtlive.studio.qt.session import Session
from vtlive.studio.qt.style import LIMITS, button, card, column, confirm, label, named, row, styled
from vtlive.studio.store import MAX_NAME_LENGTH, ClientProfile

_DEFAULT_DEVICE = "The system's microphone"
_TYPING_MS = 700  # notes are saved after a pause this long


class ClientPage(QWidget):
    def __init__(self, session: Session, onward: QWidget) -> None:
        super().__init__()
        self._session, self._clients = session, list[ClientProfile]()
        self.names = named(QListWidget(), "Clients")
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.itemSelectionChanged.connect(self._choose)  # focus alone makes a row current, and must pick nobody
        self.new_name = QLineEdit(placeholderText="New name or initials", maxLength=MAX_NAME_LENGTH)
        self.new_name.returnPressed.connect(self._add)
        clients = card(label("Clients", "title"), row(self.new_name, button("Add", self._add)), self.names)

        self.name = named(styled(QLineEdit(maxLength=MAX_NAME_LENGTH), "title"), "Name")
        self.name.editingFinished.connect(self._save_name)
        self.notes = QPlainTextEdit(placeholderText="Notes for the report", tabChangesFocus=True)
        self._typing = QTimer(self, interval=_TYPING_MS, singleShot=True)
        self._typing.timeout.connect(self._save_notes)
        self.notes.textChanged.connect(self._typing.start)
        self.keep_audio = QCheckBox("Keep this client's sound after the session")
        self.keep_audio.clicked.connect(self._keep)
        self.calibrated = label(kind="quiet")
        self.calibrate = button("Calibrate…", lambda: CalibrationDialog(session, self).open())
        self.forget = button("Forget it", lambda: session.change_client(calibration=None))
        self.delete = button("Delete client…", self._ask_to_delete)
        self._details = card(
            row((self.name, 1), self.delete),
            (self.notes, 1),
            self.keep_audio,
            row(self.calibrate, self.forget, (self.calibrated, 1)),
        )
        self._welcome = card(
            None,
            label("Welcome", "word", centred=True),
            label("Add a client, or pick one, to begin.", "large", centred=True),
            label("Their records stay on this computer.", "quiet", centred=True),
            None,
        )

        self.devices = named(QComboBox(), "Microphone")
        self.devices.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.devices.addItem(_DEFAULT_DEVICE, "")
        self.devices.activated.connect(lambda _: self._use(self.devices.currentData()))
        self.meter, self.status = LevelMeter(), label(kind="quiet")
        again = button("Look again", lambda: session.capture.use(session.store.setting("microphone")))
        microphone = card(label("Microphone", "title"), row((self.devices, 1), again), self.meter, self.status)

        right = column((self._welcome, 1), (self._details, 1), microphone, spacing=16)
        foot = row((label(LIMITS, "quiet"), 1), onward, spacing=40)
        self.setLayout(column((row((clients, 2), (right, 4), spacing=16), 1), foot, spacing=16))
        session.client_changed.connect(self._show)
        session.capture.devices_listed.connect(self._list_devices)
        self._show()

    def focus(self) -> None:
        (self.names if self._clients else self.new_name).setFocus()

    def hideEvent(self, _event: object) -> None:
        self.save()

    def save(self) -> None:
        self._save_notes()
        self._save_name()

    def _show(self) -> None:
        client = self._session.client
        self._list_clients()
        self._welcome.setVisible(client is None)
        self._details.setVisible(client is not None)
        if client:
            if not self.name.isModified():
                self.name.setText(client.name)
            if not self._typing.isActive() and self.notes.toPlainText() != client.notes:
                self.notes.setPlainText(client.notes)
                self._typing.stop()
            self.keep_audio.setChecked(client.keep_audio)
            self.forget.setVisible(client.calibration is not None)
            calibration = Calibration.read(client.calibration)
            if calibration is None:
                self.calibrated.setText("Optional. In half a minute it fits the picture to this voice.")
            elif calibration.model != self._session.models.audio.fingerprint:
                self.calibrated.setText("Calibrated for another version of the picture. Calibrate again.")
            else:
                self.calibrated.setText(f"Calibrated on {' '.join(each.vowel for each in calibration.samples)}.")

    def _list_clients(self) -> None:
        self._clients, chosen = self._session.store.clients(), self._session.client
        self.names.blockSignals(True)
        if [self.names.item(at).text() for at in range(self.names.count())] != [each.name for each in self._clients]:
            self.names.clear()
            self.names.addItems([client.name for client in self._clients])
        if chosen:
            self.names.setCurrentRow([client.id for client in self._clients].index(chosen.id))
        self.names.blockSignals(False)

    def _choose(self) -> None:
        for index in self.names.selectedIndexes():
            client = self._clients[index.row()]
            self.save()
            self._session.choose_client(client)

    def _add(self) -> None:
        self.save()
        try:
            self._session.choose_client(self._session.store.add_client(self.new_name.text()))
            self.new_name.clear()
        except VtliveError as error:
            self._session.tell(str(error))

    def _save_name(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._session.change_client(name=self.name.text())

    def _save_notes(self) -> None:
        self._typing.stop()
        client, notes = self._session.client, self.notes.toPlainText()
        if client and notes != client.notes:
            self._session.change_client(notes=notes)

    def _keep(self, keep: bool) -> None:
        session, client = self._session, self._session.client
        session.change_client(keep_audio=keep)
        if client and not keep and (count := session.store.count_audio(client.id)):
            question = f"No more sound will be kept. Also erase the sound of earlier attempts ({count})?"
            erase = lambda: session.records.run(lambda: session.store.erase_audio(client.id))  # noqa: E731
            confirm(self, question, "Erase", erase, "Keep it")

    def _ask_to_delete(self) -> None:
        def delete() -> None:
            session.choose_client(None)
            self.setEnabled(False)
            session.records.run(lambda: session.store.delete_client(client.id), lambda _: done("Deleted."), done)

        def done(message: str) -> None:
            self.setEnabled(True)
            self._show()
            session.tell(message)

        session = self._session
        if session.client:
            client = session.client
            question = f"Delete {client.name}, with every attempt, sound and note of theirs? This cannot be undone."
            confirm(self, question, "Delete", delete)

    def _use(self, name: str) -> None:
        self._session.records.run(lambda: self._session.store.remember("microphone", name))
        self._session.capture.use(name)

    def _list_devices(self, names: list[str]) -> None:
        wanted = self._session.store.setting("microphone")
        present = present_name(wanted, names)
        self.devices.clear()
        for name in ("", *names):
            self.devices.addItem(name or _DEFAULT_DEVICE, name)
        self.devices.setCurrentIndex(max(0, self.devices.findData(present)))
        if wanted and not present:
            self._session.tell(f"{wanted} is not plugged in, so the system's microphone is used.")
