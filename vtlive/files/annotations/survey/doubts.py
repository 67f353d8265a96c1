"""Labels that an alphabet can read may still be meant otherwise: as ordinary letters, or as one language's SAMPA.

A guess stands only if the labels hold something that its rivals would not write, and give sounds that the language has.
"""

import re
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from vtlive.files.annotations.survey.spellings import (
    IPA_ONLY,
    WRITINGS,
    Writing,
    could_be_romaji,
    matching,
    opening_capitals,
    shows_sampa,
    shows_xsampa,
)
from vtlive.files.annotations.survey.tier import listed
from vtlive.files.text import LOST_LETTERS
from vtlive.phones.accents import INVENTORIES
from vtlive.phones.alphabets import ALPHABET_TITLES, ARPABET_VOWELS

_WITH_VOWEL_Y = ("af az br da de et fi fr gsw hu lb nb nl nn no oc sq sv tr yue zh").split()  # noqa: SIM905
_RARE = set("FKMPW")  # ɱ ɬ ɯ ʋ ʍ: more often a plain capital, or another SAMPA's letter
_ARPABET_ONLY = {"hh", "dh", "th", "jh", "dx"}
_ENGLISH = {*INVENTORIES["en"], *INVENTORIES["en-gb"], "r", "e", "o", "y"}  # with what Americanists write
_ACCENTED = "[äöüåñšžčřśźćń]"
_CAPITAL = "[A-Z][a-z]?:?"
_WORD = re.compile(r"(?i)(?![lmnr][^aeiouyjwh?:]).*[aeiouy?·]")  # it has a vowel, and starts as a syllable can


class Sound(NamedTuple):
    label: str  # empty for a pause, and · if a phone map translates it
    ipa: str = ""  # as it is read
    vowel: bool = False


