"""One head's share of a video: its frames, its sound and its caption."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.file import read_audio
from vtlive.engine import Frames, load_model, replay_phones
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.files.recording_format import SUFFIX as RECORDING_SUFFIX
from vtlive.view.look import Region
from vtlive.view.picture.traces import SPAN_FRAMES

if TYPE_CHECKING:
    from vtlive.files.source import Source
    from vtlive.phones.speak import Speech

Sound = tuple[np.ndarray, int]  # mono samples and their rate


@dataclass(frozen=True)
class Clip:
    runs: Callable[[], Iterable[Frames]]  # consecutive runs from frame 0, afresh at each call
    kind: Kind = "phonemes"
    sound: Sound | None = None  # its first sample is at the first frame
    title: str = ""
    target: Frames | None = None
    region: Region | None = None
    files: tuple[Path | None, ...] = ()  # what it comes from, which no video may replace
    private: bool = False  # its sound is a recording's, which only its owner may read

    @staticmethod
    def of(
        frames: Frames,
        kind: Kind = "phonemes",
        samples: np.ndarray | None = None,
        sample_rate: int | None = None,
        title: str = "",
        target: Frames | None = None,
        region: Region | None = None,
    ) -> "Clip":
        if samples is not None and not sample_rate:
            raise VtliveError("sound needs its sample rate")
        sound = (np.asarray(samples, np.float32), sample_rate) if samples is not None and sample_rate else None
        return Clip(lambda: [replace(frames, first=0)], kind, sound, title, target, region)

    @staticmethod
    def of_source(source: "Source", audio: Path | None = None, mute: bool = False) -> "Clip":
        """With the given sound, or else the source's own."""
        private = source.path.suffix.lower() == RECORDING_SUFFIX and bool(source.audio_path) and not (mute or audio)
        audio = None if mute else audio or source.audio_path
        heard = source.kind == "audio" or source.about.get("kind") == "audio"
        sound, files = read_audio(audio) if audio else None, (source.path, source.audio_path, audio)
        return Clip(source.frames, "audio" if heard else "phonemes", sound, files=files, private=private)

    @staticmethod
    def of_speech(speech: "Speech", model_folder: Path | None = None, lookahead_ms: float | None = None) -> "Clip":
        model = load_model("phonemes", model_folder)
        sound = None if speech.samples is None else (speech.samples, speech.sample_rate)
        return Clip(lambda: replay_phones(model, speech.phones, lookahead_ms), "phonemes", sound)

    @cached_property
    def outline(self) -> Frames:
        """Every frame, without its contours. A bad input fails here, before anything is drawn."""
        runs = [replace(run, contours=run.contours[:, :0].copy(), states=None) for run in self.runs() if len(run)]
        if not runs:
            raise VtliveError("there are no frames to draw")
        return Frames.join(runs)

    @property
    def duration_s(self) -> float:
        return max(len(self.outline) * FRAME_S, len(self.sound[0]) / self.sound[1] if self.sound else 0)


class Reel:
    """Reads a clip forward, and keeps only what the traces still need."""

    def __init__(self, clip: Clip) -> None:
        self._runs = iter(clip.runs())
        self._frames = next(self._runs)

    def around(self, time_s: float) -> tuple[Frames, float]:
        """Frames that lead up to an instant, and its fractional row in them."""
        index = time_s / FRAME_S
        while index > self._frames.first + len(self._frames) - 1 and (run := next(self._runs, None)) is not None:
            self._frames = Frames.join([self._frames[-SPAN_FRAMES - 1 :], run])
        return self._frames, index - self._frames.first
