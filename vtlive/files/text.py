"""Text files as people save them: UTF-8, UTF-16 or Windows Latin, with any line ends."""

import re
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from vtlive.errors import VtliveError

MAX_TEXT_BYTES = 512 * 2**20
MAX_WHOLE_TEXT_BYTES = 64 * 2**20  # of a file that is held in memory
MAX_LINE_LENGTH = 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of trust: to a detector, IPA looks like damage
_SAMPLE_BYTES = 2**18
_GARBLED = re.compile(r"\ufffd|(?<![A-Z])[ÂÃÅÉÊËÌÍÎ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")  # UTF-8 taken for Latin

LOST_LETTERS = "has letters that were lost in saving; type them again, and save as UTF-8 (in a spreadsheet, CSV UTF-8)"


def read_lines(path: Path, max_bytes: int = MAX_TEXT_BYTES, max_line: int = MAX_LINE_LENGTH) -> Iterator[str]:
    """Each line in turn, with its newline. Errors do not name the file: the caller does."""
    if path.stat().st_size > max_bytes:
        raise VtliveError(f"it is larger than the limit of {max_bytes >> 20} MB for this kind of file")
    with path.open("rb") as raw:
        sample = raw.read(_SAMPLE_BYTES)
        while sample[-1:] > b"\x7f" and len(sample) < 2 * _SAMPLE_BYTES and raw.peek(1):
            sample += raw.read(2)  # to end on a whole character
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    possible = [name for name in _ENCODINGS for match in matches if name in match.could_be_from_charset]
    if not possible:
        raise VtliveError("it is not text; save it as UTF-8")
    try:
        with path.open(encoding=possible[0].replace("utf_8", "utf-8-sig")) as file:
            while line := file.readline(max_line + 1):
                if len(line) > max_line:
                    raise VtliveError(f"it has a line longer than the limit of {max_line:,} characters")
                line = line.rstrip("\0\x1a")  # C and DOS programs end a file with these
                if "\0" in line:
                    raise VtliveError("it is not text; save it as UTF-8")
                yield line
    except UnicodeError:
        raise VtliveError("its text encoding is damaged or mixed; save it as UTF-8") from None


def read_text(path: Path, max_bytes: int = MAX_WHOLE_TEXT_BYTES) -> str:
    return "".join(read_lines(Path(path), max_bytes, max_line=max_bytes))


def lost_letters(text: str, ipa: bool = False) -> bool:
    """Whether an earlier saving damaged it. A program writes `?` for each letter that its code page lacks.

    A `?` that ends a word is taken for punctuation, but in IPA only beside a letter that such saving would have lost.
    """
    if _GARBLED.search(text) or re.search(r"\?\w|^\?[?\s]*$", text):
        return True
    return ipa and "?" in text and not re.search("[\u0250-\u03ff]", text)
