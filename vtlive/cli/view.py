from typing import Annotated

from typer import Option

from vtlive.cli import _look
from vtlive.cli._daemon import FRAMES, Address, FramesAt, Keys
from vtlive.errors import VtliveError


def view(
    stream: Annotated[
        str | None, Option(metavar="NAME", help="The stream to show.  [default: whichever speaks]")
    ] = None,
    style: _look.Style = "anatomy",
    theme: _look.Theme = "light",
    mirror: _look.Mirror = False,
    zoom: _look.Zoom = False,
    labels: _look.Labels = False,
    traces: _look.Traces = False,
    symbol: _look.Symbol = True,
    cues: _look.Cues = True,
    legend: _look.Legend = True,
    size: _look.Size = "1280x720",
    frames: FramesAt = FRAMES,
    keys: Keys = None,
) -> None:
    """Show a daemon's streams in a window. K lists its keys."""
    from vtlive.view.application import has_display, run_window
    from vtlive.view.look import Look

    sides = _look.read_size(size)
    if not has_display():
        raise VtliveError("there is no display to open a window on; `vtlive render` writes a video without one")

    from vtlive.view.live.viewer import Viewer

    look = Look(style, theme, mirror, zoom, labels, traces, symbol, cues, legend)
    window = Viewer(Address(frames=frames, keys=keys), stream, look)
    window.resize(*sides)
    run_window(window)
