from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from vtlive.cli import _corpus
from vtlive.cli._input import Alphabet, PhoneMap, Tier, read_options
from vtlive.cli._options import Language, Overwrite


def train(
    corpus: _corpus.CorpusFolder,
    out: Annotated[Path | None, Option(metavar="MODEL", help="The model folder to write.")] = None,
    speakers: _corpus.Speakers = None,
    check: Annotated[bool, Option("--check", help="Only list what is wrong with the corpus.")] = False,
    hold_out: Annotated[bool, Option("--hold-out", help="Leave out the sentences that evaluate tests on.")] = False,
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
    """Train a live model of one speaker from tracked MRI. Run it again to resume."""
    _corpus.require_train_extra()
    from vtlive.errors import VtliveError
    from vtlive.files.output import refuse_existing, refuse_inputs
    from vtlive.learn.model_folder import is_model_folder
    from vtlive.learn.provenance import hash_files, provenance
    from vtlive.mri.run_options import RunOptions, choose_device
    from vtlive.mri.streaming import ModelSettings
    from vtlive.mri.training import starting_models, train_models

    options = read_options(tier, alphabet, language, phone_map=phone_map)
    if check:
        found = _corpus.read_corpus(corpus, speakers, options, pixel_mm, frame_rate, sync_shift)
        raise Exit(any(problem.left_out for problem in found.problems))
    if out is None:
        raise VtliveError("name the model folder to write with --out, or only look at the corpus with --check")
    run, starts = RunOptions(seed, choose_device(device)), starting_models(start_from)
    refuse_inputs(out, [corpus, phone_map, *(start.folder for start in starts.values())])
    refuse_existing(out, overwrite, is_model_folder)
    found = _corpus.read_corpus(corpus, speakers, options, pixel_mm, frame_rate, sync_shift)
    chosen = {"hold_out": hold_out, "device": run.device.type, "language": language, "tier": tier, "alphabet": alphabet}
    chosen |= {
        "phone_map": dict(options.phone_map),
        "pixel_mm": pixel_mm,
        "frame_rate": frame_rate,
        "sync_shift": sync_shift,
    }
    made_by = provenance(seed, hash_files(found.files()), chosen)
    settings = ModelSettings(out.resolve().name, steps, closures == "labelled", made_by=made_by)
    for kind, record in train_models(found, out, settings, starts, run, hold_out, overwrite).items():
        used = f"{len(record.sentences)} of the {len(found.sentences)} sentences, {record.minutes:.1f} min"
        print(f"{out / kind}: {used}, validation error {record.validation_error_mm:.2f} mm")
