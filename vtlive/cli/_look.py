"""The options of every command that draws the picture."""

import re
from typing import Annotated

from typer import Option

from vtlive.errors import VtliveError
from vtlive.view import look

Style = Annotated[look.Style, Option(help="A filled head, or the contours on a millimetre grid.")]
Theme = Annotated[look.Theme, Option(help="The colours.")]
Mirror = Annotated[bool, Option("--mirror", help="Face left.")]
Zoom = Annotated[bool, Option("--zoom", help="Fill the picture with the tract, and show less of the head.")]
Labels = Annotated[bool, Option("--labels", help="Name the parts.")]
Traces = Annotated[bool, Option("--traces/--no-traces", help="Show a strip of tract variables, with the phones.")]
Symbol = Annotated[bool, Option("--symbol/--no-symbol", help="Show the current phone in IPA.")]
Cues = Annotated[bool, Option("--cues/--no-cues", help="Mark contact, air and voicing in the tract.")]
Legend = Annotated[bool, Option("--legend/--no-legend", help="Say the same in words.")]
Size = Annotated[str, Option(metavar="WxH", help="Width and height in pixels.")]


def read_size(size: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d{1,5})[xX×](\d{1,5})", size.strip())):
        raise VtliveError(f"--size is a width and a height, such as 1280x720, not '{size}'")
    return int(sides[1]), int(sides[2])
