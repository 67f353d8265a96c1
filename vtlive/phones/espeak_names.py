"""The phones that each voice can be asked for, and espeak-ng's names for them."""

from vtlive.phones.accents import pairs


def _names(same: str, different: str) -> dict[str, str]:
    letters = f"p b t d k f s m n l j {same}".split()
    return {letter: letter for letter in letters} | pairs(f"ɡ>g ʃ>S ŋ>N tʃ>tS {different}")


_ENGLISH = "dʒ>dZ θ>T ð>D ʒ>Z ɹ>r ɫ>l ʔ>? i>i: ɪ>I ɛ>E æ>a ɑ>A: ɔ>O: ʊ>U u>u: ʌ>V ə>@ eɪ>eI aɪ>aI ɔɪ>OI aʊ>aU"

# By language; length marks are left out.
PHONEME_NAMES = {
    "en": _names("v z h w", f"{_ENGLISH} oʊ>oU ɝ>3: ɚ>3 ɾ>t#"),
    "en-gb": _names("v z h w", f"{_ENGLISH} əʊ>oU ɜ>3: ɒ>0 ɪə>i@ ɛə>e@ ʊə>U@"),
    "es": _names("x w i e a o u", "β>B ð>D ɣ>Q θ>T ʝ>J^ ɲ>n^ ʎ>l^ ɾ>** r>R2 ai>aI au>aU ei>eI eu>eU oi>oI"),
    "fr": _names("v z w i e a o u y", "ʒ>Z ʁ>r ɲ>n^ ɥ>y ɛ>E ɑ>a ɔ>O ø>Y œ>W ə>@ ɛ̃>E~ œ̃>W~ ɑ̃>A~ ɔ̃>O~"),
    "de": _names(
        "v z x h a ts",
        """dʒ>dZ ʒ>Z pf>pF ç>C ʁ>r ʔ>? i>i: ɪ>I y>y: ʏ>y e>e: ɛ>E ɛː>E: ø>Y: œ>W aː>A: o>o: ɔ>O u>u: ʊ>U ə>@ ɐ>3
        aɪ>aI aʊ>aU ɔʏ>OY""",
    ),
}
PHONEME_VOICES = {"en": "en-us", "en-gb": "en"}  # the British voice that reads text has no ʊə to give on request
