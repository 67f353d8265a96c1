"""Labels that an alphabet can read may still be meant otherwise: as ordinary letters, or as one language's SAMPA.

A guess stands only if the labels hold something that its rivals would not write, and give sounds that the language has.
"""

import re
from itertools import pairwise

from vtlive.files.annotations.survey.spellings import (
    WRITINGS,
    Writing,
    matching,
    opening_capitals,
    shows_sampa,
    shows_xsampa,
)
from vtlive.files.annotations.survey.tier import listed
from vtlive.files.text import LOST_LETTERS
from vtlive.phones.alphabets import ALPHABET_TITLES, ARPABET_VOWELS

_WITH_VOWEL_Y = ("af az br da de et fi fr gsw hu lb nb nl nn no oc sq sv tr yue zh").split()  # noqa: SIM905
_RARE = set("FKMPW")  # ɱ ɬ ɯ ʋ ʍ: more often a plain capital, or another SAMPA's letter
_ARPABET_ONLY = {"hh", "dh", "th", "jh", "dx"}
_IPA_ONLY = re.compile("[\u0250-\u02ff\u0370-\u03ffæðøœŋħ]")
_ACCENTED = "[äöüåñšžčřśźćń]"


class Doubts:
    """What speaks against a guess. `of_arpabet` and `of_ipa_or_xsampa` give the message for the user, if anything does.

    `sequence` is the labels in order, empty for a pause, each with whether it is read as a vowel. `usual` is the
    alphabet that the format or a heading implies.
    """

    def __init__(
        self, labels: list[str], sequence: list[tuple[str, bool]], code: str | None, usual: str | None, aligned: bool
    ) -> None:
        self.labels, self.sequence, self.usual = labels, sequence, usual
        self.code = {"en-gb": "en", "cmn": "zh"}.get(code or "", code)
        self.writing = WRITINGS.get(self.code, Writing())
        self.from_aligner, self.from_tool = aligned, aligned or usual == "xsampa"
        self.letters, self.in_order = "".join(labels), [label for label, _ in sequence]
        self.capitals = sorted(opening_capitals(self.in_order).intersection(labels), key=labels.index)
        self.signs_of_sampa = [label for label in labels if shows_sampa(label) and label not in self.capitals]

    def of_arpabet(self) -> str | None:
        """In lower case it needs English, or a label that Dutch and pinyin lack."""
        if self.code == "en" or all(map(str.isupper, self.labels)):
            return None
        vowels = [label for label in self.labels if label.rstrip("012").upper() in ARPABET_VOWELS]
        shared = "aa|ao[12]?" if self.labels[-1] == "ao" else "aa|ao[12]"  # pinyin's ao ends its syllable
        only_english = self.from_aligner or _ARPABET_ONLY & set(self.labels) or matching(shared, vowels) != vowels
        if self.code is None and only_english:
            return None
        return (
            f"{listed(vowels or self.labels)} could be ARPAbet, which is English, or another language's spelling; "
            "choose with --alphabet arpabet or --alphabet ipa, or translate the labels with --phone-map"
        )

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
        following = {vowel for (text, _), (_, vowel) in pairwise([*self.sequence, ("", False)]) if text == label}
        return following == {before_vowel}

    def _lost_ipa(self) -> bool:
        """`?` is X-SAMPA's glottal stop, and also what a code page makes of IPA. No word has two of them running."""
        if not (asked := [label for label in self.labels if "?" in label]):
            return False
        twice = ("?", "?") in pairwise(self.in_order) or "??" in asked
        expected = self.usual == "xsampa" or (self.code == "de" and ":" in self.letters)
        like_glottal_stops = expected and asked == ["?"] and self._always("?", before_vowel=True)
        return twice or not (self.signs_of_sampa or like_glottal_stops)

    def _ordinary_capitals(self) -> list[str]:
        """Nothing but capitals, as in N I N A; or only at the starts of words, as in M a m a."""
        only = re.fullmatch("[A-Z:?]*", self.letters) and re.search("[^AEIOU:?]", self.letters)
        like_words = any(map(str.islower, self.labels)) and ":" not in self.letters and not self.signs_of_sampa
        if self.from_tool or not (only or (self.capitals and like_words)):
            return []
        return self.capitals or self.labels

    def _foreign_sounds(self) -> list[str]:
        """Capitals and digits whose sound the language lacks or, where its SAMPA is not known, most languages do."""
        if self.writing.as_xsampa is None:
            return [label for label in self.labels if set(label) & _RARE]
        return [label for label in self.labels if set(re.findall(r"[A-Z\d]", label)) - set(self.writing.as_xsampa)]

    def _vowels_used_as_consonants(self) -> list[str]:
        """One that only ever stands before a vowel is no vowel. Nor is y, in a language that has no [y]."""
        suspects = "yYQV" if not self.usual and self.code in (None, "tr", "az") else "Q"
        found = [label for label in suspects if self._always(label, before_vowel=True)]
        return found + (matching("y", self.labels) if self.code and self.code not in _WITH_VOWEL_Y else [])

    def _habits_of_one_language(self) -> list[str]:
        """They matter only if no language is stated."""
        if self.code is not None:
            return []
        dutch = ["L"] if self._always("L", before_vowel=False) else []
        spanish = ["r", "rr"] if {"r", "rr"} <= set(self.labels) else matching("jj", self.labels)
        velar = re.search("N [kg]", " ".join(self.in_order))  # which is where X-SAMPA's ŋ stands
        romaji = ["N"] if self.signs_of_sampa == ["N"] and not self.from_tool and not velar else []
        return dutch + spanish + romaji

    def _ordinary_spelling(self) -> list[str]:
        """Letters such as c, oo and š, with no sign of SAMPA or the IPA beside them."""
        if self.signs_of_sampa or self.from_tool or _IPA_ONLY.search(self.letters):
            return []
        pinyin = ["x"] if self.code is None and re.search(r"\bx i", " ".join(self.in_order)) else []
        return matching(f"{self.writing.spelled}|{_ACCENTED}", self.labels) + pinyin
