"""Open Sound Control: frames out through mappings, and phones in. docs/osc.md is the reference."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from vtlive.daemon.osc.command_socket import CommandSocket
from vtlive.daemon.osc.destinations import Destinations
from vtlive.daemon.server import Server


@contextmanager
def attach_osc(server: Server, destinations: Sequence[str], listen: str | None = None) -> Iterator[None]:
    """Have a server send to each `[MAPPING@]HOST:PORT`, and take input at `[HOST:]PORT`."""
    with ExitStack() as stack:
        if destinations:
            sending = stack.enter_context(closing(Destinations(destinations, server.catalogue.channels)))
            server.outputs.append(sending.send)
        if listen is not None:
            commands = stack.enter_context(closing(CommandSocket(listen, server.submit)))
            # Text is prepared in a thread, which would otherwise keep a due frame waiting 5 ms at a time.
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(0.0002)
            server.add_input(commands.socket, commands.read)
            server.add_input(commands.bell, commands.resume)
        yield
