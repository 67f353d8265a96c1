"""Real speech, labelled by the teacher from its phone timings and then moved toward what was really said."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import torch
from rich.progress import track
from torch import Tensor

from vtlive import FRAME_S
from vtlive.audio.file import read_audio
from vtlive.audio.formants import formant_tracks_hz
from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.errors import VtliveError
from vtlive.learn.networks.geometry import STATE_SCALE, column, state_ranges
from vtlive.learn.teacher.blend import Teacher
from vtlive.learn.teacher.formant_network import FormantNetwork, load_formants
from vtlive.learn.teacher.sequence import SegmentSequence
from vtlive.learn.vtl import SHAPE
from vtlive.phones.segment import Manner, Place, Segment
from vtlive.recipes.audio_data.clips import Clips
from vtlive.recipes.speech_corpus import SpeechFile, read_speech, spread_out

SOUND_COUNTS = (len(get_args(Manner)) + 1, 2 * len(get_args(Place)))
_HELD_OUT = 16  # one native speaker in so many
_TRACKING_ERROR = torch.tensor([0.075, 0.045, 0.05])  # of a tracked log F1, F2 and F3
_MISTRACKED = torch.tensor([0.5, 0.4, 0.3])
_OWN_WAY = 0.3  # a token strays from its phone's target by this share of the variance between vowels


def _follow_formants(states: Tensor, stray: Tensor, spread: Tensor, formants: FormantNetwork) -> Tensor:
    """The likeliest change of states (N, S) that changes their log formants by `stray` (N, 3), (N, SHAPE)."""
    shape = states[:, :SHAPE].clone().requires_grad_()
    predicted = formants(shape)
    slope = torch.stack([torch.autograd.grad(predicted[:, n].sum(), shape, retain_graph=True)[0] for n in range(3)], 1)
    reach = slope @ spread
    return (torch.linalg.solve(reach @ slope.mT + torch.diag(_TRACKING_ERROR**2), stray)[:, None] @ reach)[:, 0]


def _smooth(values: Tensor, weights: Tensor) -> Tensor:
    """A weighted running mean of (N, K), which fades out where the weights do."""
    kernel = torch.tensor([0.25, 0.6, 0.9, 1, 0.9, 0.6, 0.25])[None, None]
    both = torch.cat([values * weights[:, None], weights[:, None]], 1).T[:, None]
    summed = torch.nn.functional.conv1d(both, kernel, padding=3)[:, 0].T
    return summed[:, :-1] / summed[:, -1:].clamp(min=1.5)


def _doubtful(segment: Segment) -> bool:
    """Whether learners often say something else for it."""
    if segment.manner == "fricative":
        return segment.place == "dental" or (segment.place == "labiodental" and segment.voiced)
    return segment.manner == "approximant" and segment.place == "alveolar"


def sound_numbers(segment: Segment) -> tuple[int, int]:
    """All vowels are one sound here, so that nothing teaches the network to round a vowel to a phone."""
    manner = len(get_args(Manner)) if segment.lateral else get_args(Manner).index(segment.manner)
    return manner, 2 * get_args(Place).index(segment.place) + segment.voiced


def vowel_spread(vowels: Tensor) -> Tensor:
    """The covariance (SHAPE, SHAPE) by which a token may stray from its phone, given states (N, S) of many vowels."""
    free = torch.tensor(STATE_SCALE[:SHAPE]) ** 2 * 0.03
    free[[column(name) for name in ("HX", "HY", "JX", "VS", "VO")]] = 0
    spread = _OWN_WAY * torch.cov(vowels[:, :SHAPE].T) + torch.diag(free)
    spread[column("VO")] = spread[:, column("VO")] = 0
    return spread


def _speaker(
    number: int, own: Sequence[SpeechFile], folder: Path, teacher: Teacher, formants: FormantNetwork, spread: Tensor
) -> Clips:
    sequence, clips, instants = SegmentSequence(utterance.timed_phones() for utterance in own), [], []
    sounds = [read_audio(folder / utterance.audio, SAMPLE_RATE)[0] for utterance in own]
    times = [
        origin + np.arange(int(len(x) / SAMPLE_RATE / FRAME_S)) * FRAME_S
        for origin, x in zip(sequence.origins_s, sounds, strict=True)
    ]
    paths = (part.split([len(t) for t in times]) for part in teacher.paths(sequence, np.concatenate(times)))
    for samples, time_s, states, active in zip(sounds, times, *paths, strict=True):
        clips.append(Clips.of(samples, states, active, number))
        instants.append(time_s[: len(clips[-1].states)])
    clip, time_s = Clips.join(clips), np.concatenate(instants)
    at = sequence.at(time_s)
    segments, unit = [unit.segment for unit in sequence.units], sequence.unit[at]

    def frames(holds: Sequence[bool]) -> Tensor:
        return torch.tensor(np.array(holds)[unit])

    inside_s = torch.tensor(np.minimum(time_s - sequence.start_s[at], sequence.end_s[at] - time_s)).float()
    lasting = frames([s.manner in ("vowel", "fricative", "nasal", "approximant") for s in segments])
    vowel = frames([s.manner == "vowel" for s in segments])
    clip.steady = lasting * ((inside_s - 0.012) / 0.03).clamp(0, 1) * (0.35 + 0.65 * vowel)

    clip.sounds = torch.tensor([sound_numbers(segment) for segment in segments])[unit]

    resonant = frames([s.manner == "vowel" or (s.manner == "approximant" and not s.lateral) for s in segments])
    tracked = (resonant & (clip.pitch_hz > 0) & (inside_s > 0.008)).nonzero()[:, 0]
    if len(tracked) > 30:
        ceiling_hz = 6300 if own[0].child else 4800 if own[0].sex == "m" else 5500
        heard_hz = formant_tracks_hz(clip.spectra[tracked].float().numpy(), ceiling_hz)
        stray = torch.tensor(heard_hz).log().float() - formants(clip.states[tracked])
        stray = stray - stray.nanmedian(0).values  # what is left when the size of the speaker's tract is taken out
        sound = (stray.abs() < _MISTRACKED).all(1)
        change, weight = torch.zeros(len(at), SHAPE), torch.zeros(len(at))
        tracked = tracked[sound]
        change[tracked] = _follow_formants(
            clip.states[tracked], stray[sound], spread * (2 if own[0].learner else 1), formants
        )
        weight[tracked] = 1
        _, low, high = state_ranges()
        clip.states[:, :SHAPE] = (clip.states[:, :SHAPE] + _smooth(change, weight)).clamp(low[:SHAPE], high[:SHAPE])
    if own[0].learner:
        clip.trust = torch.where(frames([_doubtful(s) for s in segments]), 0.0, torch.where(vowel, 0.3, 0.7))
    # A few speakers have most of the minutes, and voices matter more than minutes.
    clip.chance = clip.chance / float(clip.frames.sum()) ** 0.35 * (0.5 if own[0].learner else 1)
    return clip


def label_speech(folder: Path, _seed: int, data: Path, phonemes: Path, most: int, held_out: bool) -> None:
    """Up to `most` recordings: of the speakers to learn from, or of those who are kept from the network."""
    teacher, formants, corpus = Teacher.load(phonemes), load_formants(phonemes), read_speech(data)
    kept_back = set(sorted({each.speaker for each in corpus if not each.learner})[_HELD_OUT // 2 :: _HELD_OUT])
    if not kept_back:
        raise VtliveError(f"the speech in {data} needs over {_HELD_OUT // 2} native speakers, so that one is held out")
    utterances = spread_out([each for each in corpus if (each.speaker in kept_back) == held_out], most)
    speakers = defaultdict(list)
    for utterance in utterances:
        speakers[utterance.speaker].append(utterance)
    sample = SegmentSequence(utterance.timed_phones() for utterance in corpus[::40])
    vowels = np.array([unit.segment.manner == "vowel" for unit in sample.units])[sample.unit]
    spread = vowel_spread(teacher.paths(sample, ((sample.start_s + sample.end_s) / 2)[vowels])[0])
    numbered = track(list(enumerate(speakers.values())), "Labelling speech")
    clips = [_speaker(number, own, data / "speech", teacher, formants, spread) for number, own in numbered]
    Clips.join(clips).save(folder)
