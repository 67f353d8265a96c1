"""The daemon's streams: who owns each name, what is queued under it, and the frames that are due. No sockets."""

import gc
import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.phone_utterance import PhoneUtterance
from vtlive.daemon.protocol import (
    LIMITS,
    Cancel,
    End,
    Hold,
    InputMessage,
    Limits,
    Open,
    Options,
    Show,
    StreamMessage,
    StreamStatus,
)
from vtlive.daemon.retimed_utterance import RetimedUtterance
from vtlive.daemon.shown_utterance import ShownUtterance
from vtlive.daemon.sound_utterance import SoundUtterance
from vtlive.daemon.utterance import Utterance
from vtlive.daemon.wire import SharedInput
from vtlive.engine import Frames, Model, advance
from vtlive.engine.audio_stream import push_sounds
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError

_ORPHAN_S = 0.25  # the last messages of a sender that has left may still be on their way
_FRAMES_AT_ONCE = 128  # a larger batch is no cheaper a frame, and its memory is never given back
_COLLECT_EVERY = 8
_DEFAULTS = Options()


@dataclass(slots=True, eq=False)
class _NameInUse:
    """A stream's name in use. Only its first utterance plays; all but its last have been ended."""

    name: str
    sender: Hashable
    heard_s: float
    utterances: deque[Utterance] = field(default_factory=deque)
    opened: Options | None = None  # for the utterance that is still to begin
    due_s: float = math.inf
    late_s: float = 0.0

    @property
    def current(self) -> Utterance | None:
        """The utterance that takes more input."""
        return self.utterances[-1] if self.utterances and not self.utterances[-1].ended else None


