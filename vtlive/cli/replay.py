from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from vtlive.cli._input import Alphabet, Jobs, PhoneMap, Scheduler, Tier, TimeUnit, Transcript, read_options
from vtlive.cli._options import Language, Lookahead, Model, Overwrite

ExportFormat = Literal["npz", "csv", "parquet"]


def replay(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Annotations, sounds, stored frames, folders or globs.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    file_format: Annotated[ExportFormat, Option("--format", help="The kind of file to write.")] = "npz",
    variables_only: Annotated[bool, Option("--variables-only", help="Leave out the contours.")] = False,
    lookahead: Lookahead = None,
    model: Model = None,
    language: Language = None,
    tier: Tier = None,
    alphabet: Alphabet = None,
    time_unit: TimeUnit = None,
    phone_map: PhoneMap = None,
    transcript: Transcript = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn annotations or sound into files of contours and tract variables."""
    from vtlive.batch.replay_jobs import ReplaySettings, plan_replay

    options = read_options(tier, alphabet, language, time_unit, phone_map, transcript)
    settings = ReplaySettings(options, model, lookahead, file_format, variables_only, overwrite)
    raise Exit(plan_replay(files, out, settings, phone_map).run(jobs, scheduler))
