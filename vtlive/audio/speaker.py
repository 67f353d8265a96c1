"""Play a sound and know when it is heard, so that a picture can keep time with it."""

import logging
import math
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from vtlive.audio.devices import Device, DeviceError, close_stream, open_stream, start_stream
from vtlive.audio.resample import resample_blocks
from vtlive.errors import VtliveError

_BLOCK_S = 0.01
_SETTLE_S = 0.15  # a stream misreports its latency while its buffers first fill, so silence goes first
_WAKE_S = 5.0
_READ_AHEAD_S, _READ_EVERY_S = 5.0, 0.05
_log = logging.getLogger(__name__)


class Playback(AbstractContextManager["Playback"]):
    """Starts playing mono samples (N,) in the background, or raises DeviceError. Close it, or use `with`.

    The samples may also be an iterable of blocks, which is read a few seconds ahead of what is heard; `duration_s` is
    then infinite until the last has been read.

    `start_s` is the `time.monotonic()` at which the first sample reaches the output: about `lead_s` plus the
    device's latency after the constructor returns.
    """

    def __init__(
        self,
        samples: np.ndarray | Iterable[np.ndarray],
        sample_rate: int,
        device: Device | str | int | None = None,
        lead_s: float = 0.0,
    ) -> None:
        self.duration_s = len(samples) / sample_rate if isinstance(samples, np.ndarray) else math.inf
        self.start_s = 0.0
        self._lead_s = lead_s
        self._first_callback_s: float | None = None
        self._timed, self._closed = threading.Event(), threading.Event()
        self._unplayed, self._lock = bytearray(), threading.Lock()
        self._missed_bytes = 0  # played as silence for want of sound, and skipped when it comes, to stay in time
        self._stream, found = open_stream(device, "output", _BLOCK_S, self._fill)
        try:
            self._channels, rate = self._stream.channels, found.sample_rate
            blocks = resample_blocks([samples] if isinstance(samples, np.ndarray) else samples, sample_rate, rate)
            first = next(blocks, np.zeros(0))
            self._queue(np.pad(first, (round(lead_s * rate), 0)))
            threading.Thread(target=self._read, args=(blocks, len(first), rate), daemon=True).start()
            start_stream(self._stream, found)
            if not self._timed.wait(_WAKE_S):
                raise DeviceError(f"'{found.name}' does not play. Check the system's sound settings.")
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def position_s(self) -> float:
        """The instant of the sound that is being heard: negative before it starts, past `duration_s` after it."""
        return time.monotonic() - self.start_s

    def wait(self) -> None:
        """Return when the sound has been heard to its end, or another thread has closed it."""
        while (left_s := self.duration_s - self.position_s + 5 * _BLOCK_S) > 0:
            if self._closed.wait(min(left_s, _READ_EVERY_S)):
                return

    def close(self) -> None:
        """Stop at once and release the device."""
        self._closed.set()
        close_stream(self._stream)

    def _read(self, blocks: Iterator[np.ndarray], count: int, rate: int) -> None:
        try:
            for block in blocks:
                self._queue(block)
                count += len(block)
                while len(self._unplayed) > _READ_AHEAD_S * rate * 4 * self._channels and not self._closed.is_set():
                    self._closed.wait(_READ_EVERY_S)
                if self._closed.is_set():
                    return
        except VtliveError as error:
            _log.warning("The sound will stop early. %s", error)
        finally:
            if self.duration_s == math.inf:
                self.duration_s = count / rate

    def _queue(self, block: np.ndarray) -> None:
        data = np.repeat(block.astype(np.float32).clip(-1, 1), self._channels).tobytes()
        with self._lock:
            self._unplayed += data[self._missed_bytes :]
            self._missed_bytes = max(0, self._missed_bytes - len(data))

    def _fill(self, out: Any, _count: int, times: Any, _flags: Any) -> None:
        if not self._timed.is_set():
            now_s = time.monotonic()
            self._first_callback_s = self._first_callback_s or now_s
            if now_s - self._first_callback_s < _SETTLE_S:
                out[:] = bytes(len(out))
                return
            ahead_s = times.outputBufferDacTime - times.currentTime
            # Some drivers leave the times at zero.
            self.start_s = now_s + self._lead_s + (ahead_s if 0 < ahead_s < _WAKE_S else self._stream.latency)
            self._timed.set()
        with self._lock:
            data = bytes(self._unplayed[: len(out)])
            del self._unplayed[: len(out)]
            self._missed_bytes += len(out) - len(data)
        out[:] = data.ljust(len(out), b"\0")
