"""Labels that an alphabet can read may still be meant otherwise: as ordinary letters, or as one language's SAMPA.

A guess stands only if the labels hold something that its rivals would not write, and give sounds that the language has.
Each function that doubts one returns the message for the user.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from vtlive.files.annotations.survey.tier import listed
from vtlive.files.text import LOST_LETTERS
from vtlive.phones.alphabets import ARPABET_VOWELS, symbol_table

# The capitals and digits that mean in a language's SAMPA what they do in X-SAMPA.
_SAMPA_LETTERS = {
    "en": "ADEINOQSTUVWZ134568",
    "fr": "AEHJNORSXZ29",
    "de": "ACDEINORSTUXYZ269",
    "es": "BDEFGJLNOSTXZ4",
    "it": "EFJLNOSZ4",
    "nl": "AEGINOPSUXYZ2459",
    "pt": "ABDEGIJLNORSUXZ1456",
    "pl": "EJNOSZ1",
    "ja": "CGJMNSZ4",
    "zh": "",
}
# And the labels that mean something else. The Italian and Dutch ones are those of MBROLA's voices.
_SAMPA = {
    "en-gb": symbol_table("e ɛ"),
    "de": symbol_table("Q ʔ"),
    "es": symbol_table("r ɾ  rr r  jj ʝ"),
    "it": symbol_table("a1 a  e1 e  E1 ɛ  i1 i  o1 o  O1 ɔ  u1 u  M ɱ  nf ɱ  ng ŋ"),
    "nl": symbol_table("L ɫ  W w  w ʋ  Oe œ  tj c  dj ɟ  nj ɲ"),
    "pt": symbol_table("r ɾ"),
    "pl": symbol_table("I ɨ  s' ɕ  z' ʑ  ts' tɕ  dz' dʑ  n' ɲ"),
    "sv": symbol_table("u0 ɵ  C ɕ  S ɧ  rt ʈ  rd ɖ  rn ɳ  rs ʂ  rl ɭ"),
}
# As Open JTalk and Julius write it. A capital vowel is voiceless.
_ROMAJI = symbol_table("""
    sh ɕ  ch tɕ  y j  N ɴ  cl ʔ  q ʔ  ky kʲ  gy ɡʲ  ny ɲ  hy ç  my mʲ  by bʲ  py pʲ  ry ɾʲ  ty tʲ  dy dʲ
    j dʑ  r ɾ  f ɸ  A ḁ  I i̥  U u̥  E e̥  O o̥
""")
# Plain letters that ordinary spelling uses for other sounds than the IPA does. None is a file of no stated language.
_SPELLED = {
    None: "c|q|ee|oo|oe|[aeou]y",
    "en": "c|q|x|ee|oo|ea",
    "fr": "c|q|x|ou|eu|ai|au|oi|ei|é|è|ê",
    "de": "c|q|ie|ei|eu",
    "es": "c|q|v|ll",
    "it": "c|q|x",
    "pt": "c|q",
    "pl": "c|q",
    "nl": "q|[aeiou][aeioujw]",
    "ja": "c|x|j",
    "zh": "[bcdghjqrvxyz]|e|i[aeu].?|u[ei]",
}
_WITH_VOWEL_Y = ("af az br da de et fi fr gsw hu lb nb nl nn no oc sq sv tr yue zh").split()  # noqa: SIM905
_RARE = set("FKMPW")  # ɱ ɬ ɯ ʋ ʍ: more often a plain capital, or another SAMPA's letter
_XSAMPA_ONLY = re.compile(r"\\|[a-z]`|._.")
_TONE_OR_STRESS = re.compile(r".*[A-Za-z:][0-5]")

Sequence = list[tuple[str, bool]]  # labels in order, empty for a pause, and whether each is read as a vowel


def shows_sampa(label: str) -> bool:
    """Whether it has something that neither ordinary spelling nor damaged IPA would."""
    return label.isascii() and bool(re.search(r"[@{}&~=\\`\d]|._.|.[A-Z]|^[A-Z]", label))


def _base(code: str | None) -> str | None:
    return {"en-gb": "en", "cmn": "zh"}.get(code or "", code)


def _opening_capitals(texts: list[str]) -> set[str]:
    """A capital that only ever starts a word is no evidence: people and spreadsheets put one there."""
    return set(_matching("[A-Z][a-z]?", set(texts))) - {text for before, text in pairwise(["", *texts]) if before}


def local_spelling(
    labels: set[str], texts: list[str], code: str | None, usual: str | None
) -> tuple[str, dict[str, str]]:
    """The name of the language's own way of writing, and the IPA of those labels that show it."""
    if not all(map(str.isascii, labels)) or any(map(_XSAMPA_ONLY.search, labels)) or usual in ("ipa", "arpabet"):
        return "", {}
    labels = labels if usual else labels - (_opening_capitals(texts) - {"Q"})
    name, table = ("romaji", _ROMAJI) if code == "ja" else ("sampa", _SAMPA.get(code or "", {}))
    found = {label: table[label] for label in labels if label in table}
    if code == "ja":
        plain = all(label in found or re.fullmatch("[a-z]+:?", label) for label in labels)
        shown = plain and ("j" not in found or bool(found.keys() - set("jrf")))  # its j alone could be the IPA's
    else:
        shown = bool(usual) or any(map(shows_sampa, labels)) or any(len(label) > 1 for label in found)
        shown = shown and not ("r" in found and "4" in labels)  # a file that has X-SAMPA's tap means its trill too
    return name, found if shown else {}


