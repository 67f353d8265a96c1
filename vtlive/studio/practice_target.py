"""What is practised: a word, its transcription, and the one sound in it that matters."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlive import FRAME_MS
from vtlive.engine import Frames, Model, load_model, load_models, replay_phones
from vtlive.errors import VtliveError
from vtlive.phones import INVENTORIES, Phone, Segment, TimedPhone, parse_phone, parse_phones
from vtlive.phones.chart import ORGAN
from vtlive.phones.speak import Speech, speak, speak_ipa
from vtlive.tract import LANDMARKS, POINTS

MAX_PHONES, MAX_WORD_LENGTH = 40, 80
_CAREFUL_RATE = 0.8
_REGION_POINTS = 5  # on each side of the narrowest place
# What letters may stand for. A single one is first looked for as IPA.
_SPELLED_AS = {
    **{"sh": "ʃ", "sch": "ʃ", "ch": "tʃ ʃ ç x", "zh": "ʒ", "th": "θ ð", "ng": "ŋ", "ph": "f", "wh": "w", "c": "k"},
    **{"j": "dʒ ʒ", "y": "j", "ee": "i", "oo": "u ʊ", "l": "ɫ", "rr": "r", "ñ": "ɲ", "gn": "ɲ"},
    **dict.fromkeys(("er", "ir", "ur", "ɚ"), "ɝ"),
    **{"ar": "ɑɹ", "or": "ɔɹ oɹ", "air": "ɛɹ", "ear": "ɪɹ iɹ"},
}


@dataclass(frozen=True)
class ListedWord:
    word: str
    ipa: str = ""  # in place of the word's usual transcription
    sound: str = ""  # the one to practise


class Models(NamedTuple):
    phonemes: Model
    audio: Model

    @staticmethod
    def load(folder: Path | None = None) -> "Models":
        """Those in a folder, and the shipped one of a kind that it lacks."""
        own = load_models(folder) if folder else {}
        models = Models(own.get("phonemes") or load_model("phonemes"), own.get("audio") or load_model("audio"))
        if not all("tongue" in model.articulators for model in models):
            raise VtliveError(f"the studio needs a model that draws the tongue, and the one in {folder} does not")
        return models


def bare(phone: Phone) -> str:
    """Its symbol without length, stress or tie."""
    return re.sub("[ːˑˈˌ\u0306\u0361]", "", phone.symbol).replace("ɚ", "ɝ")


def is_r(segment: Segment) -> bool:
    """Whether it is an English r, which may be bunched or retroflex."""
    liquid = segment.manner == "approximant" and segment.place in ("alveolar", "retroflex") and not segment.lateral
    return liquid or segment.rhotic


def shaped(phone: Phone, retroflex: bool) -> Phone:
    """The phone with its r, if it has one, made retroflex if that is wanted."""
    curled = parse_phone("ɻ", "ipa", "en").segments[0]
    segments = (curled if retroflex and is_r(each) and not phone.trill else each for each in phone.segments)
    return replace(phone, segments=tuple(segments))


@dataclass(frozen=True)
class Target:
    word: str
    ipa: str
    focus: int = 0  # among `phones`
    language: str | None = "en"

    @cached_property
    def phones(self) -> tuple[Phone, ...]:
        """Without pauses."""
        phones = tuple(phone for phone in parse_phones(self.ipa, "ipa", self.language) if phone.symbol)
        if not 0 < len(phones) <= MAX_PHONES:
            raise VtliveError(f"a target has from 1 to {MAX_PHONES} sounds, and this has {len(phones)}")
        return phones

    @property
    def sound(self) -> str:
        return bare(self.phones[self.focus])

    @property
    def segment(self) -> Segment:
        """The part of the sound that is drawn and judged."""
        phone = self.phones[self.focus]
        telling = (each for each in phone.segments if (is_r(each) and not phone.trill) or each.sibilant)
        return next(telling, phone.segments[0])


def target_of(
    entry: ListedWord, language: str | None = "en", liked: str = "", suits: Callable[[Target], bool] = lambda _: True
) -> Target:
    """The focus goes to the entry's sound; if it has none, to `liked`, the first that `suits`, or the first."""
    if max(len(entry.word), len(entry.ipa) // 2) > MAX_WORD_LENGTH:
        raise VtliveError(f"a target is a word or a short phrase, of at most {MAX_WORD_LENGTH} characters")
    target = Target(entry.word, entry.ipa or speak(entry.word, language).transcription, 0, language)
    focus = _place_of((entry.sound or liked).lower(), target)
    if focus is not None:
        return replace(target, focus=focus)
    if entry.sound:
        sounds = " ".join(map(bare, target.phones))
        raise VtliveError(f"{entry.word!r} has no {entry.sound[:20]!r}: its sounds are {sounds}")
    return next(filter(suits, (replace(target, focus=at) for at in range(len(target.phones)))), target)


def _place_of(wanted: str, target: Target) -> int | None:
    """Where the word first has a sound, or a cluster of them. In a vowel with its r, it is the r that matters."""
    sounds = [re.sub("[\u0329\u032f]", "", bare(phone)) for phone in target.phones]
    with_r = [at for at, phone in enumerate(target.phones) if any(map(is_r, phone.segments))]
    spellings = _SPELLED_AS.get(wanted, "").split()
    for spelling in [wanted, *spellings] if len(wanted) == 1 else spellings or filter(None, [wanted[:20]]):
        try:
            phones = parse_phones(spelling, "ipa", target.language)
        except VtliveError:
            continue
        run = "".join(re.sub("[\u0329\u032f]", "", bare(phone)) for phone in phones)
        for first, last in combinations_with_replacement(range(len(sounds)), 2):
            if "".join(sounds[first : last + 1]) == run:
                return last if last in with_r and target.phones[first].segments[0].manner == "vowel" else first
        if run in ("r", "ɹ", "ɝ") and with_r:
            return with_r[0]
    return None


def chart_entry(symbol: str, language: str | None) -> tuple[ListedWord, str | None]:
    """A sound that cannot be held is given a vowel. One that the language lacks is said as the chart has it."""
    phone = parse_phone(symbol)
    ipa = symbol if phone.segments[0].manner in ("vowel", "fricative") else f"{symbol}ˈɑ"
    known = symbol in (sound.rstrip("ː") for sound in INVENTORIES.get(language or "", ()))
    return ListedWord(ipa.replace("ˈ", ""), ipa, symbol), language if known else None


@dataclass(frozen=True)
class Demonstration:
    """The model saying a target."""

    speech: Speech
    frames: Frames
    row: int  # of the practised sound's middle
    pose: Frames  # the one frame that shows the sound best
    region: tuple[str, int, int]  # the articulator that matters, and its first and last point


def demonstrate(target: Target, model: Model, retroflex: bool = False) -> Demonstration:
    speech = _speech(target)
    phones = [replace(timed, phone=shaped(timed.phone, retroflex)) for timed in speech.phones]
    frames = Frames.join(list(replay_phones(model, phones)))
    # The synthesizer hurries some sounds, so the outline comes from a saying that dwells on this one.
    spoken = [at for at, timed in enumerate(phones) if timed.phone.symbol]
    at = spoken[target.focus]
    steady = replace(phones[at].phone, segments=(target.segment,), shares=(1.0,), trill=False)
    held = TimedPhone(shaped(steady, retroflex), 12 * FRAME_MS)
    start = sum(timed.duration_ms for timed in phones[:at]) / FRAME_MS
    row = round(start) + 6
    if ORGAN[target.segment.place] == "larynx":
        # Such a sound takes its shape from its neighbours, and a pause would lend it the open nose of breathing.
        after = (phone for phone in target.phones[target.focus :] if phone.segments[0].manner == "vowel")
        vowel = next(after, parse_phone("ə", "ipa", "en"))
        phones = [timed if timed.phone.symbol else replace(timed, phone=vowel) for timed in phones]
    pose = Frames.join(list(replay_phones(model, [*phones[:at], held, *phones[at + 1 :]])))[row : row + 1]
    middle = round(start + 0.4 * phones[at].duration_ms / FRAME_MS)
    return Demonstration(speech, frames, middle, pose, _region(target.segment, pose))


def _speech(target: Target) -> Speech:
    try:
        usual = speak(target.word, target.language, _CAREFUL_RATE)
        same = sum(bool(timed.phone.symbol) for timed in usual.phones) == len(target.phones)
        if same and usual.transcription == target.ipa:
            return usual
    except VtliveError:
        pass  # the word may be a symbol that the voice cannot read
    return speak_ipa(target.ipa, target.language, _CAREFUL_RATE)


def _region(segment: Segment, pose: Frames) -> tuple[str, int, int]:
    organ, lip, tip = ORGAN[segment.place], LANDMARKS["lower-lip"], LANDMARKS["tongue"]["tip"]
    if organ == "lips" or (segment.manner == "approximant" and segment.rounding == 1):
        return "lower-lip", lip["highest"] - 7, lip["foremost"] + 2
    if organ == "larynx":
        return "vocal-folds", 0, POINTS - 1
    first, last = (tip - 3, tip) if organ == "tip" and not is_r(segment) else (8, tip - (11 if is_r(segment) else 9))
    names = ("upper-incisor", "soft-palate") + (() if is_r(segment) else ("pharynx",))
    walls = [pose.contour(name)[0] for name in names if name in pose.articulators]
    if not walls:
        return "tongue", first, last
    gaps_mm = np.linalg.norm(pose.contour("tongue")[0, first : last + 1, None] - np.concatenate(walls), axis=2).min(1)
    narrowest = first + int(gaps_mm.argmin())
    return "tongue", narrowest - _REGION_POINTS, min(narrowest + _REGION_POINTS, tip + 2)
