"""Images and sound into MP4, WebM, GIF or a folder of PNG files."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from av.filter.context import FilterContext
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PySide6.QtGui import QImage

from vtlive.errors import VtliveError
from vtlive.view.painters.qpainter import pixels
from vtlive.view.video.clip import Sound
from vtlive.view.video.overwrite_mark import mark

_SEQUENCE_NAME = "frame-{:06d}.png"
_SOUND_RATE = 48000
_BT709 = 1
_CODECS = {
    ".mp4": ("libx264", {"preset": "veryfast", "crf": "19"}, "aac"),
    ".webm": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "26", "b": "0", "row-mt": "1"}, "libopus"),
}


def _frame(image: QImage, number: int, fps: Fraction, transparent: bool = False) -> av.VideoFrame:
    if transparent:
        image = image.convertToFormat(QImage.Format.Format_ARGB32)  # video's alpha is not premultiplied
    frame = av.VideoFrame.from_ndarray(pixels(image).copy(), "bgra")
    frame.pts, frame.time_base = number, 1 / fps
    return frame


def _open(path: Path, **options: str) -> OutputContainer:
    return av.open(str(path.absolute()), "w", container_options=options)  # absolute, so never taken for a URL


def write_movie(
    path: Path, images: Iterable[QImage], size: tuple[int, int], fps: Fraction, sound: Sound | None, transparent: bool
) -> None:
    codec, options, sound_codec = _CODECS[path.suffix.lower()]
    with _open(path, **({"movflags": "+faststart"} if codec == "libx264" else {})) as file:
        video = cast(av.VideoStream, file.add_stream(codec, fps, options))
        context, layout = video.codec_context, "yuva420p" if transparent else "yuv420p"
        context.width, context.height, context.pix_fmt = *size, layout
        context.colorspace = context.color_primaries = context.color_trc = _BT709
        context.color_range, context.thread_type = ColorRange.MPEG, "AUTO"
        audio = sound and cast(av.AudioStream, file.add_stream(sound_codec, _SOUND_RATE, layout="mono", bit_rate=96000))
        converter, sent = VideoReformatter(), 0
        for number, image in enumerate(images):
            frame = _frame(image, number, fps, transparent)
            frame = converter.reformat(
                frame, format=layout, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            file.mux(video.encode(frame))
            if sound and audio and len(piece := sound[0][sent : (number + 1) * sound[1] // fps]):
                block = av.AudioFrame.from_ndarray(piece[None], "flt", "mono")
                block.sample_rate, block.pts, block.time_base = sound[1], sent, Fraction(1, sound[1])
                file.mux(audio.encode(block))
                sent += len(piece)
        file.mux(video.encode(None))
        if audio:
            file.mux(audio.encode(None))


def _inlet(graph: av.filter.Graph, size: tuple[int, int], fps: Fraction) -> FilterContext:
    return graph.add_buffer(width=size[0], height=size[1], format=av.VideoFormat("bgra"), time_base=1 / fps)


def _palette(samples: Iterable[QImage]) -> av.VideoFrame:
    sheet = av.VideoFrame.from_ndarray(np.concatenate([pixels(image).copy() for image in samples]), "bgra")
    sheet.pts, sheet.time_base = 0, Fraction(1)
    graph = av.filter.Graph()
    graph.link_nodes(
        _inlet(graph, (sheet.width, sheet.height), Fraction(1)), graph.add("palettegen"), graph.add("buffersink")
    ).configure()
    graph.push(sheet)
    graph.push(None)
    return cast(av.VideoFrame, graph.pull())


def _indexed(
    images: Iterable[QImage], fps: Fraction, palette: av.VideoFrame, size: tuple[int, int]
) -> Iterator[av.VideoFrame]:
    graph = av.filter.Graph()
    pictures = _inlet(graph, size, fps)
    colours = _inlet(graph, (palette.width, palette.height), Fraction(1))
    use, sink = graph.add("paletteuse", "dither=none"), graph.add("buffersink")
    pictures.link_to(use, 0, 0)
    colours.link_to(use, 0, 1)
    use.link_to(sink)
    graph.configure()
    colours.push(palette)
    colours.push(None)
    for number, image in enumerate(images):
        pictures.push(_frame(image, number, fps))
        yield cast(av.VideoFrame, sink.pull())


def write_gif(
    path: Path, images: Iterable[QImage], size: tuple[int, int], fps: Fraction, samples: Iterable[QImage]
) -> None:
    """One palette, from the samples, serves every frame: the file then stores only what changes."""
    with _open(path) as file:
        video = cast(av.VideoStream, file.add_stream("gif", fps))
        context = video.codec_context
        context.width, context.height, context.pix_fmt = *size, "pal8"
        for frame in _indexed(images, fps, _palette(samples), size):
            file.mux(video.encode(frame))
        file.mux(video.encode(None))


def write_png(path: Path, image: QImage) -> None:
    if not image.save(str(path)):
        raise VtliveError(f"cannot write in {path.parent}: check its permissions and free space")


def write_sequence(folder: Path, images: Iterable[QImage]) -> None:
    folder.mkdir()
    for number, image in enumerate(images):
        write_png(path := folder / _SEQUENCE_NAME.format(number), image)
        mark(path)
