"""The `vtlive` command. Each public module here holds one command: a function of the module's name.

A command imports what it needs inside its body, so that `--help` and `serve` start quickly.
"""

import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from vtlive.batch.stopping import unwinding_on_termination
from vtlive.errors import VtliveError


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("vtlive", version("vtlive"))
        raise typer.Exit


def _vtlive(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Speech from the inside, live: phonemes or sound in, a moving vocal tract out."""


def _commands() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_vtlive)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command()(getattr(importlib.import_module(f"{__name__}.{module.name}"), module.name))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    # Set before numpy loads. Our products are small, and its idle threads would spin on the core that clients need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a redirected Windows console cannot encode IPA
    try:
        with unwinding_on_termination():
            _commands()(arguments, prog_name="vtlive")
    except (VtliveError, OSError) as error:
        sys.exit(f"vtlive: {error}")
