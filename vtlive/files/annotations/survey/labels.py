"""A tier's labels as phones: in the alphabet that is stated, or the one that the labels give evidence of."""

import re
from collections.abc import Mapping
from functools import lru_cache

from vtlive.errors import VtliveError
from vtlive.files.annotations.survey.doubts import Doubts, Sound
from vtlive.files.annotations.survey.spellings import IPA_ONLY, could_be_romaji, local_spelling
from vtlive.files.annotations.survey.tier import LETTER_TIER, MAX_LABELS, SPELLING, NotPhonesError, Tier, listed
from vtlive.files.text import LOST_LETTERS, lost_letters
from vtlive.phones import ALPHABETS, Phone, accent_of, parse_phone
from vtlive.phones.alphabets import is_pause, normal_ipa, trigraphs_to_ipa

_WORD_POSITION = re.compile(r"(?<=.)_[BEISbeis]$")  # Kaldi's
_UNKNOWN_WORD = re.compile(r"(?i)\W*(?:spn|oov|unk|unknown|usb|spoken_noise)\W*(?:_[beis])?")

Reading = dict[str, tuple[Phone, ...]]  # a label's phone; two where a cluster was given one label


@lru_cache(maxsize=4096)  # every file of a batch tries its labels in each alphabet, and refusals are slow
def _phones(label: str, alphabet: str, language: str | None) -> tuple[Phone, ...]:
    try:
        return (parse_phone(label, alphabet, language),)
    except VtliveError:
        return ()


def _cluster(label: str, alphabet: str, language: str | None) -> tuple[Phone, ...]:
    """Two stops under one label, as in "ripped", where a labeller finds no boundary between the closures."""
    phones = tuple(phone for letter in label[:3] for phone in _phones(letter, alphabet, language))
    return phones if len(label) == len(phones) == 2 and all(p.segments[0].manner == "stop" for p in phones) else ()


def is_vowel(phones: tuple[Phone, ...]) -> bool:
    return any(phone.segments[0].manner == "vowel" for phone in phones)


def _has_positions(labels: list[str]) -> bool:
    """X-SAMPA also has `t_s` and `t_S`, but neither on every label nor beside both a `_B` and an `_E`."""
    ends = {label[-2:].upper() if _WORD_POSITION.search(label) else "" for label in labels}
    return {"_B", "_E"} <= ends or ("" not in ends and not set(labels) <= {"t_s", "t_S"})


def read_labels(
    tier: Tier, alphabet: str | None, language: str | None, phone_map: Mapping[str, str]
) -> tuple[str, Reading]:
    """The alphabet, and each label's phones."""
    spoken = {label: count for label, count in tier.labels.items() if not is_pause(label)}
    code, usual = accent_of(language).code, "xsampa" if tier.name == "MAU" else tier.declared.usual_alphabet

    # Take off what is no part of a phone, then translate by the phone map, or else by the language's own spelling.
    aligned = _has_positions(list(spoken))
    bare = {label: trigraphs_to_ipa(_WORD_POSITION.sub("", label) if aligned else label) for label in tier.labels}
    mapped = {normal_ipa(label): phone for label, phone in {**tier.declared.symbols, **phone_map}.items()}
    translated = {label: mapped[key] for label in bare for key in (normal_ipa(bare[label]), label) if key in mapped}
    _refuse_other_things(tier, spoken, bare | translated, guessing=alphabet is None)
    in_order = [bare[label] if label in spoken else "" for label in tier.sequence]
    local = {} if alphabet else local_spelling({bare[label] for label in spoken}, in_order, code, usual)
    translated = {label: local[text] for label, text in bare.items() if text in local} | translated
    written = bare | translated

    def read(label: str, name: str) -> tuple[Phone, ...]:
        text, accent = written[label], language or ("en" if name == "arpabet" else None)
        as_ipa = _phones(text, "ipa", accent) if label in translated else ()
        return _phones(text, name, language) or as_ipa or _cluster(text, name, language)

    # Read them in each alphabet, and take the one that refuses the fewest.
    candidates = [alphabet] if alphabet else ALPHABETS
    readings = {name: {label: read(label, name) for label in written} for name in candidates}
    refused = {name: sum(n for label, n in tier.labels.items() if not each[label]) for name, each in readings.items()}
    chosen = alphabet or _likeliest(tier, written, refused, usual)
    phones = readings[chosen]
    if bad := [label for label in phones if not phones[label]]:
        if code is None and not alphabet and not phone_map and could_be_romaji(in_order):
            raise VtliveError(
                f"{tier.declared.counted_in} {tier.first_seen[bad[0]]}: {listed(bad)} could be romaji. "
                "If it is, give --language ja; or else translate such labels with --phone-map"
            )
        raise _not_phones(tier, bad, chosen, mostly=refused[chosen] >= sum(spoken.values()) / 2)
    if alphabet or usual == chosen != "xsampa":  # a format's SAMPA may be one language's own
        return chosen, phones

    # That is a guess, which must stand against its rivals. What a phone map translates is no evidence.
    if chosen == "ipa" and not refused["xsampa"] and phones != readings["xsampa"]:
        raise VtliveError("its labels could be IPA or X-SAMPA; choose with --alphabet ipa or --alphabet xsampa")
    sounds = {
        label: Sound("·" if label in translated and text not in local else text, each[0].symbol, is_vowel(each))
        for label, text in bare.items()
        if (each := phones[label])[0].symbol
    }
    sequence = [sounds.get(label, Sound("")) for label in tier.sequence]
    labels = list(dict.fromkeys(sound.label for label, sound in sounds.items() if label not in translated))
    doubts = Doubts(labels, sequence, code, usual, aligned)
    if doubt := doubts.of_arpabet() if chosen == "arpabet" else doubts.of_ipa_or_xsampa(chosen):
        raise VtliveError(doubt)
    return ("romaji" if code == "ja" else "sampa") if local else chosen, phones


