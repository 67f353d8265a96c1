"""Clips to a file, in the format that its suffix names."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from PySide6.QtGui import QImage, QPainter

from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output, holds_only, refuse_existing, refuse_inputs
from vtlive.view.look import Look
from vtlive.view.painters.lettering import line_outline, line_width
from vtlive.view.painters.qpainter import blank_image
from vtlive.view.painters.svg import svg_document
from vtlive.view.scene import Scene
from vtlive.view.video import encode
from vtlive.view.video.clip import Clip, Reel
from vtlive.view.video.mark import is_rendered, mark
from vtlive.view.video.pacing import Pacing, holds_s, middle_s, sound_track

STILLS = (".png", ".svg")
SUFFIXES = (".mp4", ".webm", ".gif", *STILLS)
_LIMITS = {"speed": (0.1, 4), "hold_s": (0.05, 30)}
_FPS = (1, 120)
_NTSC = [Fraction(1000 * whole, 1001) for whole in (24, 30, 48, 60, 120)]
_SIDES_PX = (32, 7680)
_FASTEST_GIF = 50  # browsers slow a faster one down to 10 frames a second
_TURN_S = 0.3  # between the two clips of a pair
_PALETTE_SAMPLES = 12

FramesDone = Callable[[int, int], object]  # frames done, and in all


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


def refuse_replacing(path: Path, overwrite: bool, inputs: Iterable[Path | None]) -> None:
    """Before any work is done: refuse an input, a user's own file, and without `overwrite` our own."""
    refuse_inputs(path, inputs)
    if not path.suffix and path.exists() and not (path.name and is_rendered(path)):
        raise VtliveError(
            f"{path} exists and is no PNG sequence of vtlive's: name a new folder, or a file such as out.mp4"
        )
    refuse_existing(path, overwrite or holds_only(path, ""), is_rendered)


class _Stage:
    """The clips' scenes, side by side."""

    def __init__(self, clips: Sequence[Clip], options: VideoOptions) -> None:
        self._size, self._look = options.size, options.look
        self._reels, self._scenes = [Reel(clip) for clip in clips], [Scene(options.look) for _ in clips]
        for scene, clip in zip(self._scenes, clips, strict=True):
            scene.kind, scene.title, scene.target, scene.region = clip.kind, clip.title, clip.target, clip.region
        edges = [self._size[0] * number // len(clips) for number in range(len(clips) + 1)]
        self._places = list(zip(self._scenes, pairwise(edges), strict=True))

    def _show(self, instants_s: Sequence[float], clock_s: float) -> None:
        """Instants may not go back from one call to the next."""
        for scene, reel, at_s in zip(self._scenes, self._reels, instants_s, strict=True):
            frames, row = reel.around(at_s)
            scene.show(frames, scene.kind, row)
            scene.clock_s = clock_s

    def _paint(self, painter: QPainter) -> None:
        for scene, (left, right) in self._places:
            painter.save()
            painter.translate(left, 0)
            scene.paint(painter, right - left, self._size[1])
            painter.restore()

    def image(self, instants_s: Sequence[float], clock_s: float) -> QImage:
        image = blank_image(*self._size, self._look.transparent)
        self._show(instants_s, clock_s)
        with QPainter(image) as painter:
            self._paint(painter)
        return image

    def svg(self, instants_s: Sequence[float]) -> bytes:
        self._show(instants_s, 0)
        pages = [scene.compose(right - left, self._size[1]) for scene, (left, right) in self._places]
        return svg_document(pages, line_width, line_outline)


def render_video(
    clips: Sequence[Clip],
    path: Path | str,
    options: VideoOptions | None = None,
    overwrite: bool = False,
    progress: FramesDone | None = None,
) -> None:
    """Write one clip, or two side by side. A path without a suffix becomes a folder of PNG files."""
    path, options = Path(path), options or VideoOptions()
    options.check(path)
    refuse_replacing(path, overwrite, [file for clip in clips for file in clip.files])
    if len(clips) not in (1, 2):
        raise VtliveError(f"a video shows one input, or two side by side, not {len(clips)}")
    holds = holds_s(clips, options.hold)
    try:
        with atomic_output(path, overwrite or holds_only(path, ""), is_rendered) as partial:
            if path.suffix.lower() in STILLS:
                _write_still(clips, partial, options, holds)
            else:
                _write_moving(clips, partial, options, holds, progress)
            if path.suffix:
                mark(partial)
    except av.FFmpegError as error:
        raise VtliveError(f"cannot write {path}: {error.strerror}") from error


def _write_still(clips: Sequence[Clip], path: Path, options: VideoOptions, holds: list[list[float]]) -> None:
    longest_s = max(clip.duration_s for clip in clips)
    instants_s = [held[0] if held else middle_s(clip) for clip, held in zip(clips, holds, strict=True)]
    if options.at_s is not None:
        if not 0 <= options.at_s <= longest_s:
            raise VtliveError(f"--at must be from 0 to {longest_s:.2f}, the input's length in seconds")
        instants_s = [options.at_s] * len(clips)
    stage = _Stage(clips, options)
    if path.suffix.lower() == ".svg":
        path.write_bytes(stage.svg(instants_s))
    else:
        encode.write_png(path, stage.image(instants_s, 0))


def _write_moving(
    clips: Sequence[Clip], path: Path, options: VideoOptions, holds: list[list[float]], progress: FramesDone | None
) -> None:
    pacings = [Pacing(clip, options.speed, held, options.hold_s) for clip, held in zip(clips, holds, strict=True)]
    if len(clips) == 2 and all(clip.sound for clip in clips) and not options.together:
        pacings[1] = replace(pacings[1], start_s=pacings[0].end_s + _TURN_S)
    fps = options.frame_rate
    count = math.ceil(max(pacing.end_s for pacing in pacings) * fps - 1e-6)
    video_s = np.arange(count) / float(fps)
    instants_s = np.stack([pacing.instants_s(video_s) for pacing in pacings], axis=1)

    def images(step: int = 1) -> Iterator[QImage]:
        stage = _Stage(clips, options)
        for number in range(0, count, step):
            yield stage.image(instants_s[number].tolist(), video_s[number])
            if progress and step == 1:
                progress(number + 1, count)

    if not path.suffix:
        encode.write_sequence(path, images())
    elif path.suffix.lower() == ".gif":
        encode.write_gif(path, images(), options.size, fps, images(max(2, count // _PALETTE_SAMPLES)))
    else:
        sound = sound_track(pacings, count / float(fps))
        encode.write_movie(path, images(), options.size, fps, sound, options.look.transparent)
