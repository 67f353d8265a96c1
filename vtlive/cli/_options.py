"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Model = Annotated[Path | None, Option(metavar="DIR", help="A model folder to use in place of the shipped one.")]
Lookahead = Annotated[float | None, Option(metavar="MS", help="How far ahead the model may look, in milliseconds.")]
Language = Annotated[str | None, Option(metavar="CODE", help="The accent: en, en-gb, fr, de, es and so on.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what this command made before; nothing else.")]
