from pathlib import Path
from typing import Annotated

from typer import Option

from vtlive.cli._daemon import EVENTS, FRAMES, Address, Events, FramesAt, Keys
from vtlive.cli._options import Model, Overwrite
from vtlive.errors import VtliveError


def studio(
    install_shortcut: Annotated[
        bool, Option("--install-shortcut", help="Put a shortcut with these options on the desktop, and stop.")
    ] = False,
    overwrite: Overwrite = False,
    model: Model = None,
    records: Annotated[
        Path | None, Option(metavar="DIR", help="Where clients' records are kept.  [default: your user data folder]")
    ] = None,
    join: Annotated[
        bool, Option("--join", help="Use the daemon at --events and --frames, whose subscribers then see the client.")
    ] = False,
    events: Events = EVENTS,
    frames: FramesAt = FRAMES,
    keys: Keys = None,
) -> None:
    """Open the speech therapy studio."""
    from vtlive.view.application import application, has_display, run_window

    if install_shortcut:
        from vtlive.studio.qt import launcher

        folders = {"--model": model, "--records": records, "--keys": keys if join else None}
        options = [word for name, path in folders.items() if path for word in (name, str(path.resolve()))]
        options += ["--join", "--events", events, "--frames", frames] if join else []
        for place in launcher.install_shortcut(options, overwrite):
            print(f"Made {place}")
        return
    if not has_display():
        raise VtliveError("there is no display to open the studio on")

    from vtlive.studio.qt.main_window import Studio
    from vtlive.studio.qt.session import Session
    from vtlive.studio.qt.style import failures_shown
    from vtlive.studio.store import Store

    application().setStyle("Fusion")
    with failures_shown(), Store(records) as store:
        run_window(Studio(Session(store, model, Address(events, frames, keys) if join else None)))
