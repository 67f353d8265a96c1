import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vtlive.cli._daemon import EVENTS, FRAMES, Address, Events, FramesAt, Keys, Mute, ShareInput, StreamName
from vtlive.cli._input import Alphabet, PhoneMap, Tier, TimeUnit, Transcript, read_options
from vtlive.cli._options import Language, Lookahead


def play(
    file: Annotated[
        Path, Argument(metavar="FILE", help="An annotation, a sound, a recording, an npz or a fit folder.")
    ],
    speed: Annotated[float, Option(metavar="FACTOR", help="0.25 is four times slower.")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Repeat until Ctrl-C.")] = False,
    mute: Mute = False,
    stream: StreamName = "play",
    share_input: ShareInput = False,
    model: Annotated[str | None, Option(metavar="NAME", help="One of the daemon's models: see `status`.")] = None,
    lookahead: Lookahead = None,
    language: Language = None,
    tier: Tier = None,
    alphabet: Alphabet = None,
    time_unit: TimeUnit = None,
    phone_map: PhoneMap = None,
    transcript: Transcript = None,
    events: Events = EVENTS,
    frames: FramesAt = FRAMES,
    keys: Keys = None,
) -> None:
    """Stream a file into the daemon in real time, with its sound."""
    from vtlive.daemon.client import Client
    from vtlive.daemon.playback import play_source
    from vtlive.files.source import open_source

    options = read_options(tier, alphabet, language, time_unit, phone_map, transcript)
    source = open_source(file, options)
    if share_input and (speed != 1 or source.kind == "frames"):
        print("vtlive: --share-input shares only phones or sound that are played at speed 1", file=sys.stderr)
    with Client(Address(events, frames, keys)) as client:
        play_source(
            client,
            source,
            stream,
            model=model,
            lookahead_ms=lookahead,
            speed=speed,
            loop=loop,
            mute=mute,
            share_input=share_input,
        )
