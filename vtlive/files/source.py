"""The one way to open an input for `replay`, `play` and `render`, whatever kind of file it is."""

import json
import logging
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from vtlive import FRAME_MS, FRAME_S
from vtlive.audio.file import AUDIO_SUFFIXES, SOUND_SUFFIXES, open_audio
from vtlive.engine import Frames, Model, load_model, replay_audio, replay_phones
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.files.annotations.annotation import READERS, Annotation, ReadOptions
from vtlive.files.frames_file import FramesFile
from vtlive.files.naming import naming
from vtlive.files.recording import Recording
from vtlive.files.recording_format import SUFFIX as RECORDING_SUFFIX
from vtlive.phones import TimedPhone

__all__ = ["ReadOptions", "Source", "open_source"]

_FIT_TARGETS, _FIT_SOUND = "targets.json", "original.wav"


def fitted_frames(folder: Path) -> Path | None:
    """The frames that a folder's targets.json names, if `vtlive fit` wrote one there."""
    try:
        return folder / Path(json.loads((folder / _FIT_TARGETS).read_bytes())["frames"]).name
    except (OSError, ValueError, KeyError, TypeError):
        return None


def kind_of(path: Path, options: ReadOptions) -> Literal["phones", "audio", "frames"]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise VtliveError("there is no such file")
    if path.is_dir() and not fitted_frames(path):
        raise VtliveError("it is a folder, and not one that vtlive fit wrote")
    if path.is_dir() or suffix in (".npz", RECORDING_SUFFIX):
        return "frames"
    if suffix in READERS:
        return "phones"
    if suffix in AUDIO_SUFFIXES:
        return "phones" if options.transcript else "audio"
    raise VtliveError(
        f"vtlive does not read {suffix or 'this kind of'} files. It reads annotations ({' '.join(READERS)}), "
        f"sound ({' '.join(sorted(AUDIO_SUFFIXES))}) and its own .npz and {RECORDING_SUFFIX}"
    )


def model_for(kind: str, folder: Path | None) -> Model:
    """The model for a kind of input. A batch loads it once in each process, and again only if its files change."""
    changed = max((file.stat().st_mtime_ns for file in folder.glob("**/model.json")), default=0) if folder else 0
    return _model("phonemes" if kind == "phones" else "audio", folder, changed)


@lru_cache(maxsize=4)
def _model(kind: Kind, folder: Path | None, changed: int) -> Model:
    return load_model(kind, folder)


class Source:
    """An opened input. Frames are made, or read, only as they are asked for."""

    def __init__(self, path: Path, options: ReadOptions, model_folder: Path | None, lookahead_ms: float | None) -> None:
        self.path, self.language = path, options.language
        self._model_folder, self._lookahead_ms = model_folder, lookahead_ms
        self.kind = kind_of(path, options)
        self.annotation: Annotation | None = None
        self.audio_path: Path | None = None  # the sound that the frames belong to, where it is known
        self.duration_s: float | None = None
        self._phones: Iterable[TimedPhone] | None = None
        self._stored: Recording | FramesFile
        if path.suffix.lower() == RECORDING_SUFFIX:
            self._stored = recording = Recording(path)
            self.audio_path, self.duration_s = recording.sound_path, recording.length * FRAME_S
            for problem in recording.problems:
                logging.getLogger(__name__).warning("%s: %s", path, problem)
        elif self.kind == "frames":
            self._stored = FramesFile(fitted_frames(path) or path)
            self.duration_s = self._stored.length * FRAME_S
            sound = self._stored.path.with_name(_FIT_SOUND)
            self.audio_path = sound if self._stored.path == fitted_frames(sound.parent) and sound.is_file() else None
        elif path.suffix.lower() in READERS:
            self._phones = self.annotation = Annotation(path, options)
            self.language, self.duration_s = self.annotation.language, self.annotation.duration_s
            beside = (path.with_suffix(case(end)) for end in sorted(SOUND_SUFFIXES) for case in (str.lower, str.upper))
            self.audio_path = next(filter(Path.is_file, beside), None)
        else:
            self._sound = open_audio(path)
            self.audio_path, self.duration_s = path, self._sound.duration_s
            if options.transcript:
                from vtlive.files.transcript import align_file

                self.language = options.language or "en"
                self._phones = align_file(path, options.transcript, self.language)

    @cached_property
    def phones(self) -> list[TimedPhone] | None:
        """All the phones from time 0, with pauses; None unless the kind is "phones"."""
        with naming(self.path):
            return None if self._phones is None else list(self._phones)

    @cached_property
    def model(self) -> Model | None:
        """The model that makes the frames; None if they are stored."""
        return None if self.kind == "frames" else model_for(self.kind, self._model_folder)

    @property
    def about(self) -> dict[str, Any]:
        """The model and lookahead that the frames come from."""
        if self.model is None:
            return dict(self._stored.about)
        return about_model(self.model, self._lookahead_ms)

    def frames(self) -> Iterator[Frames]:
        """Consecutive runs of frames from time 0, in flat memory."""
        with naming(self.path):
            if self.model is None:
                yield from self._stored
            elif self._phones is not None:
                yield from replay_phones(self.model, self._phones, self._lookahead_ms)
            else:
                yield from replay_audio(self.model, self._sound.blocks(), self._sound.sample_rate, self._lookahead_ms)


def about_model(model: Model, lookahead_ms: float | None) -> dict[str, str | float]:
    return {
        "kind": model.kind,
        "model": model.name,
        "model_fingerprint": model.fingerprint,
        "lookahead_ms": model.lookahead_frames(lookahead_ms) * FRAME_MS,
    }


def open_source(
    path: Path | str,
    options: ReadOptions | None = None,
    model_folder: Path | None = None,
    lookahead_ms: float | None = None,
) -> Source:
    """Open an annotation, a sound, an npz of frames, a `vtlive fit` folder or a recording. Errors name the file."""
    with naming(Path(path)):
        return Source(Path(path), options or ReadOptions(), model_folder, lookahead_ms)
