"""From a written symbol to the segments that it stands for."""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vtlive.errors import VtliveError
from vtlive.phones.accents import INVENTORIES, Accent, accent_of
from vtlive.phones.alphabets import ALPHABET_TITLES, ALPHABETS, arpabet_to_ipa, is_pause, normal_ipa, xsampa_to_ipa
from vtlive.phones.chart import CLICKS, DIACRITICS, LETTERS, ORGAN, RELEASES, TRILLS
from vtlive.phones.segment import PAUSE, Phone, Segment

MAX_SYMBOL_LENGTH = 32
_MAX_SOUNDS = 4
TIE = "\u0361"
_NON_SYLLABIC = "\u032f"
_BREVE = "\u0306"
_SOUND = re.compile(f"([{''.join(LETTERS)}])([{''.join(DIACRITICS)}{TIE}]*)")
_PROSODY = str.maketrans("", "", "ˈˌ.‿")
_UNSPELLED = str.maketrans("", "", f"ːˑ{TIE}{_NON_SYLLABIC}")
_USUAL_PAIRS = ("tʃ", "dʒ", "eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ", "əʊ")  # one phone in any language, though seldom tied


class _Sound(NamedTuple):
    """One letter with its diacritics."""

    letter: str
    marks: str
    segment: Segment


def parse_phone(symbol: str, alphabet: str = "ipa", language: str | None = None) -> Phone:
    """One label as a phone: a sound, an affricate, a diphthong, a vowel with its r, or a pause."""
    if len(symbol) > MAX_SYMBOL_LENGTH:
        raise VtliveError(f"{symbol[:MAX_SYMBOL_LENGTH]!r}... is too long to be a phone")
    return _parse_phone(symbol, alphabet, language)


@lru_cache(maxsize=4096)
def _parse_phone(symbol: str, alphabet: str, language: str | None) -> Phone:
    alphabet = alphabet_named(alphabet)
    accent = accent_of(language or ("en" if alphabet == "arpabet" else None))
    label, weak = symbol.strip(), False
    if is_pause(label):
        return PAUSE
    if alphabet == "arpabet":
        label, weak = arpabet_to_ipa(label) or ("", False)
    elif alphabet == "xsampa":
        label = xsampa_to_ipa(label) if label.isascii() else ""
    phone = _from_ipa(normal_ipa(label).translate(_PROSODY), accent)
    if phone is None:
        raise VtliveError(f"{symbol!r} is not a phone in {ALPHABET_TITLES[alphabet]}")
    if weak:
        return replace(phone, segments=tuple(replace(s, weak=s.manner == "vowel") for s in phone.segments))
    return phone


def spell(phone: Phone) -> str:
    """IPA that parses back to this phone's segments in its language: its symbol, with a breve if it is unstressed."""
    if not all(segment.weak for segment in phone.segments if segment.manner == "vowel"):
        return phone.symbol

    def marked(sound: re.Match[str]) -> str:
        letter = LETTERS[sound[1]]
        needs_mark = letter.manner == "vowel" and not letter.weak and _BREVE not in sound[2]
        return sound[1] + _BREVE * needs_mark + sound[2]

    return unicodedata.normalize("NFC", _SOUND.sub(marked, normal_ipa(phone.symbol)))


def alphabet_named(name: str) -> str:
    alphabet = name[:20].lower().replace("-", "").replace("xsampa", "sampa").replace("sampa", "xsampa")
    if alphabet not in ALPHABETS:
        raise VtliveError(f"unknown alphabet {name[:20]!r}: choose from {', '.join(ALPHABETS)}")
    return alphabet


