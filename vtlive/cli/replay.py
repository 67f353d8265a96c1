import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from vtlive import FRAME_S
from vtlive.cli._input import Alphabet, Jobs, PhoneMap, Scheduler, Tier, TimeUnit, Transcript, read_options
from vtlive.cli._options import Language, Lookahead, Model, Overwrite

if TYPE_CHECKING:
    from vtlive.batch.replay_jobs import Outcome


class Format(StrEnum):
    npz = "npz"
    csv = "csv"
    parquet = "parquet"


def replay(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Annotations, sounds, folders or globs.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    file_format: Annotated[Format, Option("--format", help="The kind of file to write.")] = Format.npz,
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
    from vtlive.batch.pool import run_jobs
    from vtlive.batch.progress import Progress
    from vtlive.batch.replay_jobs import Settings, plan_jobs, replay_file, worth_a_pool
    from vtlive.errors import VtliveError

    options = read_options(tier, alphabet, language, time_unit, phone_map, transcript)
    settings = Settings(options, model, lookahead, file_format.value, variables_only, overwrite)
    planned, problems = plan_jobs(files, out, settings)
    outcomes, failed = [], len(problems)
    with Progress(len(planned)) as progress:
        for problem in problems:
            progress.report(str(problem))
        for job, result in run_jobs(replay_file, planned, jobs or (None if worth_a_pool(planned) else 1), scheduler):
            if isinstance(result, VtliveError):
                failed += 1
                progress.report(str(result) if job.source.name in str(result) else f"{job.source}: {result}")
            else:
                outcomes.append(result)
            progress.advance()
    # A tier or folder name may not fit the code page of a redirected console.
    print(_summary(outcomes, failed, out).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    if failed:
        raise Exit(1)


def _summary(outcomes: list["Outcome"], failed: int, out: Path) -> str:
    skipped = sum(outcome.skipped for outcome in outcomes)
    seconds = sum(outcome.frames for outcome in outcomes) * FRAME_S
    lines = [f"{len(outcomes) - skipped} written to {out} ({seconds:,.1f} s), {skipped} already done, {failed} failed"]
    readings = Counter(outcome.read_as for outcome in outcomes if outcome.read_as)
    lines += [f"{count} read as {reading}" for reading, count in readings.most_common(5)]
    pauses: Counter[str] = Counter()
    for outcome in outcomes:
        pauses.update(outcome.pauses)
    if pauses:
        lines.append(
            "pauses: " + ", ".join(f"{count} {label or 'unlabelled'}" for label, count in pauses.most_common(20))
        )
    return "\n".join(lines)
