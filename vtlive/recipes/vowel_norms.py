"""The vowel norms of the studio's gauge, fitted to real speech. Nothing in the fit is random.

They come from sound and phone timings alone, so they outlast any retraining of the models.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from rich.progress import track

from vtlive import FRAME_S
from vtlive.audio.analysis import analyse
from vtlive.audio.file import read_audio
from vtlive.audio.mfcc import SAMPLE_RATE, power_spectra
from vtlive.errors import VtliveError
from vtlive.recipes.speech_corpus import SpeechFile, read_speech, speech_files, spread_out
from vtlive.recipes.stages import Run, Size
from vtlive.studio.norms import FORMAT_VERSION, SHIFTS, VOWELS, StoredNorms, context, measure_vowel

SIZES = {"recordings": Size(100_000, 60)}
_SHORTEST_MS, _SLOW_MS = 85, 250  # a shorter vowel is all transition; practice is slow
_A_SPEAKER, _A_VOWEL = 4, 600  # utterances, and about this many tokens
_LEARNERS_WEIGHT = 0.1  # the children are learners: they show how voices differ, but hardly what vowels should be
_OWN_SCATTER = 0.7  # the rest is the scatter of all vowels
_PITCH_SCATTER = 0.1
_RIDGES = {"mean": 1e-3, "length": 3.0, "neighbour": 10.0, "vowel's neighbour": 5.0}


class Token(NamedTuple):
    vowel: int
    start_ms: float
    duration_ms: float
    around: np.ndarray


def _tokens(utterance: SpeechFile) -> Iterator[Token]:
    phones, start_ms = utterance.timed_phones(), 0.0
    for at, timed in enumerate(phones[:-1]):
        if at and timed.phone.symbol in VOWELS and timed.duration_ms >= _SHORTEST_MS:
            around = context(phones[at - 1].phone.segments[-1], phones[at + 1].phone.segments[0])
            yield Token(VOWELS.index(timed.phone.symbol), start_ms, timed.duration_ms, around)
        start_ms += timed.duration_ms


def _choose(utterances: Sequence[SpeechFile]) -> list[tuple[SpeechFile, list[Token]]]:
    """Each speaker's utterances that are richest in rare vowels, with the longest tokens of the common ones."""
    found = [(each, list(_tokens(each))) for each in utterances]
    counts, speakers = Counter(token.vowel for _, tokens in found for token in tokens), defaultdict(list)
    for utterance, tokens in sorted(found, key=lambda pair: -sum(1 / counts[token.vowel] for token in pair[1])):
        speakers[utterance.speaker].append((utterance, tokens))
    chosen = [pair for own in speakers.values() for pair in own[:_A_SPEAKER]]
    native = [token for utterance, tokens in chosen if not utterance.learner for token in tokens]
    if lacking := [name for at, name in enumerate(VOWELS) if sum(token.vowel == at for token in native) < 2]:
        raise VtliveError(f"the norms need every vowel from LibriSpeech's speakers, and lack {' '.join(lacking)}")
    least_ms = [sorted(t.duration_ms for t in native if t.vowel == v)[-_A_VOWEL:][0] for v in range(len(VOWELS))]
    return [(each, [t for t in tokens if t.duration_ms >= least_ms[t.vowel]]) for each, tokens in chosen]


def fit(data: Path, most: int) -> StoredNorms:
    usable = [u for u in read_speech(data) if u.audio.startswith("librispeech") or u.child]
    rows = []
    for utterance, tokens in track(_choose(spread_out(usable, most)), "Measuring vowels"):
        samples = read_audio(data / "speech" / utterance.audio, SAMPLE_RATE)[0]
        spectra, pitches_hz = power_spectra(samples), analyse(samples, SAMPLE_RATE).pitch_hz
        pitch_hz = float(np.median(pitches_hz[pitches_hz > 0]))
        for token in tokens:
            ends = np.array([token.start_ms, token.start_ms + token.duration_ms]) / 1000 / FRAME_S
            if np.isfinite(measured := measure_vowel(spectra, pitch_hz, *ends)).all():
                rows.append((*token, measured, utterance.speaker, _LEARNERS_WEIGHT if utterance.learner else 1.0))
    vowels, _, durations_ms, around, measured, names, weights = map(np.array, zip(*rows, strict=True))
    return _regress(vowels, durations_ms, around, measured, np.unique(names, return_inverse=True)[1], weights)


def _regress(
    vowels: np.ndarray,
    durations_ms: np.ndarray,
    around: np.ndarray,
    measured: np.ndarray,
    speakers: np.ndarray,
    trust: np.ndarray,
) -> StoredNorms:
    """Vowels, contexts and speakers in turn, giving less weight each time to tokens that were mistracked."""
    which = np.eye(len(VOWELS))[vowels]
    haste = np.log(np.minimum(durations_ms, _SLOW_MS) / _SLOW_MS)[:, None]
    parts = [which, which * haste, around, (which[:, :, None] * around[:, None]).reshape(len(which), -1)]
    design, sizes = np.hstack(parts), [part.shape[1] for part in parts]
    ridge, shifts, weights = np.diag(np.repeat(list(_RIDGES.values()), sizes)), np.zeros((speakers.max() + 1, 4)), trust
    for _ in range(4):
        weighted = design.T * weights
        effects = np.linalg.solve(weighted @ design + ridge, weighted @ (measured - shifts[speakers] @ SHIFTS.T))
        own = (measured - design @ effects) @ np.linalg.pinv(SHIFTS).T
        shifts = np.array([np.bincount(speakers, each * weights) / np.bincount(speakers, weights) for each in own.T]).T
        shifts -= shifts.mean(0)
        strays = (measured - design @ effects - shifts[speakers] @ SHIFTS.T)[:, :-1]
        shared = np.cov(strays.T, aweights=weights)
        weights = trust * 13 / (4 + (strays @ np.linalg.inv(shared) * strays).sum(1))
    scatter = np.zeros((len(VOWELS), 10, 10))
    scatter[:, -1, -1] = _PITCH_SCATTER**2
    for vowel, each in enumerate(scatter):
        own = np.cov(strays[vowels == vowel].T, aweights=weights[vowels == vowel])
        each[:-1, :-1] = _OWN_SCATTER * own + (1 - _OWN_SCATTER) * shared
    means, _, general, particular = np.split(effects, np.cumsum(sizes)[:-1])
    neighbours = general + particular.reshape(len(VOWELS), -1, 10)
    between = np.cov(shifts[np.bincount(speakers) > 8].T)
    about = f"{len(vowels)} vowels of {len(shifts)} speakers, from LibriSpeech and the children of speechocean762"
    rounded: list[Any] = [means.round(3), neighbours.round(2), scatter.round(5), between.round(5)]
    return StoredNorms(FORMAT_VERSION, about, *(array.tolist() for array in rounded))


def make(run: Run, out: Path) -> None:
    norms = fit(run.data(speech_files), run.sizes["recordings"])
    norms.provenance = run.provenance()
    out.write_bytes(msgspec.json.encode(norms) + b"\n")
    print(f"Fitted to {norms.about}")


def made(path: Path) -> bool:
    try:
        return bool(msgspec.json.decode(path.read_bytes(), type=StoredNorms))
    except (OSError, ValueError):
        return False
