"""The microphone, through a daemon: live frames out, and each attempt's sound as it ends."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from secrets import token_hex

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from vtlive.audio.devices import Device, DeviceError, list_devices, present_name
from vtlive.audio.microphone import Block, MicrophoneStatus, State
from vtlive.daemon.client import Address, Subscriber, join_frames
from vtlive.daemon.microphone import MicrophoneSender
from vtlive.daemon.private import PrivateDaemon
from vtlive.studio.cutting import Cutter, Take
from vtlive.studio.qt.worker import Worker

Purpose = Callable[[Take], object]
_POLL_MS, _WATCH_MS = 4, 1000
_RECENT_BLOCKS = 8
_NEWEST_FRAMES = 12  # after a stall, older ones are not worth drawing


class Capture(QObject):
    """Each take goes, in the window's thread, to the purpose that was set when its sound began."""

    framed = Signal(object)  # Frames
    devices_listed = Signal(object)  # the names of the inputs
    _cut = Signal()

    def __init__(
        self, tell: Callable[[str], object], join: Address | None, model_folder: Path | None, model_name: str
    ) -> None:
        super().__init__()
        self.purpose: Purpose | None = None
        self.recent: deque[tuple[Block, float]] = deque(maxlen=_RECENT_BLOCKS)  # each with its time on frames' clock
        self.worker = Worker(tell)
        self._address, self._model_name, self._stream = join, model_name, f"studio-{token_hex(4)}"
        self._serve_options = ("--model", model_folder) if model_folder else ()
        self._daemon: PrivateDaemon | None = None
        self._sender: MicrophoneSender | None = None
        self._sending = ExitStack()
        self._subscriber: Subscriber | None = None
        self._paused = False
        self._lock = threading.Lock()  # of the next three
        self._cutter: Cutter | None = None
        self._began_for: Purpose | None = None
        self._waiting: list[tuple[Purpose, Take]] = []
        self._cut.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)
        self._timers = [QTimer(self, interval=ms, timerType=Qt.TimerType.PreciseTimer) for ms in (_POLL_MS, _WATCH_MS)]
        for timer, act in zip(self._timers, (self._poll, self._watch), strict=True):
            timer.timeout.connect(act)

    @property
    def status(self) -> MicrophoneStatus:
        sender = self._sender
        status = sender.status if sender else MicrophoneStatus()
        if status.state is State.NO_DAEMON and self._daemon:
            return MicrophoneStatus()  # its own is being started again
        return status

    @property
    def hearing_attempt(self) -> bool:
        return self._began_for is not None or bool(self._waiting)

    def use(self, device: str | None) -> None:
        """Look for devices afresh, and listen to the one of this name, or else to the system's default."""
        self.worker.run(lambda: self._open(device), self._opened)

    def pause(self, paused: bool) -> None:
        """An attempt that is only waiting for its closing silence is kept."""
        with self._lock:
            self._paused = paused
            if self._sender:
                self._sender.paused = paused
            if paused and self._cutter:
                self._queue(self._cutter.finish())
        self._hand_over()

    def close(self) -> None:
        self.pause(True)
        for timer in self._timers:
            timer.stop()
        self.worker.close()
        self._sending.close()
        for part in (self._subscriber, self._daemon):
            if part:
                part.close()

    def _open(self, name: str | None) -> list[str]:
        if self._address is None:
            self._daemon = PrivateDaemon(*self._serve_options)
            self._address = self._daemon.address
        self._sender = None
        self._sending.close()
        try:
            found = list_devices("input")
        except DeviceError:
            found = []  # the sender's status will say why
        # Windows lists a device once for each of its sound systems.
        devices: dict[str, Device] = {device.name: device for device in reversed(found)}
        device = devices.get(present_name(name, list(devices)) or "")
        sender = MicrophoneSender(self._address, self._stream, device, model=self._model_name, on_block=self._hear)
        with self._lock:
            self._sender, self._cutter, self._began_for, sender.paused = sender, None, None, self._paused
        self._sending.enter_context(sender)
        return list(devices)[::-1]

    def _opened(self, names: list[str]) -> None:
        if self._subscriber is None:
            self._subscriber = Subscriber(self._address, self._stream)
            for timer in self._timers:
                timer.start()
        self.devices_listed.emit(names)

    def _watch(self) -> None:
        if self._daemon and self._daemon.process.poll() is not None and not self.worker.pending:
            self.worker.run(self._restart_daemon)

    def _restart_daemon(self) -> None:
        if self._daemon:
            self._daemon.close()
        self._daemon = PrivateDaemon(*self._serve_options, address=self._address)

    def _poll(self) -> None:
        frames = self._subscriber.drain()[-_NEWEST_FRAMES:] if self._subscriber else []
        if frames and not self._paused:
            self.framed.emit(join_frames(frames))

    def _hear(self, block: Block, time_s: float) -> None:
        """In the microphone's thread."""
        self.recent.append((block, time_s))
        with self._lock:
            if self._paused:
                return
            if self._cutter is None or self._cutter.sample_rate != block.sample_rate:
                self._cutter, self._began_for = Cutter(block.sample_rate), None
            was_speaking = self._cutter.speaking
            takes = self._cutter.push(block.samples)
            if not was_speaking:
                self._began_for = self.purpose
            self._queue(takes)
            if takes and self._cutter.speaking:
                self._began_for = self.purpose
        if takes:
            self._cut.emit()

    def _queue(self, takes: list[Take]) -> None:
        self._waiting += [(self._began_for, take) for take in takes if self._began_for]
        if not (self._cutter and self._cutter.speaking):
            self._began_for = None

    def _hand_over(self) -> None:
        with self._lock:
            waiting, self._waiting = self._waiting, []
        for purpose, take in waiting:
            purpose(take)

    def latest_sound(self) -> Take | None:
        """About the last seventh of a second."""
        blocks = [block for block, _ in self.recent.copy()]
        return Take(np.concatenate([block.samples for block in blocks]), blocks[-1].sample_rate) if blocks else None
