from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vtlive.cli._options import Overwrite


def keys(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to keep the keys.")] = Path("keys"),
    client: Annotated[str, Option(metavar="NAME", help="The client to admit. Run again for each one.")] = "client",
    overwrite: Overwrite = False,
) -> None:
    """Make the CURVE keys that a daemon needs to serve other machines."""
    from vtlive.daemon.keys import DAEMON, make_keys

    make_keys(folder, client, overwrite)
    print(f"Start, or restart, the daemon with   --keys {folder / DAEMON}")
    print(f"Give the client its folder, and use  --keys {folder / client}")
