from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from vtlive.cli._corpus import require_train_extra
from vtlive.cli._options import Overwrite

Shipped = Literal["phonemes", "audio", "synthesizer", "areas", "norms", "all"]


def rebuild(
    what: Annotated[Shipped, Argument(help="A model, fit's surrogate, the area table, the vowel norms, or all five.")],
    out: Annotated[Path, Option(metavar="PATH", help="A folder for a model or for all; otherwise a file.")],
    data: Annotated[Path | None, Option(metavar="DIR", help="The folder that holds speech, xray and mri.")] = None,
    work: Annotated[Path, Option(metavar="DIR", help="Where stages are kept; run again to resume.")] = Path("build"),
    leave_out: Annotated[
        list[str] | None,
        Option(metavar="SPEAKER", help="phonemes: keep a measured speaker out of the fit, to score on."),
    ] = None,
    teacher: Annotated[
        Path | None,
        Option(metavar="DIR", help="audio, synthesizer, areas: a rebuilt phoneme model, in place of the shipped."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**31, help="Governs every random choice.")] = 0,
    trial: Annotated[bool, Option("--trial", help="Run every stage at toy size, to check the recipe.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Rebuild what ships with vtlive from its data."""
    require_train_extra()
    import torch

    torch.set_flush_denormal(True)  # a softmax's far tail is slow to multiply otherwise
    from vtlive.recipes import shipped

    shipped.rebuild(what, out, work, data, teacher, leave_out or (), seed, trial, overwrite)
    print(f"Wrote {out}")
