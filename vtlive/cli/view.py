from typing import Annotated

from typer import Option

from vtlive.cli._daemon import FRAMES, Address, FramesAt, Keys
from vtlive.cli._look import (
    Cues,
    Labels,
    Legend,
    Mirror,
    Size,
    Style,
    Styles,
    Symbol,
    Theme,
    Themes,
    Traces,
    Zoom,
    read_size,
)
from vtlive.errors import VtliveError


def view(
    stream: Annotated[
        str | None, Option(metavar="NAME", help="The stream to show.  [default: whichever speaks]")
    ] = None,
    style: Style = Styles.anatomy,
    theme: Theme = Themes.light,
    mirror: Mirror = False,
    zoom: Zoom = False,
    labels: Labels = False,
    traces: Traces = False,
    symbol: Symbol = True,
    cues: Cues = True,
    legend: Legend = True,
    size: Size = "1280x720",
    frames: FramesAt = FRAMES,
    keys: Keys = None,
) -> None:
    """Show a daemon's streams in a window. K lists its keys."""
    from vtlive.view.application import has_display, run_window
    from vtlive.view.look import Look

    sides = read_size(size)
    if not has_display():
        raise VtliveError("there is no display to open a window on; `vtlive render` writes a video without one")

    from vtlive.view.live.viewer import Viewer

    look = Look(style.value, theme.value, mirror, zoom, labels, traces, symbol, cues, legend)
    window = Viewer(Address(frames=frames, keys=keys), stream, look)
    window.resize(*sides)
    run_window(window)
