"""Training vtlive's own streaming networks on a corpus."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from vtlive import FRAME_MS
from vtlive.engine.model import Model
from vtlive.engine.model_json import Kind, Provenance
from vtlive.errors import VtliveError
from vtlive.learn.loop import Check, Schedule, train
from vtlive.learn.networks.decoder import Decoder
from vtlive.learn.networks.encoders import AudioEncoder, PhoneEncoder, phone_windows
from vtlive.learn.precision import fast_products
from vtlive.learn.write_model import write_model
from vtlive.mri.joined_sentences import LEARNED_SIGNALS, JoinedSentences, join_sentences, without_posture
from vtlive.mri.loss import streaming_loss
from vtlive.mri.measures import point_error
from vtlive.mri.run_options import RunOptions
from vtlive.mri.sentences import Sentence, Split, fingerprint, mean_contours, minutes
from vtlive.mri.shapes import SHAPES, Anatomy, learn_anatomy

VALIDATED_AT_MS = 144  # the longest whole-frame lookahead within 150 ms
_FRAMES, _STREAMS = 48, 32  # of a batch
_RATE, _FURTHER_RATE, _WEIGHT_DECAY = 1e-2, 4e-3, 0.1
_NEARLY_SHUT_MM = 1.5  # about a pixel: a labelled stop that is tracked this close has closed
_WIDEST = 8.0  # spreads of a shape
_CHECKS, _PATIENCE = 10, 6


@dataclass(frozen=True)
class ModelSettings:
    name: str = "lab"
    steps: int | None = None  # None: by the corpus's length
    close_labelled: bool = False  # close every stop that is labelled, even where the tracking leaves a wide gap
    start: Model | None = None
    made_by: Provenance | None = None  # its settings gain those above


def default_steps(sentences: Sequence[Sentence], kind: Kind) -> int:
    return round((130 if kind == "phonemes" else 400) * minutes(sentences) ** 0.6 + 50)


def _encoder(kind: Kind, anatomy: Anatomy, rest_shape: Tensor, start: Model | None) -> PhoneEncoder | AudioEncoder:
    """A new network. With `start`, all but its last layer is that model's, whose anatomy may be any."""
    rest, high = torch.zeros(len(anatomy.state_names)), torch.ones(len(anatomy.state_names))
    low = rest.clone()
    confidence = torch.tensor([name == "confidence" for name in anatomy.state_names])
    rest[:SHAPES], low[:SHAPES], high[:SHAPES] = rest_shape, -_WIDEST, _WIDEST
    rest[confidence] = low[confidence] = 1
    units: dict = {"units": start.description.hidden_shape[1]} if start else {}
    encoder = (PhoneEncoder if kind == "phonemes" else AudioEncoder)(rest, torch.ones_like(rest), low, high, **units)
    layers = [(name, layer) for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)]
    (first_name, first), *_, (last_name, last) = layers
    if kind == "phonemes":
        first.weight.data *= 5  # few features are set at once, so the usual start would hardly tell phones apart
    if start:
        own = dict(last.named_parameters(last_name)) | dict(encoder.named_buffers(recurse=False))
        own = {key: value for key, value in own.items() if key in encoder.state_dict()}
        try:
            weights = load_file(start.folder / "encoder.safetensors")
            if start.feature_columns is not None:  # features that it never had start with no effect
                own[f"{first_name}.weight"] = placed = torch.zeros_like(first.weight)
                placed[:, start.feature_columns] = weights[f"{first_name}.weight"]
            encoder.load_state_dict(weights | own)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise VtliveError(f"training cannot start from {start.folder}: {error}") from None
    last.weight.data *= 0.1
    last.bias.data.zero_().view(-1, len(rest) + 1)[:, -1] = 1.3  # active
    return encoder


