from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from vtlive.cli._input import Alphabet, Jobs, PhoneMap, Scheduler, Tier, TimeUnit, read_options
from vtlive.cli._options import Language, Overwrite


def fit(
    files: Annotated[list[Path], Argument(metavar="AUDIO...", help="Sounds, folders or globs.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to. Several sounds get a folder each in it.")],
    segments: Annotated[
        Path | None, Option(metavar="PATH", help="The sound's phones, as a TextGrid or the like, or a folder of them.")
    ] = None,
    method: Annotated[
        Literal["descent", "paper"], Option(help="Gradient descent, or Prom-on et al.'s random search.")
    ] = "descent",
    seconds: Annotated[
        float | None, Option(metavar="S", min=0.001, help="CPU time for each search.  [default: 45 for paper]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="For the paper's search. The descent is not random.")] = 0,
    embodiment: Annotated[bool, Option(help="Whether neighbouring articulators move together.")] = True,
    closeness: Annotated[
        float,
        Option(metavar="N", min=1, max=100, help="Above 1, the descent gives up likely shapes for a closer sound."),
    ] = 1.0,
    language: Language = None,
    tier: Tier = None,
    alphabet: Alphabet = None,
    time_unit: TimeUnit = None,
    phone_map: PhoneMap = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the articulatory targets that make a synthesizer say what a recording says."""
    from vtlive.fit.fit_jobs import FitSettings, plan_fits

    reading = read_options(tier, alphabet, language, time_unit, phone_map)
    settings = FitSettings(method, seed, embodiment, closeness, seconds, overwrite, reading)
    raise Exit(plan_fits(files, out, segments, settings, phone_map).run(jobs, scheduler))
