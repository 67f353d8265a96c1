"""The two methods of Ribeiro et al. (2022): mean contours, and a bidirectional GRU."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from vtlive.learn.loop import Check, Schedule, train
from vtlive.learn.precision import fast_products
from vtlive.mri.measures import point_error
from vtlive.mri.run_options import RunOptions
from vtlive.mri.sentences import Sentence, Split, fingerprint, mean_contours
from vtlive.tract import POINTS

EPOCHS = 300
_PATIENCE, _PLATEAU, _RATE, _WEIGHT_DECAY = 20, 10, 1e-4, 1e-6
_BATCH = 8  # sentences; the paper does not say
_FIELD_MM = 192.0  # the paper's images, whose 0 to 1 grid the network draws on
_SETTLING = 0.15  # of the epochs of a capped run, which are spent at a lower rate even if it has met no plateau


def _positions(sentence: Sentence) -> np.ndarray:
    """How far through its phone each frame is, from 0 to 1, (T,)."""
    numbers = sentence.phone_numbers
    first, stop = np.searchsorted(numbers, numbers), np.searchsorted(numbers, numbers, "right")
    return (np.arange(len(numbers)) - first) / (stop - first)


class MeanContours:
    """The baseline: a phone's contours, averaged with a softmin of how far their place in it is from the frame's."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._mean = mean_contours(sentences)
        # Frames at one place in one phone always have the same weight, so their sum and count stand for them.
        sums: dict[str, dict[float, np.ndarray]] = defaultdict(dict)
        for sentence in sentences:
            known = ~np.isnan(sentence.contours[..., :1, 0])
            rows = np.concatenate([np.nan_to_num(sentence.contours).reshape(*known.shape[:2], -1), known], -1)
            for symbol, position, row in zip(sentence.symbols, _positions(sentence), rows, strict=True):
                sums[symbol][position] = sums[symbol].get(position, 0) + row
        self._table = {symbol: (np.array(list(own)), np.array(list(own.values()))) for symbol, own in sums.items()}

    def __call__(self, sentence: Sentence) -> np.ndarray:
        contours, positions = np.repeat(self._mean[None], len(sentence), 0), _positions(sentence)
        for symbol in set(sentence.symbols) & set(self._table):
            known, sums = self._table[symbol]
            own = sentence.symbols == symbol
            total = np.tensordot(np.exp(-np.abs(positions[own, None] - known)).astype(np.float32), sums, 1)
            points, weight = total[..., :-1].reshape(contours[own].shape), total[..., -1:, None]
            contours[own] = np.divide(points, weight, out=contours[own], where=weight > 0)
        return contours


class PaperNetwork(nn.Module):
    """Phone numbers (T, sentences) to contours (T, sentences, articulators, 50, 2) in millimetres."""

    corner_mm: Tensor

    def __init__(self, symbols: Sequence[str], mean: np.ndarray) -> None:
        super().__init__()
        self.numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys(["", *symbols]))}
        self.embed = nn.Embedding(len(self.numbers) + 1, 64, padding_idx=-1)  # the last is any unseen phone
        self.gru = nn.GRU(64, 128, 2, bidirectional=True)
        self.reshape = nn.Sequential(nn.Linear(256, 128), nn.ReLU())
        self.heads = nn.ModuleList(
            nn.Sequential(
                *(nn.LayerNorm(128), nn.Linear(128, 256), nn.ReLU()),
                *(nn.LayerNorm(256), nn.Linear(256, 256), nn.ReLU(), nn.LayerNorm(256)),
            )
            for _ in mean
        )
        points = [nn.Linear(256, 2 * POINTS) for _ in mean]
        self.points = nn.ModuleList(points)
        corner = (mean.min((0, 1)) + mean.max((0, 1)) - _FIELD_MM) / 2
        self.register_buffer("corner_mm", torch.tensor(corner))
        # Starting near the mean contour spares a capped run the epochs that it would spend on finding it.
        for layer, line in zip(points, torch.tensor((mean - corner) / _FIELD_MM), strict=True):
            layer.bias.data = line.flatten().logit(1e-3)
            layer.weight.data *= 0.1

    def forward(self, numbers: Tensor) -> Tensor:
        with torch.autocast(numbers.device.type, enabled=False):
            memory = self.gru(self.embed(numbers))[0]
        shared = self.reshape(memory)
        # The bias is added in full precision, for bfloat16 would round a place in the image by 0.2 mm.
        logits = [
            nn.functional.linear(head(shared), layer.get_parameter("weight")) + layer.get_parameter("bias")
            for head, layer in zip(self.heads, self.points, strict=True)
        ]
        grid = torch.stack(logits, 2).sigmoid()
        return (grid * _FIELD_MM + self.corner_mm.repeat(POINTS)).unflatten(-1, (POINTS, 2))

    def read(self, sentences: Sequence[Sentence]) -> Tensor:
        """Phone numbers, with pauses after the shorter sentences."""
        rows = [torch.tensor([self.numbers.get(s, len(self.numbers)) for s in each.symbols]) for each in sentences]
        return pad_sequence(rows).to(self.corner_mm.device)

    @torch.no_grad()
    def predict(self, sentence: Sentence) -> np.ndarray:
        return self(self.read([sentence]))[:, 0].cpu().numpy()


def _batches(sentences: Sequence[Sentence], shuffle: np.random.Generator | None = None) -> list[list[Sentence]]:
    """Sentences of like length together, so that little of a batch is padding."""
    blur = shuffle.uniform(0.9, 1.1, len(sentences)) if shuffle else 1
    order = np.argsort(np.array([len(sentence) for sentence in sentences]) * blur, kind="stable")
    batches = [[sentences[at] for at in order[first : first + _BATCH]] for first in range(0, len(order), _BATCH)]
    return [batches[at] for at in shuffle.permutation(len(batches))] if shuffle else batches


def train_paper_network(
    split: Split, run: RunOptions, checkpoints: Path, epochs: int = EPOCHS
) -> tuple[PaperNetwork, list[Check]]:
    """With the paper's loss, optimiser and schedule. Validation errors are that loss in millimetres."""
    torch.manual_seed(run.seed)
    symbols = sorted({symbol for sentence in split.training for symbol in sentence.symbols})
    network = PaperNetwork(symbols, mean_contours(split.training)).to(run.device)
    per_epoch = math.ceil(len(split.training) / _BATCH)

    def error_mm(batch: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        targets = pad_sequence([torch.from_numpy(sentence.contours) for sentence in batch], padding_value=math.nan)
        with fast_products():
            return point_error(network(network.read(batch)), targets.to(run.device))

    def loss(step: int) -> Tensor:
        epoch, number = divmod(step, per_epoch)
        total, count = error_mm(_batches(split.training, np.random.default_rng([run.seed, epoch]))[number])
        return total / count / _FIELD_MM

    def validate() -> float:
        totals, counts = zip(*map(error_mm, _batches(split.validation)), strict=True)
        return float(sum(totals) / sum(counts))

    schedule = Schedule(
        epochs * per_epoch,
        _RATE,
        _WEIGHT_DECAY,
        check_every=per_epoch,
        patience=_PATIENCE,
        plateau=_PLATEAU,
        cut_by=round(epochs * (1 - _SETTLING)) * per_epoch if epochs < EPOCHS else 0,
        seed=run.seed,
    )
    name = fingerprint(split.training + split.validation, len(split.training), epochs, run.seed)
    return network, train("paper", network, loss, schedule, checkpoints / f"paper-{name}.checkpoint", validate)
