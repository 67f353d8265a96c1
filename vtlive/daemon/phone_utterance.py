"""An utterance of phones and holds."""

import math
from collections import deque

from vtlive import FRAME_MS, FRAME_S
from vtlive.daemon.protocol import LIMITS, Hold, InputMessage, Limits, Options, PhoneEvent, Phones
from vtlive.daemon.utterance import BURST_FRAMES, Utterance, require_room
from vtlive.daemon.wire import SharedInput
from vtlive.engine import Frames, Model, PhoneStream
from vtlive.errors import VtliveError
from vtlive.phones import TimedPhone, parse_phone, spell

_NEARLY_OVER_MS = 100  # an utterance that arrives this close to the end of the last one is meant for now
_PHONE_BYTES = 256  # what a queued phone takes in memory


class PhoneUtterance(Utterance):
    """Paced by its own clock, which starts with its first phones."""

    kind, takes, what = "phonemes", (Phones, Hold), "phones"
    stream: PhoneStream

    def __init__(self, options: Options, model: Model, lookahead_ms: float) -> None:
        super().__init__(options)
        self.model, self.stream = model, PhoneStream(model, lookahead_ms)
        self._zero_s: float | None = None  # when frame 0 is due
        self._queued: deque[tuple[float, int]] = deque()  # each message's end in milliseconds, and its memory

    @property
    def queued_ms(self) -> float:
        return self.stream.queued_ms

    @property
    def holding(self) -> bool:
        return self.stream.holding

    @property
    def gives_way(self) -> bool:
        return self.queued_ms < _NEARLY_OVER_MS

    def expired(self, quiet_ms: float, limits: Limits) -> bool:
        if self.due_s == math.inf:  # it has yet to be given a phone
            return quiet_ms > limits.unused_ms
        return -self.queued_ms > limits.starved_ms and not self.holding

    def push(self, message: InputMessage, now_s: float, room_ms: float) -> None:
        if isinstance(message, Hold):
            started = self._hold(message)
        else:
            assert isinstance(message, Phones)
            started = self._queue(message, room_ms)
        if started and self._zero_s is None:
            self.due_s = self._zero_s = now_s + (self.options.delay_ms or 0) / 1000

    def start(self, now_s: float) -> None:
        if self._zero_s is not None:
            self.due_s = self._zero_s = max(self._zero_s, now_s)

    def end(self, now_s: float, cancel: bool = False) -> None:
        if cancel or self.stream.holding:
            self.stream.cancel()
            self._share(self.stream.index * FRAME_MS, [])
        self.stream.end()
        self.ended = True
        if self._zero_s is None or (cancel and self._zero_s > now_s):  # a cancel drops the delay too
            self.due_s = self._zero_s = now_s

    def owed(self, now_s: float) -> int:
        if self.hurried and self.queued_ms <= 0:
            return max(1, self.stream.ready)
        count = min(int((now_s - self.due_s) / FRAME_S) + 1, BURST_FRAMES)
        return max(1, min(count, self.stream.ready)) if self.ended else count

    def deliver(self, made: Frames | None, now_s: float) -> list[Frames]:
        assert self._zero_s is not None and made is not None
        index = self.stream.index
        self.due_s = now_s if self.hurried and self.queued_ms <= 0 else self._zero_s + index * FRAME_S
        while self._queued and (self._queued[0][0] <= index * FRAME_MS or self.stream.holding):
            self.queued_bytes -= self._queued.popleft()[1]
        return [made]

    def _queue(self, message: Phones, room_ms: float) -> bool:
        require_room(sum(event.duration_ms for event in message.phones), room_ms)
        if self.queued_bytes // _PHONE_BYTES + len(message.phones) > LIMITS.queued_phones:
            raise VtliveError(f"a stream can queue at most {LIMITS.queued_phones} phones: send the rest later")
        phones = []
        for place, event in enumerate(message.phones, 1):
            try:
                phone = parse_phone(event.phone, message.alphabet, self.options.language)
            except VtliveError as error:
                raise VtliveError(f"{error} (phone {place} of {len(message.phones)})") from None
            phones.append(TimedPhone(phone, event.duration_ms, event.pitch_hz))
        if not phones:
            return False
        played_ms = self.stream.index * FRAME_MS
        self._share(played_ms + (0 if self.stream.holding else max(0, self.queued_ms)), phones)
        self.stream.push(phones)
        self._queued.append((played_ms + self.queued_ms, len(phones) * _PHONE_BYTES))
        self.queued_bytes += len(phones) * _PHONE_BYTES
        return True

    def _hold(self, message: Hold) -> bool:
        phone = None if message.phone is None else parse_phone(message.phone, message.alphabet, self.options.language)
        self.stream.hold(phone, message.pitch_hz, message.level_db)
        if phone is None:
            return False
        self.ended = self.hurried = False
        self._share(self.stream.index * FRAME_MS, [TimedPhone(phone, LIMITS.queued_ms)])
        return True

    def _share(self, start_ms: float, phones: list[TimedPhone]) -> None:
        if self.options.share_input:
            events = [PhoneEvent(spell(timed.phone), timed.duration_ms, timed.pitch_hz) for timed in phones]
            self.shared.append(SharedInput(start_ms, events, self.options.language))