class Doubts:
    """What speaks against a guess. `of_arpabet` and `of_ipa_or_xsampa` give the message for the user, if anything does.

    `labels` are those in question: what was translated is beyond doubt. `usual` is the alphabet that the format or a
    heading implies.
    """

    def __init__(
        self, labels: list[str], sequence: list[Sound], code: str | None, usual: str | None, aligned: bool
    ) -> None:
        self.labels, self.sequence, self.usual = labels, sequence, usual
        self.inventory = INVENTORIES.get(code or "", ())
        self.code = {"en-gb": "en", "cmn": "zh"}.get(code or "", code)
        self.writing = WRITINGS.get(self.code, Writing())
        self.from_aligner, self.from_tool = aligned, aligned or usual == "xsampa"
        self.letters, self.in_order = "".join(labels), [sound.label for sound in sequence]
        self.capitals = matching(_CAPITAL, labels)
        self.signs_of_sampa = [label for label in labels if shows_sampa(label) and label not in self.capitals]
        if not _capitals_could_open_words(self.in_order):
            self.signs_of_sampa += matching(_CAPITAL, dict.fromkeys(self.in_order))

    def of_arpabet(self) -> str | None:
        """In lower case it needs English or, beside aa and ao, a label that Dutch and pinyin would not write."""
        if self.code == "en" or all(map(str.isupper, self.labels)):
            return None
        vowels = [label for label in self.labels if label.rstrip("012").upper() in ARPABET_VOWELS]
        shared = "aa|ao[12]?" if self.labels[-1] == "ao" else "aa|ao[12]"  # pinyin's ao ends its syllable
        spelled = (matching(shared, vowels) or not vowels) and matching(f"{shared}|[aeo]y|uw", vowels) == vowels
        if self.code is None and (self.from_aligner or _ARPABET_ONLY & set(self.labels) or not spelled):
            return None
        return (
            f"{listed(vowels or self.labels)} could be ARPAbet, which is English, or another language's spelling; "
            "choose with --alphabet arpabet or --alphabet ipa, or translate the labels with --phone-map"
        ) + ("" if self.code else " or name the --language")

    def of_ipa_or_xsampa(self, alphabet: str) -> str | None:
        if self._lost_ipa():
            return f"where it has '?', it probably {LOST_LETTERS}. If they are glottal stops, give --alphabet xsampa"
        rivals = {"vowels with a digit for tone or stress, as in pinyin": matching(".*[A-Za-z:][0-5]", self.labels)}
        if not any(map(shows_xsampa, self.labels)):
            foreign = f"not one of {self.code}" if self.writing.as_xsampa else "rare"
            rivals |= {
                "ordinary capital letters, which should be lower case": self._ordinary_capitals(),
                f"another spelling, as its sound is {foreign}": self._foreign_sounds(),
                "one language's own spelling, such as romaji, pinyin or its SAMPA": [
                    *self._vowels_used_as_consonants(),
                    *self._habits_of_one_language(),
                    *self._ordinary_spelling(),
                    *self._romaji(),
                ],
            }
        for rival, labels in rivals.items():
            if labels:
                name = ALPHABET_TITLES[alphabet]
                return (
                    f"{listed(dict.fromkeys(labels))} could be {name} or {rival}; give --alphabet {alphabet} if it is "
                    f"{name}, or else translate the labels with --phone-map"
                ) + ("" if self.code else " or name the --language")
        return None

    def _always(self, label: str, before_vowel: bool) -> bool:
        following = {then.vowel for sound, then in pairwise([*self.sequence, Sound("")]) if sound.label == label}
        return label in self.labels and following == {before_vowel}

    def _has_only(self, sounds: Container[str], labels: Container[str]) -> bool:
        read = {sound.ipa for sound in self.sequence if sound.label in labels}
        return all(ipa in sounds or ipa.rstrip("ː") in sounds for ipa in read)

    def _lost_ipa(self) -> bool:
        """`?` is X-SAMPA's glottal stop, and also what a code page makes of IPA, whose tilde it may keep."""
        if not (asked := [label for label in self.labels if "?" in label]):
            return False
        unsayable = ("?", "?") in pairwise(self.in_order) or matching(r".*\?[?~].*", asked)
        expected = (self.usual == "xsampa" or self.code == "de") and asked == ["?"]
        shown = any(shows_sampa(label.replace("~", "")) for label in self.signs_of_sampa)
        return bool(unsayable) or not (shown or (expected and self._always("?", before_vowel=True)))

    def _ordinary_capitals(self) -> list[str]:
        """Nothing but capitals, as in N I N A; or capitals that could each start a word, as in I a m S a m."""
        if self.from_tool or not self.capitals:
            return []
        if re.fullmatch("[A-Z:?·]*", "".join(self.in_order)):
            doubted = bool(re.search("[^AEIOU:?]", self.letters)) and not (self.inventory and self._fits_language())
        elif self.signs_of_sampa:
            doubted = False
        elif ":" in self.letters:  # so they are phones, but a spreadsheet may have been at them
            doubted = bool(self.inventory) and not self._has_only(self.inventory, self.capitals)
        else:
            opening = opening_capitals(self.in_order)
            like_a_sentence = not self.inventory and self.in_order[self.in_order[0] == ""] in self.capitals
            doubted = not self.code or opening >= set(self.capitals) or like_a_sentence or not self._fits_language()
        return self.capitals if doubted else []

    def _fits_language(self) -> bool:
        """Whether the reading has only its sounds, where they could stand, and none of its spelling's digraphs."""
        if not self.inventory:
            return True
        pairs = list(pairwise([Sound(""), *self.sequence]))
        unsayable = any(then.ipa == "ŋ" and not first.ipa for first, then in pairs)
        digraphs = (first.label + then.label for first, then in pairs)
        return self._has_only(self.inventory, self.labels) and not (
            unsayable or matching(self.writing.spelled, digraphs)
        )

    def _foreign_sounds(self) -> list[str]:
        """Capitals and digits whose sound the language lacks or, where its SAMPA is not known, most languages do."""
        if self.writing.as_xsampa is None:
            return [label for label in self.labels if set(label) & _RARE]
        return [label for label in self.labels if set(re.findall(r"[A-Z\d]", label)) - set(self.writing.as_xsampa)]

    def _vowels_used_as_consonants(self) -> list[str]:
        """One that only ever stands before a vowel is no vowel. Nor is y, in a language that has no [y]."""
        suspects = "yYQV" if not self.usual and self.code in (None, "tr", "az") else "Q"
        found = [label for label in suspects if self._always(label, before_vowel=True)]
        if "y" in found and IPA_ONLY.search(self.letters) and not self._has_only(_ENGLISH, self.labels):
            before = [first for first, then in pairwise([Sound(""), *self.sequence]) if then.label == "y"]
            if all(first.ipa and not first.vowel for first in before):  # as the vowel of nuage and työ
                found.remove("y")
        return found + (matching("y", self.labels) if self.code and self.code not in _WITH_VOWEL_Y else [])

    def _habits_of_one_language(self) -> list[str]:
        """They matter only if no language is stated."""
        if self.code is not None:
            return []
        dutch = ["L"] if self._always("L", before_vowel=False) else []
        spanish = ["r", "rr"] if {"r", "rr"} <= set(self.labels) else matching("jj", self.labels)
        return dutch + spanish

    def _romaji(self) -> list[str]:
        """Those that it would mean otherwise. Its N is X-SAMPA's before k and g."""
        if self.code not in (None, "ja") or self.from_tool or not could_be_romaji(self.in_order):
            return []
        velar = all(then[:1] in ("k", "g") for first, then in pairwise([*self.in_order, ""]) if first == "N")
        return matching("j" if self.code else "[AIUEO]" if velar else "[AIUEON]", self.labels)

    def _ordinary_spelling(self) -> list[str]:
        """Letters such as c, oo and š, with no sign of SAMPA or the IPA beside them."""
        if self.signs_of_sampa or self.from_tool or IPA_ONLY.search(self.letters):
            return []
        pinyin = ["x"] if self.code is None and re.search(r"\bx i", " ".join(self.in_order)) else []
        return matching(f"{self.writing.spelled}|{_ACCENTED}", self.labels) + pinyin


def _capitals_could_open_words(in_order: list[str]) -> bool:
    """Whether a cut before each capital leaves words that can be said on both sides, as it does not in b E d."""
    stretches = "".join(label or " " for label in in_order).split()
    cuts = (cut for stretch in stretches for cut in pairwise(re.split("(?<=.)(?=[A-Z])", stretch)))
    return all(_WORD.match(before) and _WORD.match(after) for before, after in cuts)
