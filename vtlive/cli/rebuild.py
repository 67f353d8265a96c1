from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vtlive.cli._options import Overwrite


class Kind(StrEnum):
    phonemes = "phonemes"
    audio = "audio"


def rebuild(
    kind: Annotated[Kind, Argument(help="Which of the shipped models.")],
    data: Annotated[Path, Option(metavar="DIR", help="The folder that holds speech, xray and mri.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    work: Annotated[Path, Option(metavar="DIR", help="Where stages are kept; run again to resume.")] = Path("build"),
    leave_out: Annotated[
        list[str] | None,
        Option(metavar="SPEAKER", help="phonemes: keep a measured speaker out of the fit, to score on."),
    ] = None,
    teacher: Annotated[
        Path | None,
        Option(metavar="DIR", help="audio: a rebuilt phoneme model to learn from, in place of the shipped."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Rebuild a shipped model from its data."""
    from vtlive.engine import load_model
    from vtlive.extras import import_extra
    from vtlive.files.output import atomic_output

    import_extra("torch", "train").set_flush_denormal(True)  # a softmax's far tail is slow to multiply otherwise
    import_extra("vocaltractlab_cython", "train")
    from vtlive.recipes.recipes import rebuild_audio, rebuild_phonemes

    with atomic_output(out, overwrite) as partial:
        if kind == "phonemes":
            rebuild_phonemes(data, partial, work / "phonemes", leave_out or ())
        else:
            source = load_model("phonemes", teacher)
            rebuild_audio(data, partial, work / f"audio-{source.fingerprint}", source.folder)
    print(f"Wrote {out}")
