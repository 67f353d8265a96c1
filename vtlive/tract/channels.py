"""The numbers that a frame holds beside its contours.

To add one, give it a row here and give a model's state a value of that name. Models, frames, files and messages all
carry their channels' names, so what was made without it still opens.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

MAX_CHANNELS = 256
_OTHER_COLUMNS = (
    "time_s",
    "phone",
    "model",
    "lookahead_ms",
    "recipe",
    "format_version",
    "gap",
    "gaps",
    "missing_frames",
)


class Channel(NamedTuple):
    kind: Literal["tract variable", "signal"]
    usual: tuple[float, float]  # the range that speech keeps to, from which OSC scales


CHANNELS = {
    "LA": Channel("tract variable", (0, 20)),
    "LP": Channel("tract variable", (8, 24)),
    "TTCD": Channel("tract variable", (0, 25)),
    "TTCL": Channel("tract variable", (0, 50)),
    "TBCD": Channel("tract variable", (0, 20)),
    "TBCL": Channel("tract variable", (35, 95)),
    "VEL": Channel("tract variable", (0, 8)),
    "GLO": Channel("tract variable", (0, 6)),
    "lateral": Channel("signal", (0, 1)),
    "voicing": Channel("signal", (0, 1)),
    "confidence": Channel("signal", (0, 1)),
    "pitch_hz": Channel("signal", (0, 500)),
    "level_db": Channel("signal", (-90, 0)),
}
TRACT_VARIABLES = tuple(name for name, channel in CHANNELS.items() if channel.kind == "tract variable")
SIGNALS = tuple(name for name, channel in CHANNELS.items() if channel.kind == "signal")

# What data holds that does not name its channels, as release 0.1.0 stored it. These never change.
UNNAMED_VARIABLES = ("LA", "LP", "TTCD", "TTCL", "TBCD", "TBCL", "VEL", "GLO")
UNNAMED_SIGNALS = ("lateral", "voicing", "confidence", "pitch_hz", "level_db")


def check_channel_names(names: Sequence[str]) -> None:
    """A file may name channels that are not in the table. They become columns, keys and addresses, so must be plain."""
    if len(names) > MAX_CHANNELS:
        raise ValueError(f"it names more than {MAX_CHANNELS} channels")
    for at, name in enumerate(names):
        if name in (*names[:at], *_OTHER_COLUMNS) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,31}", name):
            raise ValueError(
                f"one of its channels is named {name[:40]!r}; each needs a name that nothing else in an export has, "
                "of up to 32 letters, digits and underscores"
            )
