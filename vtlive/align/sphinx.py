"""English sound and its text to timed phones, with pocketsphinx."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from vtlive.errors import VtliveError
from vtlive.extras import import_extra
from vtlive.phones import PAUSE, TimedPhone, accent_of, parse_phone
from vtlive.phones.alphabets import ARPABET_CONSONANTS, ARPABET_VOWELS
from vtlive.phones.speak import speak

_MAX_WORDS_A_SECOND = 10
SAMPLE_RATE = 16000
_STEP_MS = 10
_STEP = SAMPLE_RATE * _STEP_MS // 1000
_PIECE_STEPS = 1000  # aligning phones costs the square of a piece's length
_BEAMS = dict.fromkeys(("beam", "wbeam", "pbeam"), 1e-80)  # the defaults lose their way in long pauses
_WORST_SCORE = -40  # a step; the right text scores about -10 to -30, learners and children included
_WORD = re.compile(r"\d+(?:[.,:]\d+)*(?:st|nd|rd|th|s|%)?|[^\W\d_]+(?:'[^\W\d_]+)*|&")
_MISMATCH = "the transcript does not fit the sound; check that it has all the words that are said, and no others"

# The aligner knows only the CMU dictionary's 39 phones.
_NEAREST = {"ə": "AH", "ɚ": "ER", "ɾ": "T", "ʔ": "T", "n̩": "AH N", "x": "K", "ɬ": "L", "o": "OW", "e": "EY", "a": "AA"}
_TO_ARPABET = {ipa: name for name, ipa in reversed((ARPABET_VOWELS | ARPABET_CONSONANTS).items())} | _NEAREST

_lock = Lock()  # a cluster's worker runs jobs in threads, and they share the decoder


class _Word(NamedTuple):
    name: str
    start: int  # in steps
    end: int


@cache
def _decoder() -> Any:
    return import_extra("pocketsphinx", "align").Decoder(lm=None, bestpath=False, loglevel="FATAL", **_BEAMS)


def _words(text: str) -> list[str]:
    """The text's words, each known to the aligner: espeak-ng pronounces names and numbers that its dictionary lacks."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    words = _WORD.findall(re.sub(r"\$(\d[\d,.]*\d|\d)", r"\1 dollars", text))
    for word in dict.fromkeys(words):
        if _decoder().lookup_word(word) is None:
            said = [timed.phone.symbol for timed in speak(word[:100], "en").phones]
            names = [_TO_ARPABET.get(symbol) or _TO_ARPABET.get(symbol[:1], "AH") for symbol in said if symbol]
            _decoder().add_word(word, " ".join(names), False)
    return words


def _decode(samples: np.ndarray) -> None:
    _decoder().start_utt()
    _decoder().process_raw(samples.tobytes(), full_utt=True)
    _decoder().end_utt()


def _align_words(samples: np.ndarray, words: list[str]) -> list[_Word]:
    _decoder().set_align_text(" ".join(words))
    _decode(samples)
    segments = _decoder().seg() if _decoder().hyp() else ()
    found = [_Word(each.word.partition("(")[0], each.start_frame, each.end_frame + 1) for each in segments]
    found = [word for word in found if word.name and word.name[0] not in "<["]
    if len(found) != len(words):
        raise VtliveError(_MISMATCH)
    return found


def _pieces(words: list[_Word], steps: int) -> Iterator[tuple[int, int, list[str]]]:
    """Stretches of some ten seconds, cut in pauses where there are any: first step, last step and words."""
    start, first = 0, 0
    for at in range(1, len(words)):
        cut, pause = (words[at - 1].end + words[at].start) // 2, words[at].start - words[at - 1].end
        if cut - start > (_PIECE_STEPS if pause >= 10 else 3 * _PIECE_STEPS):
            yield start, cut, [word.name for word in words[first:at]]
            start, first = cut, at
    yield start, steps, [word.name for word in words[first:]]


def align(samples: np.ndarray, text: str, language: str = "en") -> list[TimedPhone]:
    """The phones of 16 kHz samples (N,), from time 0 to their end."""
    if accent_of(language).code not in ("en", "en-gb"):
        raise VtliveError(f"--transcript aligns only English; for {language}, give an aligner's TextGrid instead")
    duration_ms = 1000 * len(samples) / SAMPLE_RATE
    if not 0 < len(_WORD.findall(text)) <= _MAX_WORDS_A_SECOND * duration_ms / 1000:
        raise VtliveError(_MISMATCH if _WORD.search(text) else "the transcript has no words")
    # Its models never heard true silence.
    floor = np.random.default_rng(0).standard_normal(len(samples), np.float32) * 20
    pcm = (samples * (30000 / max(float(np.abs(samples).max()), 1e-4)) + floor).astype(np.int16)
    starts, margin = [(0.0, PAUSE)], 0
    with _lock:
        _decoder().reinit_feat()  # or it would remember the last sound's noise
        pieces = list(_pieces(_align_words(pcm, _words(text)), len(pcm) // _STEP))
        for start, end, words in pieces:
            piece = pcm[start * _STEP : end * _STEP] if len(pieces) > 1 else pcm
            if len(pieces) > 1:
                _align_words(piece, words)
            try:
                _decoder().set_alignment()
                _decode(piece)
            except RuntimeError:
                raise VtliveError(_MISMATCH) from None
            for phone in _decoder().get_alignment().phones():
                starts.append(((start + phone.start) * _STEP_MS, parse_phone(phone.name, "arpabet", language)))
                margin += (phone.score - _WORST_SCORE * phone.duration) * (starts[-1][1] is not PAUSE)
    if margin < 0:
        raise VtliveError(_MISMATCH)
    ends = [*(start_ms for start_ms, _ in starts[1:]), duration_ms]
    return [TimedPhone(phone, end - start) for (start, phone), end in zip(starts, ends, strict=True) if end > start]
