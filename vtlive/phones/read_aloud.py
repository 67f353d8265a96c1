"""Text as espeak-ng's sound and the IPA of its phones. What is not understood is refused."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from vtlive.errors import VtliveError
from vtlive.phones.accents import pairs
from vtlive.phones.alphabets import normal_ipa
from vtlive.phones.chart import LETTERS
from vtlive.phones.espeak import PhoneStart, synthesize, transcribe
from vtlive.phones.parse import TIE, parse_phone, split_labels
from vtlive.phones.voices import EspeakVoice, voice_for

_CONTINUED = "‿"
_SECONDARY_MARKS = ("ʲ", "ʷ", "ʰ", "ː")  # espeak-ng times these as phones of their own
_VOWELS = "".join(letter for letter, segment in LETTERS.items() if segment.manner == "vowel")
_CLASSES = {"V": f"[ˈˌ]?[{_VOWELS}][^ ]*", "C": f"[^ ˈˌ{_VOWELS}][^ ]*"}
_AFFRICATE = re.compile("(?<=[tdʈɖ])(?=[szɕʑʂʐ])")
_SOUNDING_SHARE = 0.9  # of a transition's samples; a pause is all zeros after the end of the phone before
_GREEK_WORD = re.compile("[Α-ω]{2}")


class TimedLabels(NamedTuple):
    """What espeak-ng says as one sound."""

    labels: list[str]  # IPA with stress marks; one empty label for a pause
    sample: int
    word: int


def read_aloud(text: str, language: str, rate: float) -> tuple[np.ndarray, list[TimedLabels]]:
    """Float32 samples (N,), and the sounds in them."""
    voice = voice_for(language)
    text = _respelled(_in_letters_of(voice, text, language), voice, language)
    samples, starts = synthesize(text, voice.name, rate)
    _refuse_other_languages(starts, voice, language)
    if voice.long_phones:
        starts = _with_lengths(starts, transcribe(text, voice.name))
    starts = [start for start in starts if not start.ipa.startswith("(")]
    if voice.homographs:
        starts = _told_apart(starts, *voice.homographs, transcribe(text, voice.name, ipa=False))
    phones = []
    for (_, spelling), word in groupby(starts, lambda start: (start.word, start.spelling)):
        phones += _corrected([start.ipa for start in word], spelling, voice, language)
    sounds = _labelled(starts, _apply(voice.phrase_rules, phones), language)
    return samples, _without_transitions(sounds, samples)


def _refusal(spelling: str, language: str, reason: str, remedy: str = "respell it") -> VtliveError:
    return VtliveError(
        f"cannot say {spelling[:40]!r} in {language!r}: {reason}; {remedy}, or give the phones with --ipa"
    )


def _in_letters_of(voice: EspeakVoice, text: str, language: str) -> str:
    """The text in plain letters. espeak-ng would pass over a foreign one, or say "Chinese letter"."""
    known = re.compile(f"[0-9\ufe00-\ufe0f{voice.letters}]", re.IGNORECASE)
    plain = {}
    for character in set(text := unicodedata.normalize("NFC", text)):
        kind = unicodedata.category(character)
        if (kind[0] in "LM" or kind == "Nd") and not known.match(character):
            plain[character] = unicodedata.normalize("NFKC", character)  # a ligature, or a wide or styled letter
    for word in text.split():
        foreign = [each for each in word if not all(map(known.match, plain.get(each, "")))]
        foreign += _GREEK_WORD.findall(word)[:1] if voice.loanwords else []
        if foreign:
            reason = f"its voice does not read {unicodedata.name(foreign[0][0], repr(foreign[0])).lower()}"
            raise _refusal(word, language, reason, "choose the text's --language")
    return text.translate(str.maketrans(plain))


def _respelled(text: str, voice: EspeakVoice, language: str) -> str:
    if voice.unsayable and (found := re.search(voice.unsayable[0], text)):
        raise _refusal(found[0], language, *voice.unsayable[1:])
    for pattern, replacement in voice.respellings:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def _refuse_other_languages(starts: list[PhoneStart], voice: EspeakVoice, language: str) -> None:
    """A switch of language, such as `(en)`, is right only for a loanword or the name of a Greek letter."""
    allowed = ("(en", "(el", f"({voice.name[:2]}") if voice.loanwords else ()
    for start in starts:
        if start.ipa.startswith("(") and not start.ipa.startswith(allowed):
            raise _refusal(start.spelling, language, "espeak-ng reads it as another language")


def _with_lengths(starts: list[PhoneStart], transcription: str) -> list[PhoneStart]:
    """Timed phones lack the length of `kː` and `aː`, and the end of a long name. The transcription has both."""
    whole, at = [], 0
    for start in starts:
        if (name := start.ipa.lstrip("ˈˌ")) not in ("", "ː"):
            found = _next_phone(name).match(transcription, at)
            if not found:
                raise VtliveError(f"espeak-ng says {start.spelling[:40]!r} in two ways; give the phones with --ipa")
            start, at = start._replace(ipa=start.ipa + found["tilde"] + "ː" * bool(found["long"])), found.end()
        whole.append(start)
    return whole


@cache
def _next_phone(name: str) -> re.Pattern[str]:
    """Before it may be stress, or a tone as a digit, `ɜ` or a sign. Some long phones are written twice."""
    return re.compile(r"[\sˈˌ\dɜ+-]*?{0}(?P<tilde>\u0303?)(?P<long>(?:ː|{0})*)".format(re.escape(name)))


def _told_apart(starts: list[PhoneStart], symbol: str, sounds: dict[str, str], phonemes: str) -> list[PhoneStart]:
    names = (phoneme.strip("',%=_!|:") for phoneme in phonemes.split())
    meant = deque(sounds[name] for name in names if name in sounds)
    alike = [start.ipa.rstrip("ː") == symbol for start in starts]
    if sum(alike) != len(meant):
        raise VtliveError(f"espeak-ng's {symbol} in this text is not understood; give the phones with --ipa")
    return [
        start._replace(ipa=start.ipa.replace(symbol, meant.popleft())) if is_alike else start
        for start, is_alike in zip(starts, alike, strict=True)
    ]


def _corrected(names: list[str], spelling: str, voice: EspeakVoice, language: str) -> list[str]:
    """The IPA for each of espeak-ng's names in a word."""
    try:
        names = [_ipa(name, voice.symbols) for name in names]
    except VtliveError as error:
        raise _refusal(spelling, language, f"espeak-ng's {error}") from None
    if voice.unreadable and _pattern(voice.unreadable[0]).search(" ".join(filter(None, names))):
        raise _refusal(spelling, language, f"espeak-ng makes it {''.join(names)}", voice.unreadable[1])
    if voice.mend:
        names = voice.mend(names, spelling)
    rules = [*(rules for letters, rules in voice.by_spelling.items() if letters in spelling.lower()), voice.rules]
    return [phone for _, between_pauses in groupby(names, bool) for phone in _apply("\n".join(rules), between_pauses)]


