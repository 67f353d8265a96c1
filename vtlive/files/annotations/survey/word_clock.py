"""Phones that are listed under their word may be timed from its start, and not from the recording's."""

import math
from itertools import pairwise
from typing import NamedTuple

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Entry
from vtlive.phones.alphabets import is_pause

_SCALES = (1e-3, 1.0, 1e3, 1e7)  # between seconds, milliseconds and ticks


class Word(NamedTuple):
    start: float  # in the words' unit; NaN if it is not given
    length: float  # likewise
    phones: list[Entry]


def on_one_clock(words: list[Word], scale: float | None, named_alike: bool) -> list[Entry]:
    """The phones, timed from the recording's start.

    `scale` is how many of their units make one of the words', if both are stated. Else the words' lengths show it, or
    it is 1 where both kinds of start are `named_alike`.
    """
    phones = [phone for word in words for phone in word.phones]
    whole = [word for word in words if word.length > 0]
    spanned, total = sum(abs(w.phones[-1].end - w.phones[0].start) for w in whole), sum(w.length for w in whole)
    if spanned and scale is None:
        scale = min(_SCALES, key=lambda each: abs(spanned - each * total) / (spanned + each * total))
    starts_again = any(
        2 * then.phones[0].start < first.phones[0].start + first.phones[-1].end for first, then in pairwise(words)
    )
    if (len(words) > 1 and not starts_again) or not _fit_better_from_their_words(words, scale):
        return phones
    if unplaced := [word.phones[0].number for word in words if math.isnan(word.start)]:
        raise VtliveError(f"item {unplaced[0]}: its time counts from its word's start, which is missing")
    if not (scale := scale or float(named_alike)):
        raise VtliveError("its phones' times count from their words' starts, in an unclear unit; give the words ends")
    return [
        phone._replace(start=phone.start + scale * word.start, end=phone.end + scale * word.start)
        for word in words
        for phone in word.phones
    ]


def _fit_better_from_their_words(words: list[Word], scale: float | None) -> bool:
    """Whether the sounds begin and end much nearer to where their words do if each word's start is added."""
    as_written = shifted = 0.0
    for word in words:
        sounds = [phone for phone in word.phones if not is_pause(phone.label)] or word.phones
        if word.start > 0 and scale is None:  # only a first sound at 0 tells, in any unit
            return sounds[0].start == 0
        if word.start > 0 and scale:
            start, ends = scale * word.start, [sounds[-1].end - scale * word.length] if word.length > 0 else []
            for miss in (sounds[0].start, *ends):
                as_written, shifted = as_written + abs(miss - start), shifted + abs(miss)
    return 2 * shifted < as_written
