"""Sound files: any common format in as mono float32 blocks, and WAV out."""

import wave
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vtlive.audio.analysis import check_samples
from vtlive.audio.resample import HIGHEST_RATE, LOWEST_RATE, resample
from vtlive.errors import VtliveError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv"})  # read for their sound
SOUND_SUFFIXES = frozenset(
    {".wav", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".sph", ".flac"}
    | {".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mka", ".aac", ".wma", ".amr"}
)
AUDIO_SUFFIXES = SOUND_SUFFIXES | VIDEO_SUFFIXES
# FFmpeg goes by content, and would otherwise follow a playlist named like a sound to other files and hosts.
_FORMATS = "wav,w64,aiff,caf,au,nistsphere,flac,mp3,ogg,mov,aac,matroska,avi,asf,amr"
_STATE_THEIR_LENGTH = ("flac", "ogg", "mov")
_BLOCK = 32768
_LONGEST_LEAD_S = 3600
_LOWEST_FILE_RATE = 2000
_WIRING_SAMPLE_S = 5.0  # this much sound is enough to tell how the channels were wired
_SOUND_POWER = 10 ** (-45 / 10)


@dataclass(frozen=True)
class AudioFile:
    path: Path
    sample_rate: int  # the file's own, brought within 8 to 192 kHz
    duration_s: float | None  # what the header says; an estimate for some MP3s
    channels: int
    lead_s: float = 0.0  # how long a video's picture runs before its sound starts; part of the duration

    def blocks(self) -> Iterator[np.ndarray]:
        """The sound from its start, as mono float32 blocks (N,). Damage raises VtliveError where it is met."""
        weights = self._channel_weights() if self.channels > 1 else None
        for left in range(round(self.lead_s * self.sample_rate), 0, -_BLOCK):
            yield np.zeros(min(left, _BLOCK), np.float32)
        for block in self._decode():
            yield block[:, 0] if weights is None else block @ weights

    def _channel_weights(self) -> np.ndarray:
        """A mix (channels,) in which a channel wired in reverse does not cancel and a dead one does not dilute."""
        products, sound_s = np.zeros((self.channels, self.channels)), 0.0
        for block in self._decode():
            centred = block - block.mean(0)
            product = centred.T @ centred
            products += product
            if product.diagonal().max() > _SOUND_POWER * len(block):
                sound_s += len(block) / self.sample_rate
            if sound_s >= _WIRING_SAMPLE_S:
                break
        energy = products.diagonal()
        reversed_ = products[energy.argmax()] < -0.5 * np.sqrt(energy * energy.max())
        # A quiet channel stays in the mix: it may be a second speaker who has not begun.
        return (np.where(reversed_, -1, 1) / np.count_nonzero(energy >= energy.max() / 100)).astype(np.float32)

    def _decode(self) -> Iterator[np.ndarray]:
        """Blocks (N, channels)."""
        import av

        with _container(self.path) as container:
            kind = container.format.name.split(",")[0]
            stated = round((self.duration_s - self.lead_s) * self.sample_rate) if self.duration_s else None
            # AAC fills its last packet with silence, and only the header tells where the sound ends.
            end = stated if kind == "mov" else None
            convert = av.AudioResampler("flt", rate=self.sample_rate, frame_size=_BLOCK, threads=1)
            done = 0
            for frame in _frames(container):
                for out in convert.resample(frame):
                    block = out.to_ndarray().reshape(out.samples, -1)[: None if end is None else end - done]
                    check_samples(block)
                    done += len(block)
                    if len(block):
                        yield block
            if not done:
                raise VtliveError("the file holds no sound")
            if kind in _STATE_THEIR_LENGTH and stated and stated - done > 0.1 * self.sample_rate:
                raise VtliveError(
                    f"the file is damaged or cut short: {done / self.sample_rate:.1f} s "
                    f"of its {self.duration_s:.1f} s can be read"
                )


@contextmanager
def _container(path: Path) -> Iterator["InputContainer"]:
    """The open file. Whatever goes wrong inside becomes a message that names it."""
    import av

    try:
        if path.is_dir():
            raise VtliveError("this is a folder, not a sound file")
        if not path.stat().st_size:
            raise VtliveError("the file is empty")
        # Unlike a string, a Path cannot be taken for a URL.
        with av.open(path, container_options={"format_whitelist": _FORMATS}) as container:
            if not container.streams.audio:
                raise VtliveError("the file holds no sound")
            yield container
    except VtliveError as error:
        raise VtliveError(f"{path}: {error}") from None
    except (FileNotFoundError, PermissionError) as error:
        raise VtliveError(f"{path}: {error.strerror}") from None
    except (av.FFmpegError, ValueError) as error:
        raise VtliveError(
            f"{path}: the file is damaged, or is not WAV, FLAC, MP3 or other sound that vtlive reads"
        ) from error


def _frames(container: "InputContainer") -> Iterator["AudioFrame | None"]:
    """Decoded frames, then None. Tags before or after the sound may fail to decode; a hole in it would shift time."""
    import av

    heard_s, broken = 0.0, False
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            broken = heard_s > 0
            continue
        for frame in frames:
            if broken:
                raise VtliveError(f"the file is damaged at {heard_s:.1f} s")
            heard_s += frame.samples / frame.sample_rate
            yield frame
    yield None


def _lead_s(container: "InputContainer") -> float:
    """Times count from the first picture, as they do in a player. An album's cover is no picture."""
    from av.stream import Disposition

    pictures = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not pictures:
        return 0.0
    sound_s, picture_s = (
        float((stream.start_time or 0) * (stream.time_base or 0))
        for stream in (container.streams.audio[0], pictures[0])
    )
    if sound_s - picture_s > _LONGEST_LEAD_S:
        raise VtliveError("its sound starts over an hour after its picture; save the sound as WAV or FLAC")
    return max(0.0, sound_s - picture_s)


def open_audio(path: Path | str) -> AudioFile:
    """Read a file's header. `blocks()` then gives its sound in bounded memory."""
    path = Path(path)
    with _container(path) as container:
        stream = container.streams.audio[0]
        if (codec := stream.codec_context) is None:
            raise VtliveError("the sound is in an encoding that cannot be read; save it as WAV or FLAC")
        if not codec.sample_rate:
            raise VtliveError("the file is damaged, or is not sound")
        if codec.sample_rate < _LOWEST_FILE_RATE:
            raise VtliveError(f"a sample rate of {codec.sample_rate} Hz is too low to hold speech")
        lead_s = _lead_s(container)
        duration_s = (
            lead_s + float(stream.duration * stream.time_base) if stream.duration and stream.time_base else None
        )
        return AudioFile(
            path, min(max(codec.sample_rate, LOWEST_RATE), HIGHEST_RATE), duration_s, codec.layout.nb_channels, lead_s
        )


def read_audio(path: Path | str, sample_rate: int | None = None) -> tuple[np.ndarray, int]:
    """A whole file as mono float32 samples (N,), and their rate: the file's own unless one is given."""
    sound = open_audio(path)
    rate = sample_rate or sound.sample_rate
    return resample(np.concatenate(list(sound.blocks())), sound.sample_rate, rate), rate


def write_wav(path: Path | str, samples: np.ndarray, sample_rate: int) -> None:
    """Write mono samples (N,) as 16-bit WAV, clipped to full scale. The caller guards an existing file."""
    with Path(path).open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, sample_rate, 0, "NONE", ""))
        wav.writeframes(np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16).tobytes())