class Streams:
    def __init__(
        self,
        catalogue: Catalogue,
        publish: Callable[[str, Frames, bool, Kind], None],
        share: Callable[[SharedInput], None],
        alive: Callable[[Hashable], bool],
        limits: Limits = LIMITS,
    ) -> None:
        self._catalogue, self._limits = catalogue, limits
        self._publish, self._share, self._alive = publish, share, alive
        self._names: dict[str, _NameInUse] = {}
        self._queued_bytes = 0  # counted up by each message, and afresh by each sweep
        self._uncollected = 0  # utterances that have left cycles since the last collection
        self.due_s = math.inf  # no frame is due before this
        self.lateness_s: deque[float] = deque(maxlen=20_000)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def submit(self, message: StreamMessage, sender: Hashable, now_s: float) -> None:
        """Act on a decoded message, or raise VtliveError and change nothing."""
        entry = self._names.get(message.stream)
        if entry is None:
            if isinstance(message, End | Cancel):
                return  # it has finished or expired already, which its sender cannot know in time
            if len(self._names) >= self._limits.streams:
                raise VtliveError(f"the daemon is at its limit of {self._limits.streams} streams: try again later")
            entry = _NameInUse(message.stream, sender, now_s)
        elif entry.sender != sender:
            if self._alive(entry.sender):
                raise VtliveError(f"the stream '{entry.name}' belongs to another sender: choose another name")
            self._end(entry, now_s)  # as the next sweep would
        match message:
            case Open():
                self._open(entry, message.options)
            case End() | Cancel():
                self._end(entry, now_s, cancel=type(message) is Cancel)
            case _:
                self._push(entry, message, now_s)
        entry.sender, entry.heard_s = sender, now_s
        self._names[entry.name] = entry
        self._refresh(entry)

    def run(self, now_s: float) -> None:
        """Publish the frames that are due, with one call of each model where it can be."""
        due = [entry for entry in self._names.values() if entry.due_s <= now_s]
        if sounds := [sound for entry in due if (sound := entry.utterances[0].next_sound())]:
            push_sounds(sounds)
        batches: dict[tuple[Model | None, int], list[_NameInUse]] = defaultdict(list)
        for entry in due:
            first = entry.utterances[0]
            batches[first.model, first.owed(now_s)].append(entry)
        for (_, count), batch in batches.items():
            size = max(1, _FRAMES_AT_ONCE // max(1, count))
            for at in range(0, len(batch), size):
                self._advance(batch[at : at + size], count, now_s)
        self.due_s = min([entry.due_s for entry in self._names.values()], default=math.inf)

    def sweep(self, now_s: float) -> None:
        """Rest the streams that have starved, and end those that have expired or whose sender has left."""
        for entry in list(self._names.values()):
            quiet_s, current = now_s - entry.heard_s, entry.current
            if not self._alive(entry.sender):
                over = quiet_s > _ORPHAN_S
            elif current is None:
                over = 1000 * quiet_s > self._limits.unused_ms
            else:
                over = current.expired(1000 * quiet_s, self._limits)
            if over:
                self._end(entry, now_s)
            elif current is not None:
                current.rest_if_starved(now_s)
            self._refresh(entry)
        self._queued_bytes = sum(each.queued_bytes for entry in self._names.values() for each in entry.utterances)
        if self._uncollected >= _COLLECT_EVERY:  # Python would not look for them in time
            self._uncollected = 0
            gc.collect()

    def close(self, now_s: float) -> None:
        """Give every stream its final frame at once, so that no synthesizer is left sounding."""
        for entry in list(self._names.values()):
            self._end(entry, now_s, cancel=True)
            if entry.utterances:
                entry.utterances[0].hurry(now_s)
            self._refresh(entry)
        self.run(now_s)

    def describe(self) -> list[StreamStatus]:
        return [_status(entry) for entry in self._names.values()]

    def _advance(self, batch: list[_NameInUse], count: int, now_s: float) -> None:
        made = advance([entry.utterances[0].stream for entry in batch], count) if count else None
        for number, entry in enumerate(batch):
            utterance = entry.utterances[0]
            runs = utterance.deliver(made[number] if made else None, now_s)
            for frames in runs:
                self._send(entry, frames, frames is runs[-1] and utterance.finished, now_s)
            self._refresh(entry)

    def _open(self, entry: _NameInUse, options: Options) -> None:
        self._catalogue.check(options)
        if entry.current is None:
            entry.opened = options
        elif entry.current.options != options:
            raise VtliveError(f"the stream '{entry.name}' is already running with other options: end it first")

    def _push(self, entry: _NameInUse, message: InputMessage, now_s: float) -> None:
        if self._queued_bytes > self._limits.queued_bytes:
            raise VtliveError(f"the daemon holds its limit of {self._limits.queued_bytes} queued bytes: send slower")
        queue, utterance = entry.utterances, entry.current
        takes_over = isinstance(message, Hold) and message.phone is not None
        if type(message) is Hold and queue and Hold in queue[0].takes:
            first = queue[0]  # a musician's next note glides from wherever the last one has got to
            if (takes_over or utterance is None) and (entry.opened or message.options) in (None, first.options):
                utterance = first
        if utterance is None:
            utterance = self._begin(entry, message)
        elif type(message) not in utterance.takes:
            raise VtliveError(f"the stream '{entry.name}' takes {utterance.what}: end it first, or use another name")
        room_ms = self._limits.queued_ms - sum([max(0, each.queued_ms) for each in queue])
        self._queued_bytes -= utterance.queued_bytes
        try:
            utterance.push(message, now_s, room_ms)
        finally:
            self._queued_bytes += utterance.queued_bytes
        if takes_over and queue:
            if utterance is not queue[0]:
                queue[0].end(now_s, cancel=True)
            entry.utterances = queue = deque([queue[0]])
        if utterance not in queue:
            if queue and queue[0].gives_way:
                queue[0].hurry(now_s)
            queue.append(utterance)
        if not utterance.ended:
            entry.opened = None

    def _begin(self, entry: _NameInUse, message: InputMessage) -> Utterance:
        if len(entry.utterances) >= self._limits.queued_utterances:
            raise VtliveError(f"a stream can queue at most {self._limits.queued_utterances} ended utterances")
        options = entry.opened or message.options or _DEFAULTS
        self._catalogue.check(options)
        if options.speed != 1 and type(message) in (Hold, Show):
            raise VtliveError("`speed` is for phones and sound, not for holds or finished frames")
        if type(message) is Show:
            return ShownUtterance(options)
        modelled = PhoneUtterance if type(message) in PhoneUtterance.takes else SoundUtterance
        utterance = modelled(options, *self._catalogue.choose(modelled.kind, options))
        return utterance if options.speed == 1 else RetimedUtterance(utterance)

    def _end(self, entry: _NameInUse, now_s: float, cancel: bool = False) -> None:
        queue = entry.utterances
        if not queue and entry.opened is not None and self._alive(entry.sender):
            # Nothing was said, but its sender may be waiting for a final frame.
            queue.append(PhoneUtterance(_DEFAULTS, *self._catalogue.choose("phonemes", _DEFAULTS)))
            queue[0].hurried = True
        entry.opened = None
        while cancel and len(queue) > 1:
            queue.pop()
        if queue and (cancel or not queue[-1].ended):
            queue[-1].end(now_s, cancel)

    def _send(self, entry: _NameInUse, frames: Frames, final: bool, now_s: float) -> None:
        entry.late_s = now_s - entry.due_s
        self.lateness_s.append(entry.late_s)
        self._publish(entry.name, frames, final, entry.utterances[0].kind)
        if final:
            self._uncollected += entry.utterances.popleft().leaves_cycles
            if entry.utterances:
                entry.utterances[0].start(now_s)

    def _refresh(self, entry: _NameInUse) -> None:
        """Bring a name up to date with its first utterance, or free it."""
        if entry.utterances:
            first = entry.utterances[0]
            entry.due_s = first.due_s
            if first.due_s < self.due_s:
                self.due_s = first.due_s
            if first.shared:
                for shared in first.shared:
                    shared.stream = entry.name
                    self._share(shared)
                first.shared.clear()
        elif entry.opened is None:
            del self._names[entry.name]
        else:
            entry.due_s = math.inf


def _status(entry: _NameInUse) -> StreamStatus:
    if not entry.utterances:
        return StreamStatus(entry.name, "open", None, 0, 0.0, 0.0)
    first = entry.utterances[0]
    if first.holding:
        state, queued_ms = "holding", 0.0
    else:
        state = "ending" if first.ended else "starved" if first.queued_ms < 0 else "playing"
        queued_ms = sum(max(0.0, each.queued_ms) for each in entry.utterances)
    model = first.model.name if first.model else None
    return StreamStatus(entry.name, state, model, first.index, queued_ms, 1000 * entry.late_s)
