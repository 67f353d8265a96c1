"""A microphone sent to a daemon, for as long as it takes either of them to come, go and come back."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from vtlive.audio.analysis import Analyser, samples_to_next_frame
from vtlive.audio.devices import Device
from vtlive.audio.mfcc import RECIPE
from vtlive.audio.microphone import Block, Microphone, MicrophoneStatus, State
from vtlive.daemon.client import Address, Client, NoDaemonError
from vtlive.daemon.protocol import LIMITS, End, Ping
from vtlive.errors import VtliveError

_CONNECT_S = 0.05
_CHECK_S = 0.5
_UNANSWERED_S = 1.0  # before this, a daemon may only be slow to shake hands
_EXPIRY_S = LIMITS.starved_ms / 2000  # well before the daemon would end a starved stream unannounced


class MicrophoneSender:
    """`with` captures and sends in a thread. Any thread may read `status` and set `paused`.

    `on_block(block, time_s)` is called in that thread with each block that was sent, and the instant of its first
    sample on the frames' clock. The stream ends, and later begins again from 0, on a pause or the loss of either end.
    """

    def __init__(
        self,
        address: Address | None = None,
        stream: str = "mic",
        device: Device | str | int | None = None,
        *,
        mfcc: bool = False,
        model: str | None = None,
        lookahead_ms: float | None = None,
        share_input: bool = False,
        on_block: Callable[[Block, float], None] | None = None,
    ) -> None:
        self.stream, self.paused = stream, False
        self._mfcc, self._on_block = mfcc, on_block
        self._model, self._lookahead_ms, self._share_input = model, lookahead_ms, share_input
        self._client = Client(address, _CONNECT_S)
        self._microphone = Microphone(device)
        self._thread = threading.Thread(target=self._run, name="microphone", daemon=True)
        self._stopping = False
        self._sample_rate: int | None = None  # of the open stream
        self._analyser: Analyser | None = None
        self._sent_samples = 0
        self._sent_s = self._check_s = 0.0
        self._unanswered_since_s = math.inf
        self._refusal: str | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        self._thread.join(2 * _UNANSWERED_S)
        self._microphone.close()  # even if the thread still waits on a suspended daemon

    @property
    def status(self) -> MicrophoneStatus:
        """The level, and the first reason why nothing moves, if there is one."""
        status = self._microphone.status
        if status.state in (State.NO_PORTAUDIO, State.NO_DEVICE, State.UNPLUGGED):
            return status
        if self.paused:
            return status._replace(state=State.PAUSED, message="Paused.")
        if self._refusal is not None:
            return status._replace(state=State.REFUSED, message=self._refusal)
        if time.monotonic() - self._unanswered_since_s > _UNANSWERED_S:
            return status._replace(state=State.NO_DAEMON, message=f"Waiting: {NoDaemonError(self._client.address)}.")
        return status

    def _run(self) -> None:
        with self._client, self._microphone:
            while not self._stopping:
                # Waking this thread and the daemon costs more than their work, so only a whole frame does it.
                wanted = samples_to_next_frame(self._sent_samples, self._sample_rate) if self._sample_rate else 1
                block = self._microphone.read(at_least=wanted)
                if self.paused or self._microphone.status.state is State.UNPLUGGED:
                    self._end()
                elif block is not None:
                    self._offer(block)
            self._end()

    def _offer(self, block: Block) -> None:
        now_s = time.monotonic()
        if block.sample_rate != self._sample_rate or now_s - self._sent_s > _EXPIRY_S:
            self._end()
        if self._refusal is not None and now_s < self._check_s:
            return
        try:
            if self._sample_rate is None:
                self._ask(lambda: self._open(block.sample_rate))
            self._send(block)
            self._sent_s, self._refusal = now_s, None
            if now_s >= self._check_s:
                # Waiting for the answer keeps sound out of the sockets' queues when the daemon or the network stalls:
                # it waits in the microphone instead, which drops all but the present.
                self._check_s = now_s + _CHECK_S
                self._ask(lambda: self._client.request(Ping()))
        except VtliveError as error:
            self._end()
            self._check_s = now_s + _CHECK_S
            self._refusal = None if isinstance(error, NoDaemonError) else str(error)

    def _ask(self, question: Callable[[], object]) -> None:
        self._unanswered_since_s = min(self._unanswered_since_s, time.monotonic())
        question()
        self._unanswered_since_s = math.inf

    def _open(self, sample_rate: int) -> None:
        if self._mfcc and self._client.hello().mfcc != RECIPE:
            raise VtliveError("the daemon computes MFCCs another way: send audio, or run one version at both ends")
        self._client.open(
            self.stream, model=self._model, lookahead_ms=self._lookahead_ms, share_input=self._share_input
        )
        self._analyser = Analyser(sample_rate) if self._mfcc else None
        self._sample_rate, self._sent_samples = sample_rate, 0

    def _send(self, block: Block) -> None:
        if self._analyser is None:
            taken = self._client.audio(self.stream, block.samples, block.sample_rate)
        else:
            mfcc = self._analyser.push(block.samples).mfcc
            taken = not len(mfcc) or self._client.mfcc(self.stream, mfcc)
        if not taken:
            raise NoDaemonError(self._client.address)
        if self._on_block is not None:
            self._on_block(block, self._sent_samples / block.sample_rate)
        self._sent_samples += len(block.samples)

    def _end(self) -> None:
        if self._sample_rate is not None:
            self._sample_rate = None
            with suppress(VtliveError):  # a refusal of earlier sound no longer matters
                self._client.post(End(self.stream))
