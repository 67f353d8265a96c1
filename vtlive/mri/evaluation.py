"""The three methods on the same folds and test sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import msgspec

from vtlive import FRAME_MS
from vtlive.engine import Model
from vtlive.errors import VtliveError
from vtlive.learn.loop import Check
from vtlive.mri.corpus import Corpus
from vtlive.mri.ribeiro import EPOCHS, MeanContours, train_paper_network
from vtlive.mri.run_options import RunOptions
from vtlive.mri.scores import Predictor, Scorer, Scores, p_values, served, summarise
from vtlive.mri.sentences import FOLDS, minutes, split
from vtlive.mri.streaming import VALIDATED_AT_MS, ModelSettings, train_streaming
from vtlive.mri.training import trained_on

FORMAT_VERSION = 1
METHODS = ("baseline", "paper", "ours")
_CURVE_FRAMES = (0, 1, 2, 4, 6, 8, 10)


@dataclass(frozen=True)
class EvaluationPlan:
    methods: Sequence[str] = METHODS
    folds: int = FOLDS  # 1 runs only the first of five
    epochs: int = EPOCHS  # the most for the paper's network
    lookahead_ms: float = VALIDATED_AT_MS
    settings: ModelSettings = field(default_factory=ModelSettings)
    model: Model | None = None  # stands for ours, untrained
    curve: bool = True


@dataclass
class Evaluation:
    corpus: Corpus
    plan: EvaluationPlan
    scorer: Scorer
    scores: dict[str, list[Scores]] = field(default_factory=dict)  # by method, then fold
    checks: dict[str, list[list[Check]]] = field(default_factory=dict)
    first_fold: dict[str, Predictor] = field(default_factory=dict)
    curve: dict[int, Scores] = field(default_factory=dict)  # of ours on the first fold, by lookahead in milliseconds

    def notes(self) -> list[str]:
        """What a reader must know beside the figures."""
        plan, test = self.plan, self.scorer.sentences
        over = f"{plan.folds} folds, with ± their standard deviation" if plan.folds > 1 else "one fold"
        notes = [
            f"{len(test)} test sentences ({minutes(test):.1f} min), {over}. † marks a method that differs from the one "
            f"above it at p < 0.05, by a paired t-test over {'folds' if plan.folds > 1 else 'sentences'}."
        ]
        if "ours" in self.scores:
            notes.append(f"Ours looks {plan.lookahead_ms // FRAME_MS * FRAME_MS:g} ms ahead.")
        if plan.epochs < EPOCHS and any(len(fold) == plan.epochs for fold in self.checks.get("paper", [])):
            notes.append(f"The paper's network was capped at {plan.epochs} epochs, before its early stop.")
        start = plan.model or plan.settings.start
        if start and (seen := trained_on(start, test)):
            notes.append(f"{start.folder} was trained on {seen} of the test sentences, which flatters it.")
        return notes

    def results(self) -> dict:
        """Everything, as plain values for JSON. docs/mri.md describes it."""
        return {
            "format_version": FORMAT_VERSION,
            "speaker": self.corpus.speaker,
            "articulators": self.corpus.articulators,
            "folds": self.plan.folds,
            "lookahead_ms": self.plan.lookahead_ms,
            "test_sentences": [sentence.name for sentence in self.scorer.sentences],
            "notes": self.notes(),
            "methods": {method: summarise(folds) for method, folds in self.scores.items()},
            "speaker_closed": {
                place: {"mean": score.mean, "stops": int(score.weights.sum())}
                for (_, place), score in self.scorer.closures().items()
            },
            "p_values": {
                f"{later} against {earlier}": p_values(self.scores[later], self.scores[earlier])
                for earlier, later in combinations(self.scores, 2)
            },
            "lookahead": {str(ms): summarise([scores]) for ms, scores in self.curve.items()},
            "training": {
                method: [[check._asdict() for check in fold] for fold in folds] for method, folds in self.checks.items()
            },
        }


def is_results(path: Path) -> bool:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict)
        return {"format_version", "test_sentences", "p_values"} <= stored.keys()
    except (OSError, ValueError):
        return False


def evaluate(corpus: Corpus, plan: EvaluationPlan, run: RunOptions, work: Path) -> Evaluation:
    """`work` holds checkpoints, from which a stopped evaluation resumes, and the models that are trained."""
    if unknown := set(plan.methods) - set(METHODS):
        raise VtliveError(f"there is no method {unknown.pop()!r}: choose from {', '.join(METHODS)}")
    splits = [split(corpus.sentences, fold, plan.folds if plan.folds > 1 else FOLDS) for fold in range(plan.folds)]
    names = corpus.articulators
    if plan.model and not set(plan.model.articulators) & set(names):
        raise VtliveError(f"{plan.model.folder} and the corpus have no articulator in common")
    found = Evaluation(corpus, plan, Scorer(splits[0].test, names))
    for fold, parts in enumerate(splits):
        for name in (name for name in METHODS if name in plan.methods):
            method: Predictor
            checks: list[Check] = []
            if name == "baseline":
                method = MeanContours(parts.training)
            elif name == "paper":
                network, checks = train_paper_network(parts, run, work, plan.epochs)
                method = network.predict
            else:
                folder = work / f"fold-{fold + 1}"
                if plan.model is None:
                    checks = train_streaming("phonemes", parts, names, plan.settings, run, work, folder)
                model = plan.model or Model(folder)
                method = served(model, names, plan.lookahead_ms)
                if plan.curve and not fold:
                    lookaheads_ms = [n * FRAME_MS for n in _CURVE_FRAMES if n * FRAME_MS <= model.max_lookahead_ms]
                    found.curve = {ms: found.scorer(served(model, names, ms)) for ms in lookaheads_ms}
            found.scores.setdefault(name, []).append(found.scorer(method))
            found.first_fold.setdefault(name, method)
            if checks:
                found.checks.setdefault(name, []).append(checks)
    return found
