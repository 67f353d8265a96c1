"""The espeak-ng library: text or its own phoneme names in, sound and the start of each phone out."""

import ctypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import espeakng_loader
import numpy as np

from vtlive.errors import VtliveError
from vtlive.phones.espeak_data import openable_path

SAMPLE_RATE = 22050
_NORMAL_WORDS_A_MINUTE = 160

# From speak_lib.h.
_SYNCHRONOUS, _IPA_EVENTS, _DO_NOT_EXIT = 2, 0x3, 0x8000
_UTF8, _PHONEME_INPUT = 0x1, 0x100
_IPA_OUTPUT, _PARTED_BY_TABS = 0x2, ord("\t") << 8
_RATE_PARAMETER, _BY_CHARACTER = 1, 1
_WORD_EVENT, _PHONEME_EVENT = 1, 7

_lock = threading.Lock()  # the library's state is global


class _Name(ctypes.Union):
    _fields_ = (("pointer", ctypes.c_void_p), ("text", ctypes.c_char * 8))


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("type", "identifier", "text_position", "length", "time_ms", "sample")),
        ("user_data", ctypes.c_void_p),
        ("name", _Name),
    )


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event))


class PhoneStart(NamedTuple):
    ipa: str  # as espeak-ng writes it, cut to 8 bytes; empty for a pause
    sample: int
    word: int
    spelling: str  # of that word


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data = Path(espeakng_loader.get_data_path())
    if library.espeak_Initialize(_SYNCHRONOUS, 0, openable_path(data), _IPA_EVENTS | _DO_NOT_EXIT) != SAMPLE_RATE:
        raise VtliveError(f"espeak-ng cannot load its data from {data}; install vtlive again")
    return library


@contextmanager
def _speaking(voice: str) -> Iterator[ctypes.CDLL]:
    with _lock:
        if _library().espeak_SetVoiceByName(voice.encode()):
            raise VtliveError(f"espeak-ng cannot load its voice {voice!r}; install vtlive again")
        yield _library()


def _without_commands(text: str) -> str:
    """Control characters and `[[` are commands to espeak-ng, whatever the flags say. Joiners are part of a spelling."""
    plain = "".join(
        each if each.isprintable() or each in "\n\u200c\u200d" else " " for each in text.replace("\xad", "")
    )
    return re.sub(r"\[(?=\[)", " ", plain)


def transcribe(text: str, voice: str, ipa: bool = True) -> str:
    """espeak-ng's own transcription, in its IPA or its phoneme names, with white space between the phones."""
    data = ctypes.create_string_buffer(_without_commands(text).encode())
    rest, clauses = ctypes.c_void_p(ctypes.addressof(data)), []
    with _speaking(voice) as library:
        while rest:
            clauses.append(
                library.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA_OUTPUT * ipa | _PARTED_BY_TABS)
            )
    return b" ".join(clauses).decode(errors="replace")


def synthesize(text: str, voice: str, rate: float, phonemes: bool = False) -> tuple[np.ndarray, list[PhoneStart]]:
    """Float32 samples (N,) and phones. The text is never markup; with `phonemes` it is espeak-ng's phoneme names."""
    blocks = [np.zeros(0, np.int16)]
    starts: list[PhoneStart] = []
    word, spelling = 0, ""

    def receive(samples: Any, count: int, events: Any) -> int:
        nonlocal word, spelling
        if count > 0:
            blocks.append(np.ctypeslib.as_array(samples, (count,)).copy())
        at = 0
        while (event := events[at]).type:
            if event.type == _WORD_EVENT:
                word, spelling = word + 1, plain[event.text_position - 1 : event.text_position - 1 + event.length]
            elif event.type == _PHONEME_EVENT:
                starts.append(PhoneStart(event.name.text.decode(errors="ignore"), event.sample, word, spelling))
            at += 1
        return 0

    plain = f"[[{text}]]" if phonemes else _without_commands(text)
    data = plain.encode()
    callback: Callable[..., int] = _Callback(receive)
    with _speaking(voice) as library:
        library.espeak_SetParameter(_RATE_PARAMETER, round(_NORMAL_WORDS_A_MINUTE * rate), 0)
        library.espeak_SetSynthCallback(callback)
        flags = _UTF8 | _PHONEME_INPUT * phonemes
        if library.espeak_Synth(data, ctypes.c_size_t(len(data) + 1), 0, _BY_CHARACTER, 0, flags, None, None):
            raise VtliveError("espeak-ng could not say that")
    return np.concatenate(blocks).astype(np.float32) / 32768, starts
