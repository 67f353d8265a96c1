"""vtlive against the methods of Ribeiro et al. (2022) on the USC-TIMIT contours: the MRI figures of docs/figures.md.

    python benchmarks/corpus.py DATA/mri --work DIR [--epochs 300 50] [--start-from MODEL]

It takes about 20 minutes of one core, most of it for the paper's network. What has been trained is kept in DIR,
so a second run resumes. Costs are CPU time on one thread.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from vtlive.engine import Model, load_model
from vtlive.mri.adaptation import adapt, read_tracing
from vtlive.mri.corpus import load_corpus
from vtlive.mri.evaluation import Evaluation, EvaluationPlan, evaluate
from vtlive.mri.evaluation_page import report_html
from vtlive.mri.measures import CLOSURES, VARIABLES
from vtlive.mri.result_tables import ResultTable, tables
from vtlive.mri.run_options import RunOptions
from vtlive.mri.scores import Scores, served
from vtlive.mri.sentences import Split, minutes, split
from vtlive.mri.streaming import VALIDATED_AT_MS, ModelSettings, train_streaming

CPU = RunOptions(device=torch.device("cpu"))
COLUMNS = [("p2cp_mm", "tongue"), ("p2cp_mm", "mean"), *(("r", name) for name in VARIABLES)]
COLUMNS += [("closed", name) for name in CLOSURES]
HEADER = ["Tongue P2CP", "Mean P2CP", *(f"r {name}" for name in VARIABLES), *(f"{name} closed" for name in CLOSURES)]
TRACINGS = 5


def row(label: str, scores: Scores) -> list[str]:
    return [label, *(f"{scores[key].mean:.3f}" for key in COLUMNS)]


def show(title: str, rows: list[list[str]]) -> None:
    print(ResultTable(title, ["", *HEADER], rows).markdown(), end="\n\n", flush=True)


def compare(mri: Path, speaker: str, work: Path, epochs: int) -> Evaluation:
    work.mkdir(parents=True, exist_ok=True)
    plan = EvaluationPlan(folds=1, epochs=epochs, curve=speaker == "F5")
    found = evaluate(load_corpus(mri, [speaker]), plan, CPU, work)
    results = found.results()
    (work / "results.json").write_text(json.dumps(results, indent=1), "utf-8")
    (work / "report.html").write_text(report_html(found, results), "utf-8")
    print(found.corpus.summary(), *(table.markdown() for table in tables(results)), *results["notes"], sep="\n\n")
    show(speaker, [row(method, folds[0]) for method, folds in found.scores.items()])
    best = min(found.checks["paper"][0], key=lambda check: check.error)
    ours = next((check for check in found.checks["ours"][0] if check.error <= best.error), None)
    cost = f"ours in {ours.cpu_s:.0f} s: {best.cpu_s / ours.cpu_s:.1f} times less" if ours else "ours never does"
    print(
        f"The paper's network reaches its best validation error, {best.error:.3f} mm, in {best.cpu_s:.0f} s; {cost}\n"
    )
    return found


def variant(found: Evaluation, parts: Split, settings: ModelSettings, work: Path) -> Scores:
    names, folder = found.corpus.articulators, work / settings.name
    train_streaming("phonemes", parts, names, settings, CPU, work, folder)
    return found.scorer(served(Model(folder), names, VALIDATED_AT_MS))


def two_minutes(found: Evaluation, starts: dict[str, Model | None], work: Path) -> list[list[str]]:
    """The two minutes are spread over the training set, and include the sentences for validation."""
    training = split(found.corpus.sentences).training
    count = int(2 / minutes(training) * len(training)) + 2
    while minutes(few := [training[at] for at in np.linspace(0, len(training) - 1, count, dtype=int)]) > 2:
        count -= 1
    parts = split(few, folds=10, test=False)
    return [
        row(f"ours, 2 min, from {name}", variant(found, parts, ModelSettings(f"2-min-{number}", start=start), work))
        for number, (name, start) in enumerate(starts.items())
    ]


def adapted(mri: Path, model: Path, found: Evaluation, work: Path) -> list[list[str]]:
    """Each tracing is the middle frame of a training sentence; they are evenly spread, not chosen."""
    names, training = found.corpus.articulators, split(found.corpus.sentences).training
    rows = [row("unadapted", found.scorer(served(Model(model), names, VALIDATED_AT_MS)))]
    for sentence in (training[at] for at in np.linspace(0, len(training) - 1, TRACINGS, dtype=int)):
        path = mri / found.corpus.speaker / f"{sentence.name}.npz"
        with np.load(path) as file:
            frame = len(file["time_s"]) // 2
        adapt(model, work / "adapted", read_tracing(path, frame), overwrite=True)
        scores = found.scorer(served(load_model("phonemes", work / "adapted"), names, VALIDATED_AT_MS))
        rows.append(row(f"from frame {frame} of {sentence.name}", scores))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mri", type=Path, help="the folder that holds F1 and F5")
    parser.add_argument("--work", type=Path, required=True, help="for checkpoints, models and reports")
    parser.add_argument("--epochs", type=int, nargs=2, default=(300, 50), help="the paper's most on F5 and F1")
    parser.add_argument("--start-from", type=Path, help="a further model, that never saw F5, for the two minutes")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    mri, work = arguments.mri, arguments.work
    f5, f1 = (compare(mri, name, work / name, most) for name, most in zip(("F5", "F1"), arguments.epochs, strict=True))
    show("F5's model on F1", adapted(mri, work / "F5" / "fold-1", f1, work))
    starts = {"nothing": None, "F1's model": Model(work / "F1" / "fold-1")}
    if arguments.start_from:
        starts[arguments.start_from.name] = load_model("phonemes", arguments.start_from)
    show("F5 from two minutes", two_minutes(f5, starts, work))
    labelled = variant(f5, split(f5.corpus.sentences), ModelSettings("labelled", close_labelled=True), work)
    show("F5 with every labelled stop closed", [row("ours", labelled)])


if __name__ == "__main__":
    main()
