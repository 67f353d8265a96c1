"""Which of a daemon's streams to show, and why nothing moves when nothing does."""

from collections.abc import Sequence

from vtlive.daemon.wire import Frame

_KEEP_S = 0.7  # a stream keeps the picture through a pause this long
_EXPLAIN_S = 2.0
_SOUND_DB = -50.0


def _speaking(frame: Frame) -> bool:
    return not frame.final and (bool(frame.phone) or frame.voicing > 0.5 or frame.level_db > _SOUND_DB)


class Follower:
    """Stays with a stream while it speaks. Phones win over a microphone, which would only be hearing them."""

    def __init__(self, only: str | None = None) -> None:
        self.only = only
        self.last: Frame | None = None
        self.seen_s = self._spoke_s = -float("inf")

    def choose(self, arrived: Sequence[Frame], now_s: float) -> list[Frame]:
        """The consecutive frames to show, the newest last."""
        run: list[Frame] = []
        for frame in arrived:
            if self.only not in (None, frame.stream) or not self._takes(frame, now_s):
                continue
            if run and not continues(run[-1], frame):
                run = []
            run.append(frame)
            self.last, self.seen_s = frame, now_s
            if _speaking(frame):
                self._spoke_s = now_s
        return run

    def _takes(self, frame: Frame, now_s: float) -> bool:
        last = self.last
        if last is None or last.stream == frame.stream or last.final or now_s - self.seen_s > _KEEP_S:
            return True
        return _speaking(frame) and (
            now_s - self._spoke_s > _KEEP_S or (last.kind, frame.kind) == ("audio", "phonemes")
        )

    def reason(self, now_s: float) -> str:
        """Why the picture is still, given a daemon; empty if it moves, or has only just stopped."""
        if now_s - self._spoke_s < _EXPLAIN_S:
            return ""
        if self.last is not None and now_s - self.seen_s < _EXPLAIN_S:
            silent = self.last.kind == "audio" and not self.last.final
            return f"The stream '{self.last.stream}' is silent: speak up, or check the microphone" if silent else ""
        if self.only is not None:
            return f"Waiting for the stream '{self.only}'"
        return 'Waiting for speech. Try:  vtlive say "hello"  or  vtlive mic'


def continues(before: Frame, frame: Frame) -> bool:
    return (frame.stream, frame.index, frame.articulators) == (before.stream, before.index + 1, before.articulators)
