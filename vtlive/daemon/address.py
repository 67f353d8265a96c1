"""Where a daemon listens. It imports nothing heavy, so that the command line can take its defaults from here."""

from dataclasses import dataclass, field
from pathlib import Path

EVENTS = "tcp://127.0.0.1:5570"
FRAMES = "tcp://127.0.0.1:5571"


@dataclass(frozen=True)
class SharedKey:
    """One CURVE key for a private daemon and its clients, which is kept only in memory."""

    secret: bytes = field(repr=False)


@dataclass(frozen=True)
class Address:
    events: str = EVENTS
    frames: str = FRAMES
    keys: Path | SharedKey | None = None  # a path is this side's folder from `vtlive keys`