def _from_ipa(ipa: str, accent: Accent) -> Phone | None:
    ipa = accent.spellings.get(ipa.translate(_UNSPELLED), ipa).replace("ɜ˞", "ɝ").replace("ɜː˞", "ɝː")
    written = _SOUND.findall(ipa)
    if not 0 < len(written) <= _MAX_SOUNDS or "".join(map("".join, written)) != ipa or ipa.endswith(TIE):
        return None
    sounds = [_sound(letter, marks, accent) for letter, marks in written]
    if not all(TIE in first.marks or _one_phone(first.segment, then.segment) for first, then in pairwise(sounds)):
        return None
    if len(sounds) > 2 and TIE not in ipa and not _three_may_be_one(sounds):
        return None
    symbol = unicodedata.normalize("NFC", "".join(sound.letter + sound.marks for sound in sounds).replace(_BREVE, ""))
    sounds = _merged(sounds)
    if len(sounds) == 1 and sounds[0].letter in TRILLS:
        tap = sounds[0].segment
        return Phone(symbol, (tap, replace(tap, manner="approximant")), (0.5, 0.5), trill=True)
    segments, weights = zip(*_segments(sounds, accent), strict=True)
    return Phone(symbol, segments, tuple(weight / sum(weights) for weight in weights))


def _sound(letter: str, marks: str, accent: Accent) -> _Sound:
    if letter == "r":
        letter = accent.spellings.get(letter, letter)
    segment = LETTERS[letter]
    for mark in accent.said_as.get(letter, letter)[1:] + marks.replace(TIE, ""):
        segment = DIACRITICS[mark](segment)
    english = accent.english_vowels if segment.manner == "vowel" else accent.english_consonants
    return _Sound(letter, marks, replace(segment, english=english))


def _one_phone(first: Segment, then: Segment) -> bool:
    """Whether two letters with no tie bar can be one label. Refusing the rest keeps out `sh`, `ah` and words."""
    if first == then or (first.manner == "approximant" and then.manner == "vowel" and ORGAN[first.place] == "body"):
        return True
    if first.manner == "vowel":
        syllabic_nasal = first.weak and then.manner == "nasal"
        return then.manner in ("vowel", "approximant", "tap") or then.place == "uvular" or syllabic_nasal
    if then.manner == "approximant" and not then.lateral:
        return then.place in ("palatal", "velar") or (first.manner == "stop" and first.place == then.place)
    if first.manner in ("stop", "nasal") and then.manner in ("stop", "nasal", "fricative"):
        doubly_articulated = ORGAN[first.place] == "body" and (then.place == "bilabial" or then.secondary == "velar")
        return ORGAN[first.place] == ORGAN[then.place] or doubly_articulated
    return False


def _three_may_be_one(sounds: list[_Sound]) -> bool:
    """Three letters or more are a triphthong, a diphthong with its r, or a long or prenasalised affricate."""
    manners = [sound.segment.manner for sound in sounds]
    return set(manners) <= {"vowel", "approximant"} or (manners[1:] == ["stop", "fricative"] and manners[0] != "vowel")


def _merged(sounds: list[_Sound]) -> list[_Sound]:
    """A doubled letter is one long sound; a double closure is its front one with the back of the tongue raised."""
    merged = sounds[:1]
    for sound in sounds[1:]:
        first, then = merged[-1].segment, sound.segment
        if first == then:
            merged[-1] = sound
        elif ORGAN[first.place] == "body" and (
            sound.letter in CLICKS or (first.manner == then.manner and then.place == "bilabial")
        ):
            nasalised = first.manner == "nasal" and then.manner != "nasal"
            merged[-1] = sound._replace(
                segment=replace(then, secondary="velar", voiced=first.voiced, nasalised=nasalised)
            )
        else:
            merged.append(sound)
    return merged


