"""What is usually said in place of a sound, and what to tell a client who says it."""

from vtlive.studio.practice_target import Target, is_r

# A row is the sounds practised, a usual substitute for each of them in turn, and the hint.
# Bunched and retroflex r are both right, so no hint for r names the tongue's tip.
_SUBSTITUTES = """
ɹ       w       Less lip rounding. Lift the tongue's sides to the back teeth.
ɹ       l       Do not touch the roof of the mouth. Pull the tongue back.
ɹ       j       Tongue further back.
ɹ       ʌ       Lift the sides of the tongue to the back teeth.
w       ɹ       Round the lips more, and relax the tongue.
w       l       Round the lips more, and keep the tongue off the ridge.
w       v       Round the lips, and keep them off the teeth.
l       w       Less lip rounding. Touch the ridge behind the top teeth.
l       j       Touch the ridge behind the top teeth.
l       ɹ       Tongue further forward, to the ridge behind the top teeth.
j       l       Keep the tongue tip down, and lift the middle.
j       w       Spread the lips. Tongue further forward.
s z     ʃ ʒ     Tongue further forward, and lips spread.
s z     θ ð     Keep the tongue behind the teeth.
s z     t d     Leave a small gap, and let the air flow.
s z     h ə     Lift the tongue close to the ridge behind the top teeth.
ʃ ʒ     s z     Tongue further back, and lips rounded.
ʃ ʒ     t d     Leave a small gap, and let the air flow.
ʃ ʒ     h ə     Lift the tongue close to the roof of the mouth.
k ɡ ŋ   t d n   Tongue further back: keep the tip down, and lift the back.
k ɡ ŋ   p b m   Keep the lips open, and lift the back of the tongue.
k ɡ ŋ   h ə ə   Lift the back of the tongue until it touches.
t d n   k ɡ ŋ   Tongue further forward: touch the ridge behind the top teeth.
t d n   p b m   Keep the lips open, and touch the ridge behind the top teeth.
t d n   h ə ə   Lift the tongue tip until it touches.
p b m   t d n   Close the lips.
p b m   k ɡ ŋ   Close the lips.
p b m   h ə ə   Close the lips.
"""
VALIDATED = frozenset(["ɹ", "w", "l", "k", "t", "s", "ʃ", "i", "ɪ", "eɪ", "oʊ", "u", "ɝ"])
ACCENTED = frozenset(["ɛ", "æ", "ɑ", "ɔ", "ʌ"])  # American accents trade these among themselves
ROUGH = ACCENTED | {"ʊ"}  # the gauge was tested on these, and fell short
MERGED = frozenset(["ɑ", "ɔ"])  # many do not tell these apart at all
R_VOWEL_HINT = "Lift the sides of the tongue to the back teeth, and pull it back."


def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = {}
    for line in _SUBSTITUTES.strip().splitlines():
        for sound, substitute in zip(line[:8].split(), line[8:16].split(), strict=True):
            table.setdefault(sound, {})[substitute] = line[16:]
    return table


SUBSTITUTES = _table()  # sound -> substitute -> hint


def practised_sound(target: Target) -> str:
    """The target's sound as the tables name it."""
    if is_r(target.segment):
        return "ɝ" if target.segment.rhotic else "ɹ"
    return target.sound
