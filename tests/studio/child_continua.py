"""Synthetic sounds on the way from a substitute to its target, in voices of a child's size."""

import numpy as np
from voices import RATE, hiss, mix, syllable, vowel, word

from vtlive.studio.cutting import Take

VOICES = [(size, pitch_hz) for size in (1.2, 1.3, 1.4) for pitch_hz in (230, 270, 310)]
CONTINUA = {("ɹ", "w"): "{}ɑ", ("k", "t"): "{}ɑ", ("s", "ʃ"): "{}ɑ", ("ɝ", "ʊ"): "{}", ("ɝ", "ʌ"): "{}"}
CONTINUA |= {("i", "ɪ"): "{}", ("u", "ʊ"): "{}"}
# A man's formants: the vowels' from Peterson and Barney (1952), and the consonants' where they meet ɑ.
_FORMANTS = {
    "i": (270, 2290, 3010),
    "ɪ": (390, 1990, 2550),
    "ɑ": (730, 1090, 2440),
    "ʊ": (440, 1020, 2240),
    "u": (300, 870, 2240),
    "ʌ": (640, 1190, 2390),
    "ɝ": (490, 1350, 1690),
    "ɹ": (330, 1100, 1500),
    "w": (310, 700, 2250),
    "k": (500, 1650, 2050),
    "t": (500, 1550, 2700),
    "s": (450, 1400, 2600),
    "ʃ": (450, 1700, 2450),
}
_NOISES = {"k": (1400, 2100), "t": (3000, 6000), "s": (4200, 7800), "ʃ": (2200, 5000)}


def token(pair, share, size, pitch_hz):
    """A `share` of the way from the second sound of the pair to the first."""
    target, substitute = pair
    start, after = mix(_FORMANTS[substitute], _FORMANTS[target], share), _FORMANTS["ɑ"]
    if CONTINUA[pair] == "{}":
        parts = [vowel(start, 0.4, pitch_hz, size)]
    elif target not in _NOISES:
        parts = [syllable(start, after, (0.11, 0.2, 0.42), pitch_hz, size)]
    else:
        band = size * np.array(mix(_NOISES[substitute], _NOISES[target], share))
        noise = (
            [hiss(0.17, *band)]
            if target == "s"
            else [hiss(0.025, *band, 0.04), hiss(0.04, 700 * size, 3500 * size, 0.006)]
        )
        parts = [*noise, syllable(start, after, (0, 0.05, 0.28), pitch_hz, size)]
    return Take(word(*parts).astype(np.float32), RATE)
