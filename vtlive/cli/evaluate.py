import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from vtlive.cli import _corpus
from vtlive.cli._input import Alphabet, PhoneMap, Tier, read_options
from vtlive.cli._options import Language, Overwrite
from vtlive.extras import import_extra


class ComparedMethod(StrEnum):
    baseline = "baseline"
    paper = "paper"
    ours = "ours"


def evaluate(
    corpus: _corpus.CorpusFolder,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for results.json and report.html.")],
    speakers: _corpus.Speakers = None,
    methods: Annotated[
        list[ComparedMethod] | None,
        Option("--method", help="Repeat it for several.  [default: all; with --model, not paper]"),
    ] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="Score this model as ours, without training it.")] = None,
    folds: Annotated[int | None, Option(metavar="K", min=1, help="[default: 5; with --model, 1]")] = None,
    epochs: Annotated[int, Option(metavar="N", min=1, help="The most epochs for the paper's network.")] = 300,
    lookahead: Annotated[float, Option(metavar="MS", min=0, max=180, help="How far ahead ours may look.")] = 144,
    start_from: _corpus.StartFrom = None,
    closures: _corpus.Closures = "tracked",
    steps: _corpus.Steps = None,
    seed: _corpus.Seed = 0,
    device: _corpus.TorchDevice = None,
    language: Language = None,
    tier: Tier = None,
    alphabet: Alphabet = None,
    phone_map: PhoneMap = None,
    pixel_mm: _corpus.PixelMm = None,
    frame_rate: _corpus.FrameRate = None,
    sync_shift: _corpus.SyncShift = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare vtlive with the methods of Ribeiro et al. (2022) on tracked MRI. Run it again to resume."""
    _corpus.require_train_extra()
    import_extra("matplotlib", "train")
    from vtlive.engine import load_model
    from vtlive.errors import VtliveError
    from vtlive.files.output import atomic_output, refuse_existing
    from vtlive.mri import evaluation
    from vtlive.mri.evaluation_page import is_report, report_html
    from vtlive.mri.result_tables import tables
    from vtlive.mri.run_options import RunOptions, choose_device
    from vtlive.mri.streaming import ModelSettings
    from vtlive.mri.training import checkpoints_for, starting_models

    if any(place.exists() and not place.is_dir() for place in (out, *out.parents)):
        raise VtliveError(f"--out takes a folder, and {out} is a file or lies in one")
    ours = {"results.json": evaluation.is_results, "report.html": is_report}
    for name in ours:
        refuse_existing(out / name, overwrite, ours[name])
    start = starting_models(start_from).get("phonemes")
    plan = evaluation.EvaluationPlan(
        methods or [name for name in ComparedMethod if not (model and name == ComparedMethod.paper)],
        folds or (1 if model else 5),
        epochs,
        lookahead,
        ModelSettings("ours", steps, closures == "labelled", start),
        load_model("phonemes", model) if model else None,
    )
    run = RunOptions(seed, choose_device(device))
    options = read_options(tier, alphabet, language, phone_map=phone_map)
    found = _corpus.read_corpus(corpus, speakers, options, pixel_mm, frame_rate, sync_shift)
    with checkpoints_for(out, [model, start.folder if start else None]) as work:
        evaluated = evaluation.evaluate(found, plan, run, work)
        results = evaluated.results()
        texts = {"results.json": json.dumps(results, indent=1) + "\n", "report.html": report_html(evaluated, results)}
        for name, text in texts.items():
            with atomic_output(out / name, overwrite, ours[name]) as partial:
                partial.write_text(text, "utf-8")
    print("", *(table.markdown() for table in tables(results)), *results["notes"], sep="\n\n")
    print(f"\nWrote {out / 'results.json'} and {out / 'report.html'}")
