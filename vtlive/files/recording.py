"""Reading a recording: its frames, its gaps, and the input that was stored with it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from vtlive import FRAME_MS, FRAME_S
from vtlive.audio.file import write_wav
from vtlive.audio.mfcc import COEFFICIENTS
from vtlive.audio.resample import resample
from vtlive.engine.frames import Frames
from vtlive.errors import VtliveError
from vtlive.files.recording_format import SUFFIX, Gap, Header, MfccIn, PhonesIn, Pose, Record, SoundIn, read_records
from vtlive.phones import PAUSE, TimedPhone, parse_phone
from vtlive.tract import ARTICULATORS, POINTS
from vtlive.tract.channels import check_channel_names

__all__ = ["SUFFIX", "Recording", "describe_gap"]

_BLOCK_FRAMES = 256
_GAPS_LISTED = 5
R = TypeVar("R", bound=Record)


def describe_gap(gap: Gap) -> str:
    at = f"at {gap.position * FRAME_S:.2f} s"
    if gap.frames is None:
        return f"a gap of unknown length {at}, where the stream broke off"
    return f"a gap of {gap.frames} frames ({gap.frames * FRAME_S:.2f} s) {at}"


class Recording:
    """A recording, checked on opening. Iterate over it for runs of frames. Errors do not name the file.

    A lost frame keeps its place in time: it repeats the last contours, with NaN for every measure and no confidence.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.length = 0
        self.gaps: list[Gap] = []
        self.inputs: set[type[Record]] = set()  # which of PhonesIn, SoundIn and MfccIn it holds
        with self.path.open("rb") as file:
            records = read_records(file)
            header, first = next(records, None), next(records, None)
            if not (isinstance(header, Header) and isinstance(first, Pose) and first.position == 0):
                raise VtliveError("it is damaged from its start")
            if not header.articulators or not set(header.articulators) <= set(ARTICULATORS):
                raise VtliveError("it names an unknown articulator")
            self.stream, self.articulators, self.kind = header.stream, header.articulators, first.kind
            self.variable_names, self.signal_names = header.tract_variables, header.signals
            names = self.variable_names + self.signal_names
            try:
                check_channel_names(names)
            except ValueError as error:
                raise VtliveError(str(error)) from None
            self._lost_values = np.array([0 if name == "confidence" else np.nan for name in names], "<f4").tobytes()
            for record in chain([first], records):
                self._check(record)
            self.unread_bytes = self.path.stat().st_size - file.tell()
        self._resumed = {gap.position for gap in self.gaps if gap.frames is None}
        missing = sum(gap.frames or 0 for gap in self.gaps)
        self.about = {"stream": self.stream, "kind": self.kind, "gaps": len(self.gaps), "missing_frames": missing}

    @property
    def problems(self) -> list[str]:
        """What a user should be told."""
        problems = [describe_gap(gap) for gap in self.gaps[:_GAPS_LISTED]]
        if len(self.gaps) > _GAPS_LISTED:
            problems.append(f"{len(self.gaps) - _GAPS_LISTED} more gaps")
        if self.unread_bytes > 0:
            after = f"{self.length * FRAME_S:.2f} s"
            problems.append(f"cut short or damaged after {after}: its last {self.unread_bytes} bytes cannot be read")
        return problems

    def __iter__(self) -> Iterator[Frames]:
        block: list[Pose] = []
        for position, pose in enumerate(self._poses(), 1):
            block.append(pose)
            if len(block) == _BLOCK_FRAMES or position == self.length:
                yield self._join(block, position - len(block))
                block = []

    def phones(self) -> list[TimedPhone] | None:
        """The phones as they were played, from time 0; None if they were not shared."""
        if PhonesIn not in self.inputs:
            return None
        started: list[tuple[float, TimedPhone]] = [(0.0, TimedPhone(PAUSE, 0))]  # each lasts until the next starts
        for record in self._records(PhonesIn):
            start_ms = record.start_ms
            while started and started[-1][0] >= start_ms - 1e-6:
                started.pop()
            for symbol, duration_ms, pitch_hz in [*record.phones, ("", 0, None)]:
                started.append((start_ms, TimedPhone(parse_phone(symbol, "ipa", record.language), 0, pitch_hz)))
                start_ms += duration_ms
        edges_ms = np.clip([0, *(start_ms for start_ms, _ in started), np.inf], 0, self.length * FRAME_MS)
        timed = [TimedPhone(PAUSE, 0), *(each for _, each in started)]
        lasting = zip(timed, np.diff(edges_ms).tolist(), strict=True)
        return [TimedPhone(each.phone, duration_ms, each.pitch_hz) for each, duration_ms in lasting if duration_ms > 0]

    def sound(self) -> tuple[np.ndarray, int] | None:
        """The samples (N,) that span the frames, and their rate; None if no sound was shared."""
        sound, rate = None, 0
        for record in self._records(SoundIn) if SoundIn in self.inputs else ():
            if sound is None:
                rate = record.sample_rate
                sound = np.zeros(round(self.length * FRAME_S * rate), np.float32)
            samples = resample(np.frombuffer(record.samples, "<f4"), record.sample_rate, rate)
            _paste(sound, samples, round(record.start_ms * rate / 1000))
        return None if sound is None else (sound, rate)

    def mfcc(self) -> np.ndarray | None:
        """The MFCC frames (T, coefficients), NaN where there were none; None if none were shared."""
        if MfccIn not in self.inputs:
            return None
        mfcc = np.full((self.length, COEFFICIENTS), np.nan, np.float32)
        for record in self._records(MfccIn):
            rows = np.frombuffer(record.frames, "<f4").reshape(-1, COEFFICIENTS)
            _paste(mfcc, rows, round(record.start_ms / FRAME_MS))
        return mfcc

    @cached_property
    def sound_path(self) -> Path | None:
        """The sound as a private WAV file, which lasts as long as this object."""
        if (sound := self.sound()) is None:
            return None
        self._folder = TemporaryDirectory(prefix="vtlive-")
        path = Path(self._folder.name) / "sound.wav"
        write_wav(path, *sound)
        return path

    def _check(self, record: Record) -> None:
        valid = True
        if isinstance(record, Pose):
            sized = len(record.contours) == len(self.articulators) * POINTS * 8
            valid = sized and len(record.values) == len(self._lost_values) and record.position >= self.length
            self.length = record.position + 1
        elif isinstance(record, Gap):
            self.gaps.append(record)
        else:
            self.inputs.add(type(record))
            if isinstance(record, SoundIn):
                valid = len(record.samples) % 4 == 0
            elif isinstance(record, MfccIn):
                valid = len(record.frames) % (4 * COEFFICIENTS) == 0
        if not valid:
            raise VtliveError("it holds a record of the wrong size, or out of order")

    def _records(self, wanted: type[R]) -> Iterator[R]:
        with self.path.open("rb") as file:
            yield from (record for record in read_records(file) if isinstance(record, wanted))

    def _poses(self) -> Iterator[Pose]:
        last = None
        for pose in self._records(Pose):
            if pose.position >= self.length:  # it is still being recorded
                return
            if last is not None:
                for position in range(last.position + 1, pose.position):
                    yield Pose(position, last.kind, "", last.contours, self._lost_values)
            yield (last := pose)

    def _join(self, block: list[Pose], first: int) -> Frames:
        contours = np.frombuffer(bytearray().join(pose.contours for pose in block), "<f4")
        values = np.frombuffer(bytearray().join(pose.values for pose in block), "<f4").reshape(len(block), -1)
        if not np.isfinite(contours).all():
            raise VtliveError("its contours are not all finite")
        variables, signals = np.hsplit(values, [len(self.variable_names)])
        phones = [pose.phone for pose in block]
        contours, names = contours.reshape(len(block), -1, POINTS, 2), (self.variable_names, self.signal_names)
        gap = np.array([self._mark(pose) for pose in block], "<U7")
        return Frames(first, self.articulators, contours, variables, signals, phones, None, *names, gap)

    def _mark(self, pose: Pose) -> str:
        return "lost" if pose.values is self._lost_values else "resumed" * (pose.position in self._resumed)


def _paste(into: np.ndarray, rows: np.ndarray, at: int) -> None:
    """Copy rows to a place, leaving out those that fall beyond either end."""
    start, end = max(at, 0), min(at + len(rows), len(into))
    if start < end:
        into[start:end] = rows[start - at : end - at]