def _stretches(joined: JoinedSentences, step: int) -> Tensor:
    """Frames (T, streams). Some start with their sentence, as a stream does, and some are long, against drift."""
    length, streams = (4 * _FRAMES, _STREAMS // 4) if step % 16 == 15 else (_FRAMES, _STREAMS)
    first = torch.randint(len(joined.contours), (streams,))
    first[::6] = joined.starts.cpu()[torch.randint(len(joined.starts), first[::6].shape)]
    return ((first + torch.arange(length)[:, None]) % len(joined.contours)).to(joined.starts.device)


def _from_phones(encoder: PhoneEncoder, joined: JoinedSentences, frames: Tensor) -> tuple[Tensor, Tensor]:
    """Raw outputs and the frames that they show. Lookaheads vary, so that one network serves them all."""
    longest = encoder.max_lookahead_ms // FRAME_MS
    streams = frames.shape[1]
    short, long = torch.randint(longest, (streams,)), torch.randint(longest - 2, longest + 1, (streams,))
    lookahead = torch.where(torch.rand(streams) < 0.3, short, long)
    return encoder.raw(phone_windows(joined.ticks, frames, lookahead.to(frames.device)))[0], frames


def _from_sound(encoder: AudioEncoder, joined: JoinedSentences, frames: Tensor) -> tuple[Tensor, Tensor]:
    """A live microphone is not the scanner's, so each stretch has its own gain and equalisation."""
    streams, coefficients = frames.shape[1], joined.mfcc.shape[1]
    colour = torch.randn(streams, coefficients) * 10 / (1 + 2 * torch.arange(coefficients))
    raw = encoder.raw(joined.mfcc[frames] + colour.to(frames.device))[0]
    delay = torch.randint(encoder.delays, (streams,)).to(frames.device)
    return raw[:, torch.arange(streams), delay], frames - delay


def _validator(
    encoder: PhoneEncoder | AudioEncoder, decoder: Decoder, sentences: Sequence[Sentence], joined: JoinedSentences
) -> Callable[[], float]:
    device, lookahead = joined.starts.device, VALIDATED_AT_MS // FRAME_MS
    lengths = torch.tensor([len(sentence) for sentence in sentences], device=device)

    def validate() -> float:
        """The paper's loss in millimetres."""
        totals = torch.zeros(2, device=device)
        for batch in lengths.argsort().split(16):
            after = torch.arange(int(lengths[batch].max()), device=device)[:, None]
            frames = joined.starts[batch] + after
            if isinstance(encoder, AudioEncoder):
                heard = joined.starts[batch] + torch.arange(len(after) + lookahead, device=device)[:, None]
                raw = encoder.raw(joined.mfcc[heard % len(joined.mfcc)])[0][lookahead:, :, lookahead]
            else:
                raw = encoder.raw(phone_windows(joined.ticks, frames, torch.full_like(batch, lookahead)))[0]
            inside = after < lengths[batch]
            for states, own in zip(encoder.states(raw[inside]).split(256), frames[inside].split(256), strict=True):
                totals += torch.stack(point_error(decoder(states).contours, joined.contours[own]))
        return float(totals[0] / totals[1])

    return validate


def train_streaming(
    kind: Kind,
    split: Split,
    articulators: tuple[str, ...],
    settings: ModelSettings,
    run: RunOptions,
    checkpoints: Path,
    folder: Path,
) -> list[Check]:
    """Train one model and write its folder. Validation errors are the paper's loss in millimetres."""
    began_s = time.process_time()
    torch.manual_seed(run.seed)
    # A corpus has no sounds to distrust.
    signals = (*LEARNED_SIGNALS, "confidence") if kind == "phonemes" else LEARNED_SIGNALS
    steady = without_posture(split.training, mean_contours(split.training))
    anatomy, rest_shape = learn_anatomy(steady, articulators, signals)
    encoder = _encoder(kind, anatomy, rest_shape, settings.start).to(run.device)
    decoder = anatomy.decoder().to(run.device)
    rest = (anatomy.mean + torch.tensordot(rest_shape, anatomy.basis[:SHAPES], 1)).numpy()
    within_mm = math.inf if settings.close_labelled else _NEARLY_SHUT_MM
    joined, held_out = (
        join_sentences(part, articulators, rest, within_mm, run.device) for part in (steady, split.validation)
    )

    def loss(step: int) -> Tensor:
        frames = _stretches(joined, step)
        with fast_products():
            if isinstance(encoder, AudioEncoder):
                raw, frames = _from_sound(encoder, joined, frames)
            else:
                raw, frames = _from_phones(encoder, joined, frames)
        return streaming_loss(encoder, decoder, joined, raw.float(), frames)

    steps = settings.steps or default_steps(split.training, kind)
    rate = _FURTHER_RATE if settings.start else _RATE
    schedule = Schedule(steps, rate, _WEIGHT_DECAY, max(1, steps // _CHECKS), _PATIENCE, seed=run.seed, muon=True)
    start = settings.start and settings.start.fingerprint
    key = fingerprint(split.training + split.validation, len(split.training), steps, within_mm, start, run.seed)
    checkpoint = checkpoints / f"{kind}-{key}.checkpoint"
    prepared_s = time.process_time() - began_s
    checks = train(kind, encoder, loss, schedule, checkpoint, _validator(encoder, decoder, split.validation, held_out))
    if made_by := settings.made_by:
        own = {"steps": steps, "closures": "labelled" if settings.close_labelled else "tracked", "start_from": start}
        made_by = msgspec.structs.replace(made_by, settings=made_by.settings | own)
    folder.mkdir(parents=True, exist_ok=True)
    anatomy.save(folder)
    name = settings.name if kind == "phonemes" else f"{settings.name}-audio"
    write_model(folder, name, encoder.cpu(), decoder.cpu(), anatomy.landmarks, made_by)
    return [check._replace(cpu_s=check.cpu_s + prepared_s) for check in checks]