def _refuse_other_things(tier: Tier, spoken: dict[str, int], written: dict[str, str], guessing: bool) -> None:
    """What is no phones in any alphabet: nothing, words, an aligner's failures, or numbers."""
    if not any(tier.labels):
        raise NotPhonesError(f"every label{f' of the tier {tier.name!r}' if tier.name else ''} is empty")
    if guessing and LETTER_TIER.search(tier.name) and not IPA_ONLY.search("".join(written.values())):
        raise NotPhonesError(f"going by the name {tier.name[:40]!r}, {SPELLING}. If they are phones, give --alphabet")
    if len(tier.labels) > MAX_LABELS:
        raise NotPhonesError(f"it has more than {MAX_LABELS} different labels, so it holds words, not phones")
    if all(map(is_pause, written.values())) and (unknown := list(filter(_UNKNOWN_WORD.fullmatch, written.values()))):
        raise VtliveError(
            f"it has no phones, only {listed(unknown)}: the aligner knew none of the words. "
            "Align it again with a dictionary that has them, or give the sound with --transcript"
        )
    if guessing and sum(n for label, n in spoken.items() if written[label].isdigit()) > sum(spoken.values()) / 2:
        raise NotPhonesError("its labels are numbers; give their phones with --phone-map")


def _likeliest(tier: Tier, written: dict[str, str], refused: dict[str, int], usual: str | None) -> str:
    if usual and not refused[usual] and usual != "xsampa":  # MAUS writes ARPAbet and IPA too
        return usual
    # Most of ARPAbet is also X-SAMPA for something else, so its two-letter vowels decide, even beside a slip.
    vowels = sum(count for label, count in tier.labels.items() if is_vowel(_phones(written[label], "arpabet", None)))
    if vowels > refused["arpabet"]:
        return "arpabet"
    fewest = [name for name in ALPHABETS if refused[name] == min(refused.values())]
    if fewest == ["arpabet", "xsampa"] and not refused["arpabet"]:
        letters = "".join(text for text in written.values() if not is_pause(text))
        if not (letters.isupper() or letters.islower()):  # ARPAbet is written in one case
            return "xsampa"
        raise VtliveError("its labels could be ARPAbet or X-SAMPA; choose with --alphabet arpabet or --alphabet xsampa")
    return fewest[0]


def _not_phones(tier: Tier, bad: list[str], alphabet: str, mostly: bool) -> VtliveError:
    damaged = [label for label in bad if lost_letters(label, ipa=len(label) < 5)]
    if damaged and (not mostly or all(len(label) < 5 for label in bad if label not in damaged)):
        return VtliveError(
            f"{tier.declared.counted_in} {tier.first_seen[damaged[0]]}: {listed(damaged)} {LOST_LETTERS}"
        )
    if mostly:
        return NotPhonesError(
            f"it holds words or unknown symbols, not phones: {listed(bad, 5)}. For words, align the sound first "
            "(--transcript, or an aligner); for your own symbols, give --phone-map or --alphabet"
        )
    return VtliveError(
        f"{tier.declared.counted_in} {tier.first_seen[bad[0]]}: not a phone in {alphabet}: {listed(bad)}. "
        "Translate such labels with --phone-map, or choose another --alphabet"
    )
