"""The options of every command that reads an input file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from vtlive.files.annotations.annotation import ReadOptions

Tier = Annotated[str | None, Option(metavar="NAME", help="The tier that holds the phones, if several could.")]
Alphabet = Annotated[str | None, Option(metavar="NAME", help="ipa, arpabet or xsampa, if the labels leave it open.")]
TimeUnit = Annotated[
    str | None,
    Option(metavar="UNIT", help="s, ms, 10ms, us, 100ns or a rate such as 16000hz, if the file does not say."),
]
PhoneMap = Annotated[Path | None, Option(metavar="FILE", help="Your own symbols: a symbol and its phone on each line.")]
Transcript = Annotated[
    Path | None, Option(metavar="PATH", help="The text of English sound, or a folder of texts, to align with it.")
]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="How many processes to use.  [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to spread the files over.")]


def read_options(
    tier: str | None = None,
    alphabet: str | None = None,
    language: str | None = None,
    time_unit: str | None = None,
    phone_map: Path | None = None,
    transcript: Path | None = None,
) -> "ReadOptions":
    from vtlive.errors import VtliveError
    from vtlive.files.annotations.annotation import ReadOptions
    from vtlive.files.annotations.phone_map import read_phone_map

    if transcript and not transcript.exists():
        raise VtliveError(f"--transcript takes a text file or a folder of them, and there is no {transcript}")
    return ReadOptions(tier, alphabet, language, time_unit, read_phone_map(phone_map) if phone_map else {}, transcript)
