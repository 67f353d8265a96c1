"""What a language changes: how its writers use the letters, and how its speakers say them."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from vtlive.errors import VtliveError

INVENTORIES: dict[str, tuple[str, ...]] = {
    language: tuple(phones.split())
    for language, phones in {
        "en": "p b t d k ɡ tʃ dʒ f v θ ð s z ʃ ʒ h m n ŋ l ɹ w j ɾ ʔ i ɪ ɛ æ ɑ ɔ ʊ u ʌ ə ɝ ɚ eɪ aɪ ɔɪ aʊ oʊ",
        "en-gb": "p b t d k ɡ tʃ dʒ f v θ ð s z ʃ ʒ h m n ŋ l ɫ ɹ w j ʔ "
        "iː ɪ ɛ æ ɑː ɒ ɔː ʊ uː ʌ ə ɜː eɪ aɪ ɔɪ aʊ əʊ ɪə ɛə ʊə",
        "fr": "p b t d k ɡ f v s z ʃ ʒ ʁ m n ɲ ŋ l j w ɥ i e ɛ a ɑ ɔ o u y ø œ ə ɛ̃ œ̃ ɑ̃ ɔ̃",
        "de": "p b t d k ɡ ʔ pf ts tʃ dʒ f v s z ʃ ʒ ç x ʁ h m n ŋ l j "
        "iː ɪ yː ʏ eː ɛ ɛː øː œ a aː oː ɔ uː ʊ ə ɐ aɪ aʊ ɔʏ",
        "es": "p b t d k ɡ tʃ β ð ɣ f θ s x ʝ m n ɲ ŋ l ʎ ɾ r j w i e a o u ai au ei eu oi",
    }.items()
}


@dataclass(frozen=True, eq=False)
class Accent:
    code: str | None = None
    spellings: dict[str, str] = field(default_factory=dict)  # other ways to write a phone -> the usual way
    said_as: dict[str, str] = field(default_factory=dict)  # a letter -> it with the diacritics that go without saying
    english_consonants: bool = False
    english_vowels: bool = False
    aspirates: bool = False  # its voiceless stops


def pairs(text: str) -> dict[str, str]:
    """A table written as `a>b c>d`."""
    return dict(pair.split(">") for pair in text.split())


_ENGLISH_SPELLINGS = pairs("r>ɹ ej>eɪ ei>eɪ aj>aɪ ai>aɪ ɑɪ>aɪ aw>aʊ au>aʊ ɑʊ>aʊ ɔj>ɔɪ ɔi>ɔɪ oɪ>ɔɪ oj>ɔɪ")
_AMERICAN_SPELLINGS = pairs("ow>oʊ ou>oʊ əʊ>oʊ ij>i uw>u ʉ>u ɐ>ʌ ᵻ>ɪ ɜɹ>ɝ ɜr>ɝ əɹ>ɚ ər>ɚ ɹ̩>ɝ r̩>ɝ")
_DENTALS = pairs("t>t̪ d>d̪ n>n̪")
_ACCENTS = {
    accent.code: accent
    for accent in (
        Accent("en", _ENGLISH_SPELLINGS | _AMERICAN_SPELLINGS, pairs("l>lˠ"), True, True, aspirates=True),
        Accent("en-gb", _ENGLISH_SPELLINGS | pairs("əw>əʊ eə>ɛə"), english_consonants=True, aspirates=True),
        Accent("fr", pairs("r>ʁ e\u0303>ɛ̃ a\u0303>ɑ̃ o\u0303>ɔ̃"), _DENTALS),
        Accent("de", pairs("r>ʁ ɔø>ɔʏ ɔɪ>ɔʏ ɔy>ɔʏ aj>aɪ aw>aʊ"), pairs("a>a\u0308"), aspirates=True),
        Accent("es", pairs("rr>r"), _DENTALS | pairs("β>β̞ ð>ð̞ ɣ>ɣ̞ a>a\u0308 e>e̞ o>o̞")),
    )
}
_NON_RHOTIC_REGIONS = {"gb", "uk", "au", "nz", "za"}
_THREE_LETTER_CODES = pairs("eng>en fra>fr fre>fr deu>de ger>de spa>es")

# ISO 639-1, then the longer codes of the languages that espeak-ng speaks.
_LANGUAGES = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en
    eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv
    ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne
    ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st
    su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
    bpy chr cmn fil grc gsw hak haw hyw jbo kok lfn mto nci nog pap quc shn smj yue""".split()  # noqa: SIM905
)


def subtags(language: str) -> list[str]:
    return re.split("[-_]", language.strip().lower())


@lru_cache(maxsize=256)
def accent_of(language: str | None) -> Accent:
    """The accent for a code such as `fr`, `en-US` or `de_AT`. A language with no table here means the chart."""
    if language is None:
        return Accent()
    base, *rest = subtags(language)
    base = _THREE_LETTER_CODES.get(base, base)
    if base not in _LANGUAGES or len(language) > 35 or not all(part.isalnum() for part in rest):
        raise VtliveError(
            f"unknown language {language[:40]!r}: give a code like {', '.join(INVENTORIES)} or another from ISO 639-1"
        )
    if base == "en" and _NON_RHOTIC_REGIONS.intersection(rest):
        base = "en-gb"
    return _ACCENTS.get(base) or Accent(base)