@cache
def _ipa(name: str, symbols: str) -> str:
    """A name that the voice's table lacks must be one phone as it stands, which `ph`, `r.` and `u"` are not."""
    sound, table = name.lstrip("ˈˌ"), pairs(symbols)
    stress, short = name.removesuffix(sound), sound.rstrip("ː:")
    if sound in table or short in table:
        ipa = table.get(sound) or table[short] + "ː" * (short != sound)
    elif sound in ("", *_SECONDARY_MARKS):
        return sound
    elif "." in sound or not parse_phone(sound).symbol:
        raise VtliveError(f"{sound!r} is not a phone in IPA")
    else:
        ipa = sound
    return stress + re.sub("ː+", "ː", normal_ipa(ipa))


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(re.sub("[VC]", lambda letter: _CLASSES[letter[0]], text.strip()))


@cache
def _rules(text: str) -> list[tuple[re.Pattern[str], str]]:
    lines = (line.partition("#")[0].rpartition(" >") for line in text.splitlines() if line.strip())
    return [(_pattern(old), normal_ipa(new.strip())) for old, _, new in lines]


def _apply(rules: str, names: Iterable[str]) -> list[str]:
    text = " ".join(names)
    for pattern, replacement in _rules(rules):
        text = pattern.sub(replacement, text)
    return text.split(" ")


def _labelled(starts: list[PhoneStart], names: list[str], language: str) -> list[TimedLabels]:
    sounds: list[TimedLabels] = []
    for start, name in zip(starts, names, strict=bool(starts)):
        if name in _SECONDARY_MARKS:
            before = sounds[-1].labels[-1] if sounds else ""
            glide = name != "ː" and before.lstrip("ˈˌ")[:1] in _VOWELS  # from a vowel to the next
            if before and not glide and name not in before:
                sounds[-1].labels[-1] += name
        elif name != _CONTINUED:
            labels = split_labels(name, "ipa", language) or [""]
            if len(labels) > 1:  # an affricate is one phone, also where the language's inventory is not known
                labels = split_labels(_AFFRICATE.sub(TIE, name), "ipa", language)
            sounds.append(TimedLabels(labels, start.sample, start.word))
    return sounds


def _without_transitions(sounds: list[TimedLabels], samples: np.ndarray) -> list[TimedLabels]:
    """The way from one vowel to the next, as in `día`, has no name, like a pause. It has sound, unlike one."""
    return [
        sound
        for sound, end in zip(sounds, [*(sound.sample for sound in sounds[1:]), 0], strict=False)
        if sound.labels != [""] or end <= sound.sample or np.mean(samples[sound.sample : end] != 0) < _SOUNDING_SHARE
    ]
