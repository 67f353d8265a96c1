"""A title's lines and direction, in any script."""

import unicodedata
from functools import lru_cache

_COLUMNS = 44  # a Chinese character takes two, and a vowel mark none


def right_to_left(words: str) -> bool:
    """The first letter decides, as in Unicode's bidirectional algorithm."""
    return next((kind != "L" for kind in map(unicodedata.bidirectional, words) if kind in ("L", "R", "AL")), False)


@lru_cache(maxsize=64)
def title_lines(title: str, most: int) -> tuple[str, ...]:
    """Broken between words if it has them, and never between a letter and its marks."""
    if not title:
        return ()
    from wcwidth import wrap  # its tables are slow to load

    composed = unicodedata.normalize("NFC", title[: 100 * _COLUMNS])  # macOS spells Korean file names in pieces
    lines = wrap(" ".join(composed.split()), _COLUMNS)
    if len(lines) > most:
        lines[most - 1 :] = [wrap(lines[most - 1], _COLUMNS - 2)[0] + " …"]
    backward = right_to_left(title)  # a line that starts in another script still runs the title's way
    return tuple(line if right_to_left(line) == backward else "\u200e\u200f"[backward] + line for line in lines)
