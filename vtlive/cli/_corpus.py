"""The options of the commands that read an MRI corpus."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from vtlive.errors import VtliveError
from vtlive.extras import import_extra

if TYPE_CHECKING:
    from vtlive.files.annotations.annotation import ReadOptions
    from vtlive.mri.corpus import Corpus


CorpusFolder = Annotated[Path, Argument(metavar="CORPUS", help="A folder of tracked contours and their annotations.")]
Speakers = Annotated[
    list[str] | None,
    Option("--speaker", metavar="NAME", help="The speaker's folder, if there are several. Repeat it to join sessions."),
]
PixelMm = Annotated[float | None, Option(metavar="MM", help="The size of a pixel in ArtSpeech or SPAN contours.")]
FrameRate = Annotated[float | None, Option(metavar="HZ", help="Frames a second of ArtSpeech or SPAN contours.")]
SyncShift = Annotated[int | None, Option(metavar="FRAMES", help="How long before the sound their film starts.")]
Steps = Annotated[int | None, Option(metavar="N", min=1, help="Training steps.  [default: by the corpus's length]")]
Closures = Annotated[
    Literal["labelled", "tracked"], Option(help="Close every labelled stop, or those that the tracking shows closed.")
]
StartFrom = Annotated[
    str | None, Option(metavar="DIR", help="A model to train further, whatever its anatomy; or the word shipped.")
]
Seed = Annotated[int, Option(metavar="N", min=0, max=2**32, help="Another seed gives another run.")]
TorchDevice = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps.  [default: a GPU if there is one]")]


def require_train_extra() -> None:
    for module in ("torch", "scipy", "safetensors", "onnx", "vocaltractlab_cython"):
        import_extra(module, "train")


def read_corpus(
    folder: Path,
    speakers: list[str] | None,
    options: "ReadOptions",
    pixel_mm: float | None,
    frame_rate: float | None,
    sync_shift: int | None,
) -> "Corpus":
    """Load a corpus, and print what is wrong with it and what is left."""
    from vtlive.mri.corpus import load_corpus
    from vtlive.mri.layouts import Scanner

    corpus = load_corpus(folder, speakers or (), options, Scanner(pixel_mm, frame_rate, sync_shift))
    for problem in corpus.problems:
        print(problem, file=sys.stderr)
    if not corpus.sentences:
        raise VtliveError(f"{folder} has no sentence that can be used")
    print(corpus.summary(), flush=True)
    return corpus
