"""How each language writes its phones when it uses neither the IPA nor X-SAMPA: in its own SAMPA, or in its letters."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from vtlive.phones.alphabets import symbol_table


class Writing(NamedTuple):
    as_xsampa: str | None = None  # the capitals and digits that mean in its SAMPA what they do in X-SAMPA, if known
    spelled: str = ""  # plain letters that its ordinary spelling uses for other sounds than the IPA does, as a pattern
    own_labels: str = ""  # each label that means something else than in X-SAMPA, and its IPA


IPA_ONLY = re.compile("[\u0250-\u02ff\u0370-\u03ffæðøœŋħ]")

# As Open JTalk and Julius write it. A capital vowel is voiceless.
_ROMAJI = """
    sh ɕ  ch tɕ  y j  N ɴ  cl ʔ  q ʔ  ky kʲ  gy ɡʲ  ny ɲ  hy ç  my mʲ  by bʲ  py pʲ  ry ɾʲ  ty tʲ  dy dʲ
    j dʑ  r ɾ  f ɸ  A ḁ  I i̥  U u̥  E e̥  O o̥
"""
_CONSONANT = "(?:[kgnhmbprtd] ?y|sh|ch|ts|[kgsztdnhbpmyrwjfv]) "
_DEVOICED = "(?:[kpsthf]|sh|ch|ts|[khp]y) [IU] (?=[kpsthfcq]|$)"  # only between voiceless sounds
_MORAE = re.compile(rf"(?:(?:([kpstgdbznm]) (?=\1)|cl |q )?(?:(?:{_CONSONANT})?[aiueo]:? (?:N )?|{_DEVOICED}))*")
# None is a file of no stated language. The Italian and Dutch labels are those of MBROLA's voices.
WRITINGS = {
    None: Writing(spelled="c|q|ee|oo|oe|[aeou]y"),
    "en": Writing("ADEINOQSTUVWZ134568", "c|q|x|ee|oo|ea"),
    "en-gb": Writing(own_labels="e ɛ"),  # and otherwise as English
    "fr": Writing("AEHJNORSXZ29", "c|q|x|ou|eu|ai|au|oi|ei|é|è|ê"),
    "de": Writing("ACDEINORSTUXYZ269", "c|q|ie|ei|eu", "Q ʔ"),
    "es": Writing("BDEFGJLNOSTXZ4", "c|q|v|ll", "r ɾ  rr r  jj ʝ"),
    "it": Writing("EFJLNOSZ4", "c|q|x", "a1 a  e1 e  E1 ɛ  i1 i  o1 o  O1 ɔ  u1 u  M ɱ  nf ɱ  ng ŋ"),
    "nl": Writing("AEGINOPSUXYZ2459", "q|[aeiou][aeioujw]", "L ɫ  W w  w ʋ  Oe œ  tj c  dj ɟ  nj ɲ"),
    "pt": Writing("ABDEGIJLNORSUXZ1456", "c|q", "r ɾ"),
    "pl": Writing("EJNOSZ1", "c|q", "I ɨ  s' ɕ  z' ʑ  ts' tɕ  dz' dʑ  n' ɲ"),
    "sv": Writing(own_labels="u0 ɵ  C ɕ  S ɧ  rt ʈ  rd ɖ  rn ɳ  rs ʂ  rl ɭ"),
    "ja": Writing("CGJMNSZ4", "c|x|j", _ROMAJI),
    "zh": Writing("", "[bcdghjqrvxyz]|e|i[aeu].?|u[ei]"),
}


def matching(pattern: str, labels: Iterable[str]) -> list[str]:
    return [label for label in labels if re.fullmatch(pattern, label)]


def shows_sampa(label: str) -> bool:
    """Whether it has a capital, a digit or one of SAMPA's signs."""
    return label.isascii() and bool(re.search(r"[@{}&~=\\`\dA-Z]|._.", label))


def could_be_romaji(in_order: list[str]) -> bool:
    """Whether the labels, or the first 200 or so, make Japanese syllables. A pause may follow a voiceless vowel."""
    stretches = "".join(f"{label} " if label else "\n" for label in in_order[:200]).split("\n")
    if len(in_order) > 200:
        stretches[-1] = re.sub("[^aiueo]*$", " ", stretches[-1], count=1).lstrip()  # the sample ends within a syllable
    return all(map(_MORAE.fullmatch, stretches))


def shows_xsampa(label: str) -> bool:
    """Whether it has a backslash, a retroflex's ` or a diacritic's _, which no language's own SAMPA has."""
    return bool(re.search(r"\\|[a-z]`|._.", label))


def opening_capitals(in_order: list[str]) -> set[str]:
    """A capital that only ever starts a word is no evidence: people and spreadsheets put one there."""
    inside_a_word = {label for before, label in pairwise(["", *in_order]) if before}
    return set(matching("[A-Z][a-z]?", set(in_order))) - inside_a_word


def local_spelling(labels: set[str], in_order: list[str], code: str | None, usual: str | None) -> dict[str, str]:
    """The IPA of those labels that are the language's own, if the labels show that it is written so."""
    if not all(map(str.isascii, labels)) or any(map(shows_xsampa, labels)) or usual in ("ipa", "arpabet"):
        return {}
    labels = labels if usual else labels - (opening_capitals(in_order) - {"Q"})  # German's ʔ does start words
    table = symbol_table(WRITINGS.get(code, Writing()).own_labels)
    found = {label: table[label] for label in labels if label in table}
    if code == "ja":
        plain = all(label in found or re.fullmatch("[a-z]+:?", label) for label in labels)
        # X-SAMPA writes j, r, f and N too, and its j is another sound, but one that Japanese never has before i.
        shown = plain and ("j" not in found or bool(found.keys() - set("jrfN")) or ("j", "i") in pairwise(in_order))
    else:
        shown = bool(usual) or any(map(shows_sampa, labels)) or any(len(label) > 1 for label in found)
        shown = shown and not ("r" in found and "4" in labels)  # a file that has X-SAMPA's tap means its trill too
    return found if shown else {}
