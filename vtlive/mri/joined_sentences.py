"""Sentences joined by silences into one long stream, from which the streaming models train on stretches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from torch import Tensor

from vtlive.engine.stream import SETTLE_FRAMES
from vtlive.learn.networks.encoders import tick_features
from vtlive.mri.measures import CLOSURES, VARIABLES, closure_of, tract_variables
from vtlive.mri.sentences import Sentence
from vtlive.phones.features import FEATURE_NAMES
from vtlive.phones.timeline import WINDOW_TICKS

_REACH = int(WINDOW_TICKS[-1]) // 2  # frames
_RESTS_AFTER = SETTLE_FRAMES - 5
_GAP, _LONG_GAP, _LONG_EVERY = _RESTS_AFTER + _REACH + 3, 120, 24
_EASE = 10  # frames between a sentence's end and rest
_CONTEXT, _RIDGE = (-4, -2, 0, 2, 4), 30.0  # frames whose phones explain a frame, and the pull of their effects to 0
_SIGNAL_FEATURES = {"lateral": "lateral", "voicing": "voiced"}
LEARNED_SIGNALS = tuple(_SIGNAL_FEATURES)


class JoinedSentences(NamedTuple):
    ticks: Tensor  # (2 T, features): of the segment at each half frame
    mfcc: Tensor  # (T, coefficients), or (T, 0) without sound
    contours: Tensor  # (T, articulators, 50, 2)
    variables: Tensor  # (T, 4)
    least: Tensor  # (T, gates + signals + 1): bounds on those values and on the activity that follows them
    most: Tensor
    starts: Tensor  # (sentences,) the first frame of each


def _gate_bounds(sentence: Sentence, gaps_mm: np.ndarray, within_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Trackers leave a gap in a closure, so the labels say when one is made: it must shut in its middle half."""
    least, most = np.zeros((2, *gaps_mm.shape), np.float32)
    for number, timed in enumerate(sentence.phones):
        first, stop = np.searchsorted(sentence.phone_numbers, (number, number + 1))
        segment = timed.phone.segments[0]
        gate = next((at for at, (_, places) in enumerate(CLOSURES.values()) if segment.place in places), None)
        if gate is None or first == stop:
            continue
        released = any(after.phone.segments[0].manner == "vowel" for after in sentence.phones[number + 1 : number + 2])
        if closure_of(segment) or segment.manner == "tap" or (segment.lateral and released):
            shut = max(1, round((stop - first) * timed.phone.shares[0]))
            middle = slice(first + shut // 4, first + shut - shut // 4)
            least[middle, gate] = gaps_mm[middle, gate] <= within_mm
            most[max(first - 2, 0) : stop + 2, gate] = 1
        elif segment.manner == "fricative":
            most[first:stop, gate] = np.maximum(most[first:stop, gate], 0.5)
    return least, most


def _silence(mfcc: np.ndarray, length: int, number: int) -> np.ndarray:
    """The sentence's quietest frame, down to digital silence for some, since a corpus has little true silence."""
    quiet = mfcc[mfcc[:, 0].argmin()].copy()
    quiet[0] -= 15 * (number % 4)
    return np.repeat(quiet[None], length, 0)


def without_posture(sentences: Sequence[Sentence], mean: np.ndarray) -> list[Sentence]:
    """Take from each sentence what stays the same throughout it and its phones do not explain: posture, and bias.

    A network that is shown those learns to recognise its training sentences, and does worse on all others.
    """
    products, moments, averages = np.zeros(()), np.zeros(()), []
    for sentence in sentences:
        rows = tick_features(sentence.phones, len(sentence))[::2]
        context = rows[np.clip(np.arange(len(rows))[:, None] + _CONTEXT, 0, len(rows) - 1)].reshape(len(rows), -1)
        shapes = np.nan_to_num(sentence.contours - mean).reshape(len(rows), -1)
        products, moments = products + context.T @ context, moments + context.T @ shapes
        averages.append((context.mean(0), shapes.mean(0)))
    effects = np.linalg.solve(products + _RIDGE * np.eye(len(products)), moments)
    postures: np.ndarray = np.array([shape - context @ effects for context, shape in averages], np.float32)
    postures = (postures - np.median(postures, 0)).reshape(-1, *mean.shape)
    return [replace(each, contours=each.contours - own) for each, own in zip(sentences, postures, strict=True)]


def join_sentences(
    sentences: Sequence[Sentence], articulators: Sequence[str], rest: np.ndarray, within_mm: float, device: torch.device
) -> JoinedSentences:
    """In each silence the contours ease to `rest` (articulators, 50, 2), and out of it into the next sentence."""
    ticks, mfcc, contours, lengths = [], [], [], []
    for number, sentence in enumerate(sentences):
        gap = _GAP if number % _LONG_EVERY else _LONG_GAP
        lengths.append(len(sentence) + gap)
        ticks.append(tick_features(sentence.phones, lengths[-1]))
        eased = np.minimum(np.arange(1, gap + 1, dtype=np.float32) / _EASE, 1)
        left: np.ndarray = np.cos(np.pi / 2 * eased)[:, None, None, None] ** 2
        last, first = sentence.contours[-1], sentences[(number + 1) % len(sentences)].contours[0]
        contours += [sentence.contours, rest + left * (last - rest) + left[::-1] * (first - rest)]
        if sentence.mfcc is not None:
            mfcc += [sentence.mfcc, _silence(sentence.mfcc, gap, number)]
    rows, shapes = np.concatenate(ticks), np.concatenate(contours)
    signals = rows[::2, [FEATURE_NAMES.index(name) for name in _SIGNAL_FEATURES.values()]]
    spoken = 1 - rows[::2, FEATURE_NAMES.index("pause")]
    near = maximum_filter1d(spoken, _RESTS_AFTER + _REACH + 1, mode="wrap", origin=(_RESTS_AFTER - _REACH) // 2)
    variables, starts = tract_variables(shapes, articulators), np.cumsum([0, *lengths[:-1]])
    gaps_mm = np.split(variables[:, [VARIABLES.index(name) for name, _ in CLOSURES.values()]], starts[1:])
    bounds = [_gate_bounds(*each, within_mm) for each in zip(sentences, gaps_mm, strict=True)]
    least, most = (np.concatenate(side) for side in zip(*bounds, strict=True))
    sound = np.concatenate(mfcc) if len(mfcc) == len(contours) else np.zeros((len(shapes), 0), np.float32)
    arrays = (rows, sound, shapes, variables, np.c_[least, signals, spoken], np.c_[most, signals, near], starts)
    return JoinedSentences(*(torch.from_numpy(array).to(device) for array in arrays))
