"""Text or IPA as timed phones with sound to match."""

import re
import unicodedata
from collections import deque
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from vtlive import FRAME_MS
from vtlive.audio.analysis import analyse
from vtlive.errors import VtliveError
from vtlive.phones.accents import accent_of
from vtlive.phones.alphabets import normal_ipa
from vtlive.phones.espeak import SAMPLE_RATE, synthesize
from vtlive.phones.espeak_names import PHONEME_NAMES, PHONEME_VOICES
from vtlive.phones.parse import parse_phone, parse_phones, split_labels
from vtlive.phones.read_aloud import TimedLabels, read_aloud
from vtlive.phones.segment import PAUSE, Phone, TimedPhone

MAX_CHARACTERS = 10_000
RATES = (0.5, 2.5)
_SAMPLES_A_MS = SAMPLE_RATE / 1000
_MARGIN_MS = 150  # of silence at each end, in which the mouth leaves rest and returns to it
_CLOSURE_MS = (45, 100)
_SHORTEST_MS = 45  # of a phone that gives time to another, or takes it
_SHORTEST_PAUSE_MS = 60
_SILENT = 1e-3
_MAX_WORD_PHONES = 40  # espeak-ng cuts longer words short
# Detail that a voice may lack: tied, non-syllabic, syllabic, short, lowered, dental, central, unreleased…
_FINE_MARKS = re.compile("[\u0361\u032f\u0329\u0306\u031e\u032a\u0308\u031aʰ˭]")

# Of a phone in careful speech, by the manner of its last segment.
_DURATIONS_MS = {"pause": 250, "vowel": 120, "release": 95, "stop": 80, "fricative": 105, "nasal": 80, "tap": 36}
_OTHER_DURATION_MS = 75


@dataclass(frozen=True)
class Speech:
    phones: list[TimedPhone]  # from the first sample to the last, pauses included
    samples: np.ndarray | None  # (N,) float32; None for IPA that no voice can say
    sample_rate: int
    transcription: str


@dataclass
class _Span:
    label: str  # with its stress mark
    phone: Phone
    start_ms: float
    word: int


def speak(text: str, language: str | None = "en", rate: float = 1.0) -> Speech:
    """Say text. `rate` is the speed, 1 being normal."""
    _check(text, rate)
    language = language or "en"
    samples, sounds = read_aloud(text, language, rate)
    spans = _spans(sounds, len(samples), language)
    if all(span.phone is PAUSE for span in spans):
        raise VtliveError("there is nothing to say in that text")
    if accent_of(language).code == "de":
        _add_glottal_stops(spans)
    return _speech(spans, samples)


def speak_ipa(ipa: str, language: str | None = None, rate: float = 1.0) -> Speech:
    """Say exactly these phones. They have sound if one of espeak-ng's voices has them all."""
    _check(ipa, rate)
    if all(phone is PAUSE for phone in parse_phones(ipa, "ipa", language)):
        raise VtliveError("there is no phone in that transcription")
    spans = [
        _Span(label, parse_phone(label, "ipa", language), 0.0, number)
        for number, word in enumerate(ipa.replace("/", " ").split())
        for label in split_labels(word, "ipa", language)
    ]
    code = accent_of(language).code
    for accent in [code] if code in PHONEME_NAMES else PHONEME_NAMES:
        if speech := _with_sound(spans, accent, rate):
            return speech
    margin = TimedPhone(PAUSE, _MARGIN_MS)
    phones = [TimedPhone(span.phone, _usual_ms(span.label, span.phone) / rate) for span in spans]
    return Speech([margin, *phones, margin], None, SAMPLE_RATE, _transcription(spans))


def _check(text: str, rate: float) -> None:
    if len(text) > MAX_CHARACTERS:
        raise VtliveError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    if not RATES[0] <= rate <= RATES[1]:
        raise VtliveError(f"the rate is a speed from {RATES[0]} to {RATES[1]}, with 1 as normal, not {rate:g}")


def _usual_ms(label: str, phone: Phone) -> float:
    last = phone.segments[-1]
    duration_ms = 110 if phone.trill else _DURATIONS_MS.get(last.manner, _OTHER_DURATION_MS)
    moves = len(phone.segments) > 1 and last.manner in ("vowel", "fricative")
    factors = (1.4 if moves else 1, 1.6 if "ː" in label else 1, 1.25 if "ˈ" in label else 1, 0.6 if last.weak else 1)
    return duration_ms * float(np.prod(factors))


def _spans(sounds: list[TimedLabels], length: int, language: str) -> list[_Span]:
    """Phones that espeak-ng says as one, such as `ɑːɹ`, share its time."""
    spans = []
    for sound, end in zip(sounds, [*(sound.sample for sound in sounds[1:]), length], strict=False):
        start_ms, duration_ms = sound.sample / _SAMPLES_A_MS, (end - sound.sample) / _SAMPLES_A_MS
        phones = [parse_phone(label, "ipa", language) for label in sound.labels]
        weights = list(map(_usual_ms, sound.labels, phones))
        for label, phone, weight in zip(sound.labels, phones, weights, strict=True):
            spans.append(_Span(label, phone, start_ms, sound.word))
            start_ms += duration_ms * weight / sum(weights)
    return spans


def _add_glottal_stops(spans: list[_Span]) -> None:
    """espeak-ng's German breaks its voice for a moment before a stressed vowel, and calls that a pause."""
    for before, span, after in zip(spans, spans[1:], spans[2:], strict=False):
        brief = 0 < after.start_ms - span.start_ms < _SHORTEST_PAUSE_MS
        if before.label and not span.label and brief and after.label.startswith(("ˈ", "ˌ")):
            span.label, span.phone, span.word = "ʔ", parse_phone("ʔ", "ipa", "de"), after.word


