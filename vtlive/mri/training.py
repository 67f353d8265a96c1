"""From a corpus to a model folder."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from vtlive.engine import Model, load_model, load_models
from vtlive.engine.model import SHIPPED
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output, holds_only, refuse_inputs
from vtlive.learn.model_folder import MODEL_FILES, is_model_folder
from vtlive.mri.corpus import Corpus
from vtlive.mri.run_options import RunOptions
from vtlive.mri.sentences import Sentence, minutes, split
from vtlive.mri.streaming import ModelSettings, train_streaming

_FOLDS = 10  # one of which is for validation
_RECORD, _WORK_MARK = "training.json", ".vtlive-checkpoints"
_WORK_FILES = _WORK_MARK, r"\w+-\w{12}\.(checkpoint|partial)", rf"(phonemes|audio|fold-\d+)/({'|'.join(MODEL_FILES)})"
_FEWEST_HEARD = 3


class TrainingRecord(msgspec.Struct):
    """What training.json says of how a model was trained."""

    format_version: int
    speaker: str
    minutes: float
    seed: int
    validation_error_mm: float
    sentences: list[str]  # digests, which tell whether a test sentence was trained on without giving away its text


def _digest(corpus_sentence: Sentence) -> str:
    return hashlib.sha256(corpus_sentence.wording.encode() + corpus_sentence.ends_ms.round().tobytes()).hexdigest()[:12]


def trained_on(model: Model, sentences: Sequence[Sentence]) -> int:
    """How many of the sentences a model is known to have been trained on."""
    try:
        known = set(msgspec.json.decode((model.folder / _RECORD).read_bytes(), type=TrainingRecord).sentences)
    except (OSError, msgspec.DecodeError):
        return 0
    return sum(_digest(sentence) in known for sentence in sentences)


def starting_models(start_from: str | None) -> dict[Kind, Model]:
    """What training starts from. No corpus has enough voices to learn hearing from, so that is never learned anew."""
    models = {} if start_from is None else load_models(SHIPPED if start_from == "shipped" else start_from)
    return {"audio": load_model("audio"), **models}


@contextmanager
def checkpoints_for(out: Path, inputs: Sequence[Path | None] = ()) -> Iterator[Path]:
    """A folder beside `out` that outlives a run only if that fails or is stopped."""
    work = Path(f"{out.resolve()}.checkpoints")
    refuse_inputs(work, inputs)
    if work.exists() and not ((work / _WORK_MARK).exists() and holds_only(work, *_WORK_FILES)):
        raise VtliveError(f"{work} is in the way of this run's checkpoints; move it, or choose another name")
    work.mkdir(parents=True, exist_ok=True)
    (work / _WORK_MARK).touch()
    try:
        yield work
    except VtliveError:
        if not any(work.glob("*.checkpoint")):
            shutil.rmtree(work)
        raise
    shutil.rmtree(work)


def train_models(
    corpus: Corpus,
    out: Path,
    settings: ModelSettings,
    starts: dict[Kind, Model],
    run: RunOptions,
    hold_out: bool = False,
    overwrite: bool = False,
) -> dict[Kind, TrainingRecord]:
    """Write `out`/phonemes and, if the corpus has sound, `out`/audio. `hold_out` spares the test sentences."""
    used = corpus.sentences
    if hold_out:
        tested = {sentence.wording for sentence in split(used).test}
        used = [sentence for sentence in used if sentence.wording not in tested]
    material: dict[Kind, list[Sentence]] = {"phonemes": used}
    heard = [sentence for sentence in used if sentence.mfcc is not None]
    if len({sentence.wording for sentence in heard}) >= _FEWEST_HEARD:
        material["audio"] = heard
    records: dict[Kind, TrainingRecord] = {}
    with checkpoints_for(out, [start.folder for start in starts.values()]) as work:
        for kind, sentences in material.items():
            parts, own = split(sentences, folds=_FOLDS, test=False), replace(settings, start=starts.get(kind))
            checks = train_streaming(kind, parts, corpus.articulators, own, run, work, work / kind)
            error_mm, digests = min(check.error for check in checks), sorted(map(_digest, sentences))
            records[kind] = TrainingRecord(1, corpus.speaker, minutes(sentences), run.seed, error_mm, digests)
            (work / kind / _RECORD).write_bytes(msgspec.json.encode(records[kind]) + b"\n")
        with atomic_output(out, overwrite, is_model_folder) as partial:
            for kind in records:
                shutil.copytree(work / kind, partial / kind)
    return records
