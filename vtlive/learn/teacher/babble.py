"""Made-up utterances that put every phone in every context, at every rate."""

import contextlib
from functools import cache

import numpy as np

from vtlive.errors import VtliveError
from vtlive.phones import CHART, INVENTORIES, parse_phone
from vtlive.phones.segment import PAUSE, Phone, TimedPhone

_LANGUAGES = {"en": 0.3, "en-gb": 0.05, "fr": 0.13, "de": 0.1, "es": 0.1, None: 0.32}
_MARKS = "ʰʷʲˠˤʼ˞\u0303\u0325\u032c\u032a\u031f\u0320\u031d\u031e\u0308\u0330\u0324\u0339\u031c\u032f\u031a\u0306"
_COMPOUNDS = "ts dz tʃ dʒ tɕ ʈʂ pf kx tɬ ai au ei ou ia ua oi ɛ̃ ɑ̃ ɔ̃ ĩ ũ t̪ d̪ n̪ l̪"
_TYPICAL_MS = {"vowel": 115, "stop": 90, "nasal": 75, "fricative": 105, "approximant": 70, "tap": 35}


@cache
def _sounds(language: str | None) -> tuple[list[Phone], list[Phone]]:
    """A language's consonants and vowels, as symbols mean there."""
    symbols = INVENTORIES[language] if language else (*CHART, *_COMPOUNDS.split())
    phones = [parse_phone(symbol, language=language) for symbol in symbols]
    if language == "en":
        phones += [parse_phone(symbol, "arpabet") for symbol in ("IY0", "IH0", "OW0", "UW0", "EH0", "AO0")]
    vowels = [phone for phone in phones if phone.segments[0].manner == "vowel"]
    return [phone for phone in phones if phone not in vowels], vowels


def inventory() -> list[Phone]:
    """Every phone that babbling uses without a random diacritic."""
    return list(dict.fromkeys(phone for language in _LANGUAGES for group in _sounds(language) for phone in group))


def utterance(
    random: np.random.Generator, syllables: int, marked: float = 0.0, held: float = 0.0, clipped: float = 0.0
) -> list[TimedPhone]:
    """Random syllables of one language. The other arguments are shares of its phones.

    `marked` ones get a diacritic, `held` ones are drawn out, and `clipped` consonants are as short as aligners make
    a stop that they time from its burst.
    """
    language = list(_LANGUAGES)[random.choice(len(_LANGUAGES), p=list(_LANGUAGES.values()))]
    consonants, vowels = _sounds(language)
    tempo = np.exp(random.normal(0.1, 0.3))
    phones: list[TimedPhone] = []
    for _ in range(syllables):
        onset, coda = random.choice(3, p=(0.15, 0.68, 0.17)), random.choice(3, p=(0.6, 0.33, 0.07))
        for group in [consonants] * onset + [vowels] + [consonants] * coda:
            phone = group[random.integers(len(group))]
            if random.random() < marked * (0.3 if language else 1):
                with contextlib.suppress(VtliveError):
                    phone = parse_phone(phone.symbol + _MARKS[random.integers(len(_MARKS))], language=language)
            typical = 110.0 if phone.trill else _TYPICAL_MS.get(phone.segments[0].manner, 90)
            typical *= 1.5 if len(phone.segments) > 1 and phone.segments[-1].manner in ("vowel", "fricative") else 1
            duration_ms = typical * tempo * np.exp(random.normal(0, 0.3))
            after_sound = phones and phones[-1].phone.symbol
            if clipped and group is consonants and random.random() < clipped * (1 if after_sound else 4):
                duration_ms = 9 * 5 ** random.random()
            phones.append(TimedPhone(phone, random.uniform(250, 1500) if random.random() < held else duration_ms))
        if random.random() < 0.17:
            phones.append(TimedPhone(PAUSE, np.exp(random.uniform(np.log(40), np.log(1200)))))
    return phones
