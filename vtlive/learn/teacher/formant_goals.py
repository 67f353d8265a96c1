"""How held sounds should sound: F1 to F3 in hertz for a man, by language and symbol. NaN asks for nothing."""

from math import nan

# The English vowels are the men's means of Hillenbrand, Getty, Clark and Wheeler (1995).
_ENGLISH = {
    "i": (342, 2322, 3000),
    "ɪ": (427, 2034, 2684),
    "eɪ": (476, 2089, 2691),
    "ɛ": (580, 1799, 2605),
    "æ": (588, 1952, 2601),
    "ɑ": (768, 1333, 2522),
    "ɔ": (652, 997, 2538),
    "oʊ": (497, 910, 2459),
    "ʊ": (469, 1122, 2434),
    "u": (378, 997, 2343),
    "ʌ": (623, 1200, 2550),
    "ɝ": (474, 1379, 1710),
}
# Round textbook values for the French vowels, which also stand for the chart's.
_FRENCH = {
    "i": (290, 2150, 3000),
    "e": (365, 2000, 2650),
    "ɛ": (530, 1750, 2550),
    "a": (700, 1300, 2500),
    "ɔ": (530, 980, 2400),
    "o": (385, 780, nan),
    "u": (310, 750, nan),
    "y": (290, 1780, 2150),
    "ø": (380, 1450, 2230),
    "œ": (515, 1390, 2380),
}
# The bunched r and the retroflex one: two shapes, one low F3.
_RHOTICS = {("en", "ɹ"): (nan, 1150, 1650), ("en", "ɻ"): (nan, 1150, 1650)}

FORMANT_GOALS: dict[tuple[str, str], tuple[float, float, float]] = {
    **{("en", symbol): hertz for symbol, hertz in _ENGLISH.items()},
    **{("fr", symbol): hertz for symbol, hertz in _FRENCH.items()},
    **_RHOTICS,
}