def arpabet_doubt(labels: list[str], code: str | None, from_aligner: bool) -> str | None:
    if _base(code) == "en" or all(map(str.isupper, labels)):
        return None
    vowels = [label for label in labels if label.rstrip("012").upper() in ARPABET_VOWELS]
    if code is None:
        ambiguous = "aa|ao[12]?" if labels[-1] == "ao" else "aa|ao[12]"  # pinyin's ao ends its syllable
        only_english = from_aligner or {"hh", "dh", "th", "jh", "dx"} & set(labels)
        if only_english or not all(re.fullmatch(ambiguous, label) for label in vowels):
            return None
    return (
        f"{listed(vowels or labels)} could be ARPAbet, which is English, or another language's spelling; "
        "choose with --alphabet arpabet or --alphabet ipa, or translate the labels with --phone-map"
    )


def _always(sequence: Sequence, label: str, before_vowel: bool) -> bool:
    following = {vowel for (text, _), (_, vowel) in pairwise([*sequence, ("", False)]) if text == label}
    return following == {before_vowel}


def _matching(pattern: str | re.Pattern[str], labels: Iterable[str]) -> list[str]:
    return [label for label in labels if re.fullmatch(pattern, label)]


def spelling_doubt(
    labels: list[str], sequence: Sequence, alphabet: str, code: str | None, usual: str | None, from_aligner: bool
) -> str | None:
    """Of labels that all read as `alphabet`, IPA or X-SAMPA."""
    code, texts = _base(code), [text for text, _ in sequence]
    capitals = sorted(_opening_capitals(texts).intersection(labels), key=labels.index)
    shouted = not re.search(r"[^A-Z:?]", "".join(labels)) and bool(re.search("[^AEIOU:?]", "".join(labels)))
    evidence = [label for label in labels if shows_sampa(label) and label not in capitals]
    from_tool = usual == "xsampa" or from_aligner

    if any("?" in label for label in labels):
        stops_only = all(label == "?" for label in labels if "?" in label) and _always(sequence, "?", True)
        expected = usual == "xsampa" or (code == "de" and ":" in "".join(labels))
        if ("?", "?") in pairwise(texts) or "??" in labels or not (evidence or (expected and stops_only)):
            return f"where it has '?', it probably {LOST_LETTERS}. If they are glottal stops, give --alphabet xsampa"

    def could_be(what: str, which: Iterable[str]) -> str:
        name = {"ipa": "IPA", "xsampa": "X-SAMPA"}[alphabet]
        return (
            f"{listed(which)} could be {name} or {what}; give --alphabet {alphabet} if it is {name}, or else "
            f"translate the labels with --phone-map{'' if code else ' or name the --language'}"
        )

    if which := _matching(_TONE_OR_STRESS, labels):
        return could_be("vowels with a digit for tone or stress, as in pinyin", which)
    if any(map(_XSAMPA_ONLY.search, labels)):
        return None
    if not from_tool and (
        shouted or (capitals and not evidence and any(map(str.islower, labels)) and ":" not in "".join(labels))
    ):
        return could_be("ordinary capital letters, which should be lower case", capitals or labels)
    known = _SAMPA_LETTERS.get(code or "")
    foreign = [
        label
        for label in labels
        if (set(label) & _RARE if known is None else set(re.findall(r"[A-Z\d]", label)) - set(known))
    ]
    if foreign:
        return could_be(f"another spelling, as its sound is {f'not one of {code}' if known else 'rare'}", foreign)
    # Consonants elsewhere, and vowels here: one that never stands where a vowel does is no vowel.
    odd = [
        label
        for label in ("yYQV" if not usual and code in (None, "tr", "az") else "Q")
        if _always(sequence, label, True)
    ]
    odd += ["y"] if "y" in labels and code and code not in _WITH_VOWEL_Y else []
    if code is None:
        odd += ["L"] if _always(sequence, "L", False) else []  # Dutch
        odd += ["r", "rr"] if {"r", "rr"} <= set(labels) else _matching("jj", labels)  # Spanish
        odd += ["N"] if evidence == ["N"] and not from_tool and not re.search("N [kg]", " ".join(texts)) else []
    if not evidence and not from_tool and not re.search("[\u0250-\u02ff\u0370-\u03ffæðøœŋħ]", "".join(labels)):
        odd += _matching(f"{_SPELLED.get(code, '')}|[äöüåñšžčřśźćń]", labels)
        odd += ["x"] if code is None and re.search(r"\bx i", " ".join(texts)) else []  # pinyin
    return (
        could_be("one language's own spelling, such as romaji, pinyin or its SAMPA", dict.fromkeys(odd))
        if odd
        else None
    )
