"""The live window: the newest frame of a daemon's stream."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

from vtlive.daemon.address import Address
from vtlive.daemon.subscriber import Subscriber
from vtlive.daemon.wire import join_frames
from vtlive.engine import load_model
from vtlive.errors import VtliveError
from vtlive.view.live.follow import Follower, continues
from vtlive.view.look import Look
from vtlive.view.picture.traces import SPAN_FRAMES
from vtlive.view.widget import SceneWidget

_POLL_MS, _IDLE_POLL_MS = 4, 20
_IDLE_S = 2.0
_CONNECT_S = 0.5  # before a missing daemon is worth a word
# Key, name, field of Look, and its two values.
_SWITCHES = (
    ("S", "Style: anatomy or contours", "style", ("anatomy", "contours")),
    ("D", "Light or dark", "theme", ("light", "dark")),
    ("M", "Mirror", "mirror", (False, True)),
    ("Z", "Zoom", "close", (False, True)),
    ("L", "Labels", "labels", (False, True)),
    ("T", "Traces", "traces", (False, True)),
    ("I", "IPA symbol", "symbol", (False, True)),
    ("C", "Contact, air and voice", "cues", (False, True)),
    ("W", "The same in words", "legend", (False, True)),
)


class _KeyList(QMenu):
    """An open menu takes the keyboard from its window, so it must obey the keys that it lists."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        for action in self.actions():
            if QKeySequence(event.key()) in action.shortcuts():
                self.close()
                if event.key() not in (Qt.Key.Key_K, Qt.Key.Key_Escape):
                    action.trigger()
                return
        super().keyPressEvent(event)


class Viewer(SceneWidget):
    """`explain` can give a better reason for a still picture, such as a microphone's fault."""

    def __init__(
        self,
        address: Address,
        stream: str | None = None,
        look: Look | None = None,
        explain: Callable[[], str | None] = lambda: None,
    ) -> None:
        super().__init__(look)
        self.follower, self._address, self._explain = Follower(stream), address, explain
        self._subscriber = Subscriber(address, stream)
        self._opened_s = time.monotonic()
        self._rest()
        for key, name, field, values in _SWITCHES:
            self.add_key(key, name, partial(self._switch, field, values))
        self.add_key("H", "Hide the picture", self._hide_picture)
        self.add_key(
            "F", "Full screen", lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        )
        self.add_key("K", "Keys", lambda: self._list_keys(self.mapToGlobal(self.rect().topLeft())))
        self.add_key("Q; Esc", "Quit", self.close)
        self.resize(1280, 720)
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def add_key(self, keys: str, name: str, act: Callable[[], object]) -> None:
        """A key, and its line in the menu of the right mouse button."""
        action = QAction(name, self, shortcutVisibleInContextMenu=True)
        action.setShortcuts(QKeySequence.listFromString(keys))
        action.triggered.connect(lambda: act())
        self.addAction(action)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._list_keys(event.globalPos())

    def closeEvent(self, _event: QCloseEvent) -> None:
        self._timer.stop()
        self._subscriber.close()

    def _switch(self, field: str, values: tuple[object, object]) -> None:
        other = values[getattr(self.scene.look, field) == values[0]]
        self.scene.look = replace(self.scene.look, **{field: other})  # type: ignore[arg-type]
        self.refresh()

    def _hide_picture(self) -> None:
        self.scene.hidden = not self.scene.hidden
        self.refresh()

    def _list_keys(self, at: QPoint) -> None:
        menu = _KeyList(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.popup(at)

    def _rest(self) -> None:
        self.follower = Follower(self.follower.only)
        self.scene.clear()
        self.show_frames(load_model("phonemes").rest, self.scene.kind)
        self.setWindowTitle("vtlive (K for keys)")

    def _poll(self) -> None:
        now_s, before = time.monotonic(), self.follower.last
        try:
            run = self.follower.choose(self._subscriber.drain(), now_s)[-SPAN_FRAMES:]
        except VtliveError as error:
            self._tell(f"{self._address.frames} sent a {error}")
            return
        self._timer.setInterval(_POLL_MS if now_s - self.follower.seen_s < _IDLE_S else _IDLE_POLL_MS)
        if run:
            if before is None or not continues(before, run[0]):
                self.scene.clear()
                self.setWindowTitle(f"vtlive: {run[0].stream} (K for keys)")
            self.show_frames(join_frames(run), run[-1].kind)
        if self._subscriber.connected:
            reason = self._explain()
            self._tell(self.follower.reason(now_s) if reason is None else reason)
        elif now_s - self._opened_s > _CONNECT_S:
            if self.follower.last is not None:
                self._rest()
            self._tell(f"No daemon answers at {self._address.frames}. Start one:  vtlive serve")

    def _tell(self, notice: str) -> None:
        if notice != self.scene.notice:
            self.scene.notice = notice
            self.refresh()
