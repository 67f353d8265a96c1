"""Russian soft signs, which espeak-ng often drops: it says соль as сол, and день as ден."""

import re

# The phones that each letter may be, as voicing spreads from its neighbours.
_PHONES = {
    **dict.fromkeys("бп", "bp"),
    **dict.fromkeys("вф", "vf"),
    **dict.fromkeys("дт", "dt"),
    **dict.fromkeys("зс", "zs"),
    **{"л": "ɫl", "м": "m", "н": "n", "р": "r"},
}


def with_soft_signs(phones: list[str], spelling: str) -> list[str]:
    """A word's phones, palatalised wherever their letter has ь after it."""
    letters = re.findall(f"([{''.join(_PHONES)}])\\1?(ь?)", spelling.lower().replace("ться", "ца"))
    mended, at = [], 0
    for phone, following in zip(phones, [*phones[1:], ""], strict=True):
        # One letter may be silent, as in солнце, and one phone may have no letter here, as in его.
        for ahead, (letter, soft) in enumerate(letters[at : at + 2], 1):
            if phone and phone != following and phone.rstrip("ʲː") in set(_PHONES[letter]):
                at += ahead
                phone += "ʲ" if soft and "ʲ" not in phone + following[:1] else ""
                break
        mended.append(phone)
    return mended
