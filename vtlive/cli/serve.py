import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from vtlive.cli._daemon import EVENTS, FRAMES, Address, Events, FramesAt
from vtlive.cli._options import Lookahead


def serve(
    events: Events = EVENTS,
    frames: FramesAt = FRAMES,
    lookahead: Lookahead = None,
    osc: Annotated[
        list[str] | None,
        Option(metavar="[MAPPING@]HOST:PORT", help="Send OSC there. MAPPING is a preset or a TOML file. Repeatable."),
    ] = None,
    osc_in: Annotated[
        str | None,
        Option(metavar="[HOST:]PORT", help="Take phones, text and held notes over OSC. Loopback by default."),
    ] = None,
    model: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Also serve this model, as its kind's default. Repeatable.")
    ] = None,
    keys: Annotated[
        Path | None, Option(metavar="DIR", help="The daemon's folder from `vtlive keys`. Needed beyond loopback.")
    ] = None,
    max_streams: Annotated[int | None, Option(metavar="N", min=1, help="Refuse streams beyond this many.")] = None,
    child: Annotated[
        bool, Option("--child", hidden=True, help="Read a key or an empty line from standard input; stop at its end.")
    ] = False,
) -> None:
    """Run the daemon: phones or sound in, frames out."""
    from vtlive.daemon.address import SharedKey
    from vtlive.daemon.catalogue import Catalogue
    from vtlive.daemon.osc import attach_osc
    from vtlive.daemon.process import run_until_stopped
    from vtlive.daemon.protocol import LIMITS, Limits
    from vtlive.daemon.server import Server

    limits = Limits(streams=max_streams or LIMITS.streams)
    secret = sys.stdin.buffer.readline().strip() if child else None
    address = Address(events, frames, SharedKey(secret) if secret else keys)
    with (
        Server(address, Catalogue(model or (), lookahead), limits) as server,
        attach_osc(server, osc or (), osc_in),
    ):
        run_until_stopped(server, with_input=child)
