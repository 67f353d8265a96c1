"""The languages whose text vtlive reads aloud, and how each voice of espeak-ng differs from the IPA and its speakers.

A language is here once every phoneme that its voice gave for running text, its letters and numbers has been read.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from vtlive.errors import VtliveError
from vtlive.phones.accents import accent_of, subtags
from vtlive.phones.respellings import ARABIC, DEVANAGARI, RUSSIAN, SHADDA_FIRST, URDU, Respellings
from vtlive.phones.retroflexes import with_retroflex_t
from vtlive.phones.soft_signs import with_soft_signs

_LATIN = "A-Za-zÀ-ɏªµº"  # espeak-ng reads those that a language lacks without their accents
_RUSSIAN = "а-яё"
_HAN = "〇㐀-䶿一-鿿"
_ARABIC = "\u0621-\u063a\u0640-\u0652\u0670٠-٩"
_PERSIAN = f"{_ARABIC}\u0653\u0654پچژکگیۀ۰-۹"
_DEVANAGARI = "\u0901-\u0903\u0905-\u0939\u093c-\u094d\u0950०-९"


@dataclass(frozen=True)
class EspeakVoice:
    """In `symbols`, `a>b` says that espeak-ng's `a` is the IPA's `b`.

    A line of rules is a pattern, ` >`, and its replacement. V is any vowel, C any consonant, and a space parts phones.
    Rules keep the number of phones: ‿ stands in place of one to say that the phone before it goes on.
    """

    symbols: str = ""
    rules: str = ""  # for one word at a time, in order
    letters: str = _LATIN  # as in a regular expression's class, in either case
    name: str = ""  # espeak-ng's, if it is not the language's code
    # Where espeak-ng writes two sounds alike: its symbol, and the IPA for each of its phoneme names.
    homographs: tuple[str, dict[str, str]] | None = None
    by_spelling: dict[str, str] = field(default_factory=dict)  # rules that come first, for words with these letters
    mend: Callable[[list[str], str], list[str]] | None = None  # a word's phones from its spelling, before any rule
    phrase_rules: str = ""  # come last, and reach from one word to the next
    unreadable: tuple[str, str] | None = None  # a pattern that no word of the language has, and what to do about it
    respellings: Respellings = ()  # of the text, so they mend the sound too
    unsayable: tuple[str, str, str] | None = None  # a pattern in the text, why it is refused, and what to do about it
    loanwords: bool = False  # it knows some words as English, and says them so
    long_phones: bool = True  # length that espeak-ng adds to a phone tells words apart, and is shown


_WESTERN = EspeakVoice(letters=f"{_LATIN}Α-ω", loanwords=True, long_phones=False)  # Greek letters are named, as in π
_ENGLISH = replace(
    _WESTERN,
    name="en-us",
    rules=r"""
            ɜː?               > ɝ   # her, bird: without its r colour this is the very error that therapists treat
            ɐ                 > ə
            oː?(?=ɹ| ɹ)       > ɔ
            (?<![^ ])ᵻ        > ɪ̆
            (?<![^ ])ɪ(?![^ ]) > ɪ̆
            (?<![^ ])i$       > ĭ   # happy
            (?<=θ )z$         > s   # Ruth's
            ː                 >
        """,
)
# The plain British voice reads "bath" with the vowel of "trap".
_BRITISH = replace(
    _WESTERN,
    name="en-gb-x-rp",
    rules=r"""
            ɐ                 > ə
            a(?![ɪʊ])         > æ
            eə                > ɛə
            (?<=[ˈˌ])iə       > ɪə  # here
            (?<= )ɪ$          > i   # happy
            (?<=θ )z$         > s
            l(?= C|$)         > ɫ   # dark after a vowel
        """,
    phrase_rules="ɫ(?= V| j) > l",  # full of, value
)
_FRENCH = replace(
    _WESTERN,
    symbols="ə->ə a->a e->e ɛ->ɛ",
    by_spelling={"eû": "ø > øː", "gn": "n j > ɲ ‿"},  # jeûne, agneau
    rules=r"""
            ɔ(?= z|$)                     > o   # rose
            ø(?= (?![zt])C(?: C)*(?: ə)?$) > œ   # jeune, but not creuse or neutre
            (?<![ptkbdɡfv] [ʁl] )(?<![ˈˌ])y(?= V) > ɥ   # nuage, but not cruel
            (?<![ˈˌ])y(?= [ˈˌ]?i)         > ɥ   # huit, bruit
            (?<![ptkbdɡfv] [ʁl] )(?<![ˈˌ])u(?= V) > w   # oui, but not trouer
            (?<=[ptkbdɡfv] [ʁl] )w(?= [ˈˌ]?[eɛi](?!\u0303)) > u   # trouer, but not trois or groin
            ː                             >
        """,
)
_GERMAN = replace(
    _WESTERN,
    by_spelling={"urst": "uː(?= [ɾr] s t) > ʊ", "ürst": "yː(?= [ɾr] s t) > ʏ"},  # Wurst, but not fuhrst
    rules=r"""
            (?<=[ːɛɪʊɔœʏ] )[ɾr](?= C|$) > ɐ̯   # der, fährt
            ʊɐ                > ʊɐ̯  # kurz
            d(?= ç)           > t   # Mädchen
            [ɾr]              > ʁ
            ɜ                 > ɐ   # Vater
            ɑ(?!\u0303)       > a
            ɔø                > ɔʏ
        """,
)
_SPANISH = replace(
    _WESTERN,
    rules=r"""
            ɪ                 > i
            ʊ                 > u
            ɛ                 > e
            (?<= )d$          > ð   # usted
        """,
    phrase_rules=r"""
            n(?= [kɡx])       > ŋ   # cinco, con queso
            (?<=l )ð          > d   # falda, el dedo
        """,
)

_NO_STRESS = "[ˈˌ] >"  # where espeak-ng marks every syllable, or always the first
_NASAL_VOWELS = """
    eɪ ŋ$               > ẽɪ̯̃ ‿   # bem
    eɪ(?= [ŋmn] C)      > ẽ       # tempo
    ([ɐeiou])\u0303? ŋ  > \\1\u0303 ‿  # mundo, sim
    (?<=ɾ )ə            > ‿       # carta
