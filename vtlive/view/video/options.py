"""What a user can choose about a video, and which choices suit each format."""

import math
import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.view.look import Look

STILLS = (".png", ".svg")
SUFFIXES = (".mp4", ".webm", ".gif", *STILLS)
_LIMITS = {"speed": (0.1, 4), "hold_s": (0.05, 30)}
_FPS = (1, 120)
_NTSC = [Fraction(1000 * whole, 1001) for whole in (24, 30, 48, 60, 120)]
_SIDES_PX = (32, 7680)
_FASTEST_GIF = 50  # browsers slow a faster one down to 10 frames a second


@dataclass(frozen=True)
class VideoOptions:
    size: tuple[int, int] = (1280, 720)
    fps: float | Fraction | str = 30  # such as 25, 29.97 or "30000/1001"
    speed: float = 1.0
    look: Look = field(default_factory=Look)
    hold: tuple[str, ...] = ()  # IPA phones to pause on
    hold_s: float = 1.0
    together: bool = False  # two clips that both have sound otherwise take turns
    at_s: float | None = None  # of a still; otherwise its first held phone, or its middle

    @property
    def frame_rate(self) -> Fraction:
        """The exact `fps`: 29.97 stands for 30000/1001, and 23.976 or 23.98 for 24000/1001."""
        try:
            frames, _, seconds = str(self.fps).replace(",", ".").partition("/")
            fps = float(frames) / float(seconds or 1)
        except (ValueError, ZeroDivisionError):
            fps = math.nan
        if not _FPS[0] <= fps <= _FPS[1]:
            raise VtliveError(f"the fps must be from {_FPS[0]} to {_FPS[1]}, such as 25 or 29.97, not {self.fps}")
        return next((rate for rate in _NTSC if abs(rate - fps) < 0.005), Fraction(fps).limit_denominator(1001))

    def check(self, path: Path) -> None:
        """Refuse options that do not suit the format. What is at the path is for `refuse_replacing` to judge."""
        suffix, fps = path.suffix.lower(), self.frame_rate
        if (suffix and suffix not in SUFFIXES) or (suffix == ".png" and re.search(r"%\d*d", path.name)):
            raise VtliveError(f"{path}: give a name that ends in {' '.join(SUFFIXES)}, or a folder for a PNG sequence")
        for name, (low, high) in _LIMITS.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise VtliveError(f"the {name.removesuffix('_s')} must be from {low:g} to {high:g}, not {value:g}")
        if not all(_SIDES_PX[0] <= side <= _SIDES_PX[1] for side in self.size):
            raise VtliveError("the width and the height must each be from {} to {} pixels".format(*_SIDES_PX))
        if suffix in (".mp4", ".webm") and any(side % 2 for side in self.size):
            raise VtliveError("a video's width and height must be even, not {}x{}".format(*self.size))
        if suffix in (".mp4", ".gif") and self.look.transparent:
            raise VtliveError(f"{suffix} has no smooth transparency: use .webm, .png or .svg")
        if suffix == ".gif" and fps > _FASTEST_GIF:
            raise VtliveError(f"a GIF plays at most {_FASTEST_GIF} frames a second")
        if self.at_s is not None and suffix not in STILLS:
            raise VtliveError("--at picks the instant of a still: give a name that ends in .png or .svg")
