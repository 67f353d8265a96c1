"""Running speech cut up into a list of isolated words, which is how people speak in therapy and the corpus does not."""

from typing import get_args

import numpy as np

from vtlive.phones.segment import Manner
from vtlive.recipes.audio_data.clips import Clips

_PAUSE, _VOWEL, _STOP, _RELEASE, _FRICATIVE = map(
    get_args(Manner).index, ("pause", "vowel", "stop", "release", "fricative")
)
_SHORTEST, _LONGEST = 12, 36  # frames in a word
_POISED = 4  # frames for which the mouth holds a word's first and last shapes in silence


def as_words(clips: Clips, first: int, end: int, random: np.random.Generator) -> np.ndarray:
    """The frames to be labelled by and to hear, (T, 2), for words cut from one clip; none if it has no silence."""
    manner = clips.sounds[first:end, 0].numpy()
    silence = np.flatnonzero(clips.active[first:end].numpy() == 0)[:6]
    edges = np.flatnonzero(np.diff(manner)) + 1
    onsets = [n for n, edge in enumerate(edges[:-1]) if manner[edge] not in (_PAUSE, _VOWEL, _RELEASE)]
    if len(silence) < 2 or not onsets:
        return np.zeros((0, 2), int)
    chance = np.where(manner[edges[onsets]] == _STOP, 3.0, 1.0)
    words = [np.zeros((0, 2), int)]
    for onset in random.choice(onsets, min(len(onsets), 3), replace=False, p=chance / chance.sum()):
        start, until = edges[onset], edges[onset + 1]
        if manner[start] == _STOP:  # from its quietest moment, so that nothing of the sound before it is heard
            start += int(clips.spectra[first + start : first + until, 16:].float().sum(1).argmin())
        else:
            start += (until - start) // 3
        ends = edges[(edges >= start + _SHORTEST) & (edges <= start + _LONGEST)]
        clean = ends[np.isin(manner[ends - 1], (_RELEASE, _FRICATIVE)) | np.isin(manner[ends], (_PAUSE, _STOP))]
        if len(clean):
            word = np.arange(int(start), int(random.choice(clean)))
            hush = random.choice(silence, random.integers(10, 28))
            held = random.integers(2, _POISED + 1)
            labels = np.r_[hush[:-held], [start] * held, word, [word[-1]] * _POISED]
            words.append(np.c_[labels, np.r_[hush, word, random.choice(silence, _POISED)]])
    return first + np.concatenate(words)