"""
_SERBO_CROATIAN = EspeakVoice("æ>a ɐ>a ɑ>a ɛ>e ɪ>i ɔ>o ʊ>u h>x aɪ>aj oʊ>ou")
_INDIC = "c>tʃ cʰ>tʃʰ ɟ>dʒ ɟʰ>dʒʰ"
_HINDUSTANI = f"{_INDIC} ʌ>ə ʌ̃>ə̃ r.>ɽ"
_BREATHY_FLAP = "ɽ h > ɽʱ ‿"
# 儿 is a syllable of its own where it means a child, as in 女儿 and 儿子.
_ERHUA = f"(?![女婴嬰幼孤胎健男宠寵血患少育托生弃棄妻孙孫侄产產运運小的个個])[{_HAN}][儿兒](?![子童女科歌媳孙孫戏戲])"
_DRAVIDIAN_GLIDE = "^ʲ > j"

VOICES: dict[str, EspeakVoice] = {
    "en": _ENGLISH,
    "en-gb": _BRITISH,
    **dict.fromkeys(("fr", "fr-be", "fr-ch"), _FRENCH),
    "de": _GERMAN,
    **dict.fromkeys(("es", "es-419"), _SPANISH),
    "ru": EspeakVoice(
        'ɑ>a a>ʌ y>ɨ u">ʉ ʃ>ʂ ʒ>ʐ ɕ>ɕː ʑ>zʲ tʃʲ>tɕ dʒʲ>dʑ ɭ>ɫ ɪ^>ʲ',
        r"""
            ɫ(?= ?ʲ)                > l
            j j(?![^ ])             > j ‿     # съезд
            (?<![ˈˌ])ja             > jʌ      # красная
            (?<=[jʲ] )([ˈˌ]?)j(?=[aʌu]) > \1   # семья, 50
            (?<![ˈˌ])ɔ              > ʌ       # 11
            ˈɔ                      > ˈo
            ˌʌ$                     > ʌ       # учиться
            (?<![ˈˌ])i              > ɪ
            (?<=[ˈˌ])ɪ              > i       # щи
            (?:(?<=j)|(?<=[jɕʲ] )|(?<=ɕː ))[aʌ](?=.*ˈ) > ɪ   # язык, часы
            (?<=[ˈˌ])ʌ              > a
            ^ʌ|ʌ(?=(?: C)* j?ˈ)     > ɐ       # first in a word, or just before the stress
            ʌ                       > ə
        """,
        _RUSSIAN,
        by_spelling={"0": "j ɫ > lʲ ‿", "7": "j m > mʲ ‿", "моя": "^m ˈo ja$ > m ʌ ˈja"},
        respellings=RUSSIAN,
        mend=with_soft_signs,
        long_phones=False,
    ),
    "pl": EspeakVoice(
        "ʃ>ʂ ʒ>ʐ tʃ>tʂ dʒ>dʐ ç>xʲ c>kʲ",
        r"""
            (?<=[ɲɕʑ] )ʲ            > ‿
            (?<=[^kɡ] )ʲ(?= V)(?! [ˈˌ]?i) > j   # wiara
        """,
        homographs=("dʑ", {"dz": "dz", "dz;": "dʑ"}),
        long_phones=False,
    ),
    "cmn": EspeakVoice(
        """ph>pʰ th>tʰ kh>kʰ tsh>tsʰ tɕh>tɕʰ s.>ʂ ts.>ʈʂ ts.h>ʈʂʰ χ>x i.>ɻ̩ i̪>ɹ̩ o->ɤ ər>əɻ onɡ>ʊŋ ŋ->ŋ̩
        ai>aɪ ei>eɪ ɑu>aʊ ou>oʊ
        iɑ>jɑ iɛ>jɛ iou>joʊ ua>wa uai>waɪ uei>weɪ uo>wo uə>wə yi>y yə>y yæ>ɥɛ yɛ>ɥɛ""",
        f"{_NO_STRESS}\n(?<=j )j|(?<=w )w >\nj ɥ > ɥ ‿",
        _HAN,
        unsayable=(_ERHUA, "espeak-ng cannot join the suffix 儿 to its syllable (erhua)", "leave the suffix out"),
        long_phones=False,
    ),
    "yue": EspeakVoice(
        """b>p p>pʰ d>t t>tʰ ɡ>k k>kʰ z>ts c>tsʰ nɡ>ŋ̩ a>ɐ aa>aː e>ɛː i>iː o>ɔː u>uː oe>œː eo>ɵ yu>yː ai>ɐi̯ aai>aːi̯ au>ɐu̯
        aau>aːu̯ ei>ei̯ eoi>ɵy̯ iu>iːu̯ oi>ɔːi̯ ou>ou̯ ui>uːi̯ anɡ>ɐŋ aanɡ>aːŋ enɡ>ɛːŋ inɡ>ɪŋ onɡ>ɔːŋ oenɡ>œːŋ unɡ>ʊŋ""",
        f"{_NO_STRESS}\nʰ$ > \u031a\niː(?= k) > ɪ\nuː(?= k) > ʊ\nŋ ŋ̩ > ŋ̩ ‿",
        _HAN,
        long_phones=False,
    ),
    "hi": EspeakVoice(
        _HINDUSTANI,
        rf"""{_BREATHY_FLAP}
            (V (?:h|ɽʱ ‿|‿ C)) ə(?= C V) > \1 ‿   # कहना, पढ़ना, हँसना
        """,
        _DEVANAGARI,
        by_spelling={"\u0901": "([aeiouəɛɪɔʊ])\u0303?(ː?) n(?= C) > \\1\u0303\\2 ‿"},  # आँख
        respellings=DEVANAGARI,
    ),
    "ar": EspeakVoice(
        "s̪>sˤ t̪>tˤ a.>ɑ i.>i u.>u ɹ>r χ>x ʕː>ʕ",
        r"""
            [ˈˌ]                >
            ([aɑ]ː?) i(ː?)      > \1 j\2   # bayt, sayyāra: no two vowels meet
            ([aɑ]ː?) u(ː?)      > \1 w\2   # yawm, ʾawwal
            (?<=u )i(?!ː)       > j        # buyūt
            (?<=i )u(?!ː)       > w
            iː(?= V)            > ij       # hiya
            uː(?= V)            > uw       # huwa
            (?<![^ ])(?=(?:Vː C|V C C|V Cː)$)                            > ˈ    # stress: kitāb,
            ^(?!.*ˈ)(.* )?(?=(?:Vː(?: C)*|V C C|V Cː) V(?: C)?$)         > \1ˈ  # or else a heavy last but one,
            ^(?!.*ˈ)(.* )?(?=V(?: C)* V(?: C)* V(?: C)*$)                > \1ˈ  # or else the one before,
            ^(?!.*ˈ)((?:C )*)(?=V)                                       > \1ˈ  # or else the first
            \+                  >
        """,
        f"{_ARABIC}\u0654\u0655ٱ",
        by_spelling={
            "\u0650ي\u0651": "iː(?= V) > ijː",  # ʿarabiyya
            "\u064fو\u0651": "uː(?= V) > uwː",  # quwwa
            **dict.fromkeys(("ال", "ا\u064e"), r"^(ʔ )?[ˈˌ]?a(?= l | Cː| (C) \2 ) > \1+a"),  # + keeps stress off al-
        },
        respellings=ARABIC,
        homographs=("ð", {"D": "ð", "Z": "ðˤ"}),
        # It guesses no vowels for a word that its dictionary lacks.
        unreadable=("^C(?: C|$)|(?<![^ ])C C C|[aiuɑ]ː (C) (?!\\1$)C$", "write it with its vowel marks"),
    ),
    "af": EspeakVoice(loanwords=True),
    "an": EspeakVoice("tʰ>t"),
    "az": EspeakVoice("ts>t"),
    "be": EspeakVoice("", _NO_STRESS, "а-зй-шы-яёіў"),
    "bg": EspeakVoice("ʂ>sʲ ʑ>zʲ ɲ>nʲ iː>i", letters="а-ъьюяѐѝ", long_phones=False),
    "bs": _SERBO_CROATIAN,
    **dict.fromkeys(("ca", "ca-ba", "ca-nw", "ca-va"), EspeakVoice()),
    "cs": EspeakVoice("dʑ>dz h>ɦ"),
    "cy": EspeakVoice("ø>ɨ ʌ>ə"),
    "el": EspeakVoice(letters="ά-ώΐ"),
    "eo": EspeakVoice(),
    "et": EspeakVoice("ɵ>ɤ d^>dʲ s^>sʲ t^>tʲ ɲ>nʲ ʎ>lʲ"),
    "eu": EspeakVoice(),
    "fa": EspeakVoice("q>ɢ 1>‿ a>æ", letters=_PERSIAN, respellings=SHADDA_FIRST),
    "fi": EspeakVoice("ɪ>i"),
    "gu": EspeakVoice(f"{_HINDUSTANI} r.>ɭ", letters="\u0a81-\u0aef"),
    "hr": _SERBO_CROATIAN,
    "hu": EspeakVoice("ɑ>ɒ"),
    "hy": EspeakVoice("ʀ>ʁ ɹ>ɾ", letters="ա-և"),
    "ia": EspeakVoice("ɹ>r"),
    "id": EspeakVoice("ç>ʃ ɹ>r"),
    "io": EspeakVoice("ɹ>r"),
    "it": EspeakVoice(
        "ɪ>i ss>sː",
        r"""
            r ɾ                     > rː ‿
            (?<![ˈˌ])ʊ(?= V)        > w       # cuore
            ʊ                       > u
            n(?= k)                 > ŋ       # anche
            (V (?:ʎ|ʃ|ts|dz))(?= V| j) > \1ː  # always long between vowels
        """,
        by_spelling={"zion": "(?<=s )i$|(?<=sː )i$ > j"},
    ),
    "ka": EspeakVoice("p>pʼ t>tʼ k>kʼ q>qʼ ts>tsʼ c>tʃʼ tʃ>tʃʰ", letters="ა-ჰ"),
    "kn": EspeakVoice(f"{_INDIC} ɹ>ɾ", letters="\u0c82-\u0c8b\u0c8e-\u0cb9\u0cbe-\u0cd6೦-೯"),
    "ku": EspeakVoice("ɵ>ɛ"),
    "ky": EspeakVoice("t[>t d[>d l->l oe>ø N>ŋ S>ʃ Z>ʒ X>χ tS>tʃ dZ>dʒ", letters=f"{_RUSSIAN}ңүө"),
    "la": EspeakVoice(),
    "lt": EspeakVoice("ʂ>sʲ ʑ>zʲ ɕ>ʃʲ tɕ>tʃʲ dʑ>dʒʲ ɭ>lʲ l̩>ɫ ee>eː eɑ>æː"),
    "lv": EspeakVoice("a`>a z->z"),
    "mi": EspeakVoice('u">ʉ r>ɾ'),
    "mk": EspeakVoice("æ>a ɪ>i ʊ>u tɕ>tʃ dʑ>ɟ k^>c h>x ɹ>r", letters="а-ик-шѓѕјљњќџ"),
    "ml": EspeakVoice(
        f"{_INDIC} r.>ɻ", _DRAVIDIAN_GLIDE, "\u0d02\u0d03\u0d05-\u0d0b\u0d0e-\u0d28\u0d2a-\u0d39\u0d3e-\u0d4dൗ൦-൯ൺ-ൿ"
    ),
    "mr": EspeakVoice(_HINDUSTANI, letters=_DEVANAGARI, respellings=DEVANAGARI),
    "ms": EspeakVoice("ɹ>r"),
    "nl": EspeakVoice(by_spelling={"erwt": "w(?= t) > ‿"}, loanwords=True),
    "pa": EspeakVoice(_HINDUSTANI, letters="\u0a02-\u0a4d\u0a5c-\u0a73"),
    "pap": EspeakVoice(),
    "pt": EspeakVoice("ɹ>ɾ", f"{_NASAL_VOWELS}l(?= (?!j)C|$) > ɫ\n(?<=u )w(?= C|$) > ɫ"),
    "pt-br": EspeakVoice(
        "y>i æ>ɐ r>ɾ",
        f"{_NASAL_VOWELS}l(?= (?!j)C|$) > w\n(?<=[ʃʒ] )j$ > i\n(?<=\u0303 )i$ > j",
        by_spelling={"lh": "l j > ʎ ‿"},
    ),
    "ro": EspeakVoice("ea>e̯a ɔa>o̯a", "ʲ(?= [ˈˌ]?i) > ‿"),
    "sk": EspeakVoice("dʑ>dz h>ɦ tʲ>c dʲ>ɟ"),
    "sl": EspeakVoice("dʑ>dz"),
    "sr": replace(_SERBO_CROATIAN, letters=f"{_LATIN}а-ик-шђјљњћџ"),
    "sv": EspeakVoice(
        "sx>ɧ",
        r"""
            r t(ː?)                 > ʈ\1 ‿
            r d(ː?)                 > ɖ\1 ‿
            r n                     > ɳ ‿
            r l                     > ɭ ‿
            r s                     > ʂ ‿
            (ʂ(?: ‿)?) t            > \1 ʈ    # först
        """,
        by_spelling={"rsd": "ʃ d > ʂ ɖ"},  # torsdag
        mend=with_retroflex_t,
        respellings=((r"\bfyrtio", "förti"),),
    ),
    "sw": EspeakVoice(by_spelling={"ng'": "ŋ ɡ > ŋ ‿"}, unreadable=("^ˌe n ɟ ˈi", "write ng for ng'")),
    "ta": EspeakVoice("ɹ>ɾ ʉ>ɯ", _DRAVIDIAN_GLIDE, "\u0b82-\u0bcd\u0bd7௦-௯"),
    "te": EspeakVoice(_INDIC, _DRAVIDIAN_GLIDE, "\u0c02\u0c03\u0c05-\u0c33\u0c35-\u0c39\u0c3e-\u0c56౦-౯"),
    "tr": EspeakVoice("ø>y", by_spelling={"kâ": "k(?= [ˈˌ]?a) > c"}),
    "tt": EspeakVoice(letters=f"{_RUSSIAN}җңүһәө"),
    "ug": EspeakVoice("ɹ>r", letters="ئابتجخدرزسشغفقكلمنوىيپچژڭگھۆۇۈۋېە"),
    "ur": EspeakVoice(
        f"{_HINDUSTANI} ʂ>s ʐ>z",
        _BREATHY_FLAP,
        "\u0621-\u0624\u0626-\u0628\u062a-\u063aفقلمنوي\u064b\u064e-\u0654\u0670ٹپچڈڑژکگںھہۂۃیےۓ۰-۹",
        respellings=URDU,
    ),
    "uz": EspeakVoice("tS>tʃ y>i æ>a ɑ>ɒ", letters=f"{_LATIN}ʻ"),
    "vi": EspeakVoice("t>tʰ t̪>t b>ɓ y>ɨ yə>ɨə e->a", f"{_NO_STRESS}\n(?<=[ɨəɛː] )c$ > k", "a-zà-ãè-êìíò-õùúýăđĩũơưạ-ỹ"),
}
_OTHER_CODES = {"zh": "cmn", "zh-yue": "yue", "zh-hk": "yue", "zh-mo": "yue"}


def voice_for(language: str) -> EspeakVoice:
    """The voice of the language's region, or else of the language."""
    code = accent_of(language).code or ""
    regions = subtags(language)[1:]
    if code == "es" and set(regions) - {"es"}:
        regions = ["419"]
    for key in (*(f"{code}-{region}" for region in regions), code):
        key = _OTHER_CODES.get(key, key)
        if voice := VOICES.get(key):
            return replace(voice, name=voice.name or key)
    raise VtliveError(
        f"text in {language!r} cannot be said: espeak-ng has no voice that is known to read it rightly. "
        "Give the phones with --ipa, or in an annotation file"
    )