def _with_sound(spans: list[_Span], accent: str, rate: float) -> Speech | None:
    """The phones with the timing and sound of a voice, if it has each one and says as many as it was given."""
    known, words = PHONEME_NAMES[accent], []
    for _, word in groupby(spans, lambda span: span.word):
        names: list[str] = []
        for span in word:
            symbol = _FINE_MARKS.sub("", normal_ipa(span.phone.symbol))
            name = known.get(symbol) or known.get(symbol.replace("ː", "")) if symbol else "_:"
            if name is None or len(names) == _MAX_WORD_PHONES:
                return None
            names.append({"ˈ": "'", "ˌ": ","}.get(span.label[:1], "") + name)
        words.append("|".join(names))
    samples, starts = synthesize(" ".join(words), PHONEME_VOICES.get(accent, accent), rate, phonemes=True)
    wanted = deque(span for span in spans if span.phone is not PAUSE)
    timed = []
    for start in starts:
        start_ms = start.sample / _SAMPLES_A_MS
        if not start.ipa:
            timed.append(_Span("", PAUSE, start_ms, 0))
        elif start.ipa in ("ɹ", "ʲ") and (not wanted or wanted[0].phone.segments[0].manner == "vowel"):
            continue  # espeak-ng links one vowel to the next
        elif wanted:
            timed.append(replace(wanted.popleft(), start_ms=start_ms))
        else:
            return None
    if wanted:
        return None
    return replace(_speech(timed, samples), transcription=_transcription(spans))


def _speech(spans: list[_Span], samples: np.ndarray) -> Speech:
    margin = np.zeros(round(_MARGIN_MS * _SAMPLES_A_MS), np.float32)
    margin_ms, end_ms = len(margin) / _SAMPLES_A_MS, (len(samples) + 2 * len(margin)) / _SAMPLES_A_MS
    samples = np.concatenate([margin, samples, margin])
    spans = [replace(span, start_ms=span.start_ms + margin_ms) for span in spans]
    spans = [_Span("", PAUSE, 0.0, 0), *spans, _Span("", PAUSE, end_ms - margin_ms, 0)]
    spans = _without_slivers(spans, end_ms)
    _add_closures(spans, samples)
    pitch_hz = analyse(samples, SAMPLE_RATE).pitch_hz
    phones = []
    for span, until_ms in zip(spans, [*(span.start_ms for span in spans[1:]), end_ms], strict=True):
        heard = pitch_hz[round(span.start_ms / FRAME_MS) : round(until_ms / FRAME_MS)]
        heard = heard[heard > 0] if span.phone.segments[-1].voiced else heard[:0]
        phones.append(TimedPhone(span.phone, until_ms - span.start_ms, float(np.median(heard)) if len(heard) else None))
    return Speech(phones, samples, SAMPLE_RATE, _transcription(spans))


def _without_slivers(spans: list[_Span], end_ms: float) -> list[_Span]:
    """Join pauses that follow one another, and drop those too short to move the mouth.

    espeak-ng gives a glide no time of its own in `trois`, so such a phone takes some from the next.
    """
    joined = [span for at, span in enumerate(spans) if span.label or not at or spans[at - 1].label]
    ends = [*(span.start_ms for span in joined[1:]), end_ms]
    kept = [
        span for span, end in zip(joined, ends, strict=True) if span.label or end - span.start_ms >= _SHORTEST_PAUSE_MS
    ]
    for span, after, until_ms in zip(kept, kept[1:], [*(span.start_ms for span in kept[2:]), end_ms], strict=False):
        if after.start_ms - span.start_ms < FRAME_MS:
            after.start_ms = span.start_ms + max(1.0, min(_SHORTEST_MS, (until_ms - span.start_ms) / 2))
    return kept


def _add_closures(spans: list[_Span], samples: np.ndarray) -> None:
    """espeak-ng starts a stop at its burst, and leaves the silent closure to the phone before. Give it back."""
    for before, span, after in zip(spans, spans[1:], spans[2:], strict=False):
        closure = span.phone.segments[0]
        if closure.manner != "stop" or closure.place == "glottal":
            continue
        burst_ms = span.start_ms
        lead_up = samples[round(max(0, burst_ms - _CLOSURE_MS[1]) * _SAMPLES_A_MS) : round(burst_ms * _SAMPLES_A_MS)]
        silent_ms = (len(lead_up) - np.flatnonzero(np.abs(lead_up) > _SILENT).max(initial=0)) / _SAMPLES_A_MS
        if closure.voiced:  # unless it is short, it has its closure already, with voicing in it
            closure_ms = min(silent_ms, max(0, 1.5 * _CLOSURE_MS[0] - (after.start_ms - burst_ms)))
        else:
            closure_ms = max(silent_ms, _CLOSURE_MS[0])
        earliest_ms = min(before.start_ms + _SHORTEST_MS, max(burst_ms - silent_ms, before.start_ms + FRAME_MS))
        span.start_ms = float(min(burst_ms, max(burst_ms - closure_ms, earliest_ms)))
        if not closure.voiced and span.phone.segments[-1].manner == "release" and burst_ms - span.start_ms > FRAME_MS:
            # The closure takes a fixed share of a stop, so the stop ends where that puts its release on the burst.
            end_ms = span.start_ms + (burst_ms - span.start_ms) / span.phone.shares[0]
            after.start_ms = min(after.start_ms, end_ms)


def _transcription(spans: list[_Span]) -> str:
    words = groupby(spans, lambda span: span.word if span.label else None)
    written = ("".join(span.label for span in word) or "|" for _, word in words)
    return unicodedata.normalize("NFC", " ".join(written).strip("| ").replace("\u0306", ""))
