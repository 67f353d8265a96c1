"""Clips to a file, in the format that its suffix names."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from PySide6.QtGui import QImage, QPainter, QTransform

from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output, holds_only, refuse_existing, refuse_inputs
from vtlive.files.owner_only import make_private_file
from vtlive.view.painters.lettering import line_outline, line_width
from vtlive.view.painters.qpainter import blank_image
from vtlive.view.painters.svg import svg_document
from vtlive.view.scene import Scene
from vtlive.view.video import encode
from vtlive.view.video.clip import Clip, Reel
from vtlive.view.video.options import STILLS, VideoOptions
from vtlive.view.video.overwrite_mark import is_rendered, mark
from vtlive.view.video.pacing import Pacing, holds_s, middle_s, sound_track

_TURN_S = 0.3  # between the two clips of a pair
_PALETTE_SAMPLES = 12

FramesDone = Callable[[int, int], object]  # frames done, and in all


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

    def image(self, instants_s: Sequence[float], clock_s: float) -> QImage:
        image = blank_image(*self._size, self._look.transparent)
        self._show(instants_s, clock_s)
        with QPainter(image) as painter:
            for scene, (left, right) in self._places:
                painter.setTransform(QTransform.fromTranslate(left, 0))
                scene.paint(painter, right - left, self._size[1])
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
        if any(clip.private for clip in clips):
            make_private_file(path)
        sound = sound_track(pacings, count / float(fps))
        encode.write_movie(path, images(), options.size, fps, sound, options.look.transparent)