def _segments(sounds: list[_Sound], accent: Accent) -> list[tuple[Segment, float]]:
    """Each segment with the weight of its duration."""
    parts: list[tuple[Segment, float]] = []
    after_nucleus = False
    for sound, following in zip(sounds, [*sounds[1:], None], strict=True):
        segment = sound.segment
        if segment.manner == "vowel":
            glide = segment.glide or after_nucleus
            after_nucleus |= not glide
            parts.append((replace(segment, glide=glide), 0.45 if glide else 0.55))
        elif segment.manner != "stop":
            parts.append((segment, 0.45 if after_nucleus else 0.5))
        elif following is None or following.segment.manner not in ("fricative", "stop", "nasal"):
            parts += _stop(sound, accent)
        elif following.segment.manner == "fricative" and ORGAN[following.segment.place] == ORGAN[segment.place]:
            parts.append((replace(segment, place=following.segment.place), 0.5))
        else:
            parts.append((segment, 0.5))
    return parts


def _stop(sound: _Sound, accent: Accent) -> list[tuple[Segment, float]]:
    stop = sound.segment
    plain = not (stop.voiced or stop.glottalised or "˭" in sound.marks or sound.letter in CLICKS)
    if accent.aspirates and plain:
        stop = replace(stop, aspirated=True)
    for mark, release in RELEASES.items():
        if mark in sound.marks:
            return [(stop, 0.6), (release(stop), 0.4)] if release else [(stop, 1.0)]
    closure, opening = (0.6, 0.4) if stop.aspirated else (0.8, 0.2)
    return [(stop, closure), (replace(stop, manner="release"), opening)]


def split_labels(text: str, alphabet: str = "ipa", language: str | None = None) -> list[str]:
    """A running transcription as labels, an empty one for each pause. X-SAMPA comes back as IPA.

    Letters join when they are tied, when the second is non-syllabic, or when the language has the pair as a phone.
    A stress mark goes to the front of its syllable's vowel.
    """
    alphabet = alphabet_named(alphabet)
    if alphabet == "arpabet":
        return ["" if word in ",.;?!" else word for word in re.findall(r"[,.;?!]|[^\s,.;?!]+", text)]
    accent = accent_of(language)
    joined = {*_USUAL_PAIRS, *INVENTORIES.get(accent.code or "", ())}
    text = re.sub(r"^\s*/(.*)/\s*$", r"\1", text, flags=re.DOTALL)
    labels: list[str] = []
    stress, joins = "", False
    ipa = normal_ipa(xsampa_to_ipa(text) if alphabet == "xsampa" else text)
    for match in re.finditer(rf"{_SOUND.pattern}|(?P<pause>[,;?!|‖_#…]|\.(?=\s|$))|(?s:.)", ipa):
        piece, letter = match[0], match[1]
        if letter:
            last = labels[-1].lstrip("ˈˌ") if joins else ""
            glides = _NON_SYLLABIC in piece and last[:1] in LETTERS and LETTERS[last[0]].manner == "vowel"
            if last and (last.endswith(TIE) or glides or last + letter in joined):
                labels[-1] += piece
            elif LETTERS[letter].manner == "vowel":
                labels.append(stress + piece)
                stress = ""
            else:
                labels.append(piece)
        elif piece in "ˈˌ":
            stress = piece
        elif match["pause"]:
            labels += [""] if labels[-1:] != [""] else []
        elif not (piece.isspace() or piece in ".‿/[]()-"):
            near = ipa[max(0, match.start() - 8) : match.end() + 8]
            raise VtliveError(
                f"{piece!r} is not a phone in {ALPHABET_TITLES[alphabet]} (phone {len(labels) + 1}, in {near!r})"
            )
        joins = bool(letter)
    return labels


def parse_phones(text: str, alphabet: str = "ipa", language: str | None = None) -> list[Phone]:
    """A running transcription. Spaces between words are not pauses; punctuation, | and ‖ are."""
    written_in = "arpabet" if alphabet_named(alphabet) == "arpabet" else "ipa"
    phones = []
    for number, label in enumerate(split_labels(text, alphabet, language), 1):
        try:
            phones.append(parse_phone(label, written_in, language))
        except VtliveError as error:
            raise VtliveError(f"{error} (phone {number})") from None
    return phones
