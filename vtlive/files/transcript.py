"""A sound file and the file that holds its text, read as timed phones."""

from pathlib import Path

from vtlive.align.sphinx import SAMPLE_RATE, align
from vtlive.audio.file import open_audio, read_audio
from vtlive.errors import VtliveError
from vtlive.files.text import read_text
from vtlive.phones import TimedPhone

MAX_MINUTES = 20
_MAX_TRANSCRIPT_BYTES = 2**20


def transcript_of(sound: Path, transcript: Path) -> Path:
    """The transcript itself or, in a folder of them, the one named after the sound."""
    if not transcript.is_dir():
        return transcript
    folders = [sound.parent] if sound.resolve().is_relative_to(transcript.resolve()) else []
    for folder in (*folders, transcript):
        for suffix in (".txt", ".lab", ".TXT"):
            if (found := folder / (sound.stem + suffix)).is_file():
                return found
    raise VtliveError(f"there is no {sound.stem}.txt in {transcript}")


def align_file(sound: Path, transcript: Path, language: str) -> list[TimedPhone]:
    audio = open_audio(sound)  # a WebM does not state its length
    if (audio.duration_s or sum(map(len, audio.blocks())) / audio.sample_rate) > 60 * MAX_MINUTES:
        raise VtliveError(f"--transcript aligns up to {MAX_MINUTES} minutes of sound; split it, or use an aligner")
    transcript = transcript_of(sound, transcript)
    try:
        text = read_text(transcript, _MAX_TRANSCRIPT_BYTES)
    except VtliveError as error:
        raise VtliveError(f"its transcript {transcript}: {error}") from None
    return align(read_audio(sound, SAMPLE_RATE)[0], text, language)
