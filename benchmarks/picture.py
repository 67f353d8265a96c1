"""The cost of a frame in the window, beside the same shapes as VisPy Polygons, the size of a
display list, and the speed of video.

Run it on a display, or under `xvfb-run -s "-screen 0 1600x1000x24"` for software GL.
"""

import os
import tempfile
import time
import zlib
from pathlib import Path

import msgspec
import numpy as np
from PySide6.QtTest import QTest
from vispy import gloo, scene

from vtlive.engine import Frames
from vtlive.phones.speak import speak
from vtlive.view.application import application
from vtlive.view.look import PALETTES, Look
from vtlive.view.picture.artwork import backdrop
from vtlive.view.picture.composer import Composer
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.display_list import Group
from vtlive.view.picture.head import Head
from vtlive.view.picture.posture import Posture
from vtlive.view.video import Clip, VideoOptions, render_video
from vtlive.view.widget import SceneWidget

SIZE = (1280, 720)
TEXT = "She had your dark suit in greasy wash water all year. Don't ask me to carry an oily rag like that."
WARM_UP = 5


def timed(draw, rows):
    """Wall and CPU milliseconds of each call, (calls, 2)."""
    costs = []
    for row in rows:
        start = time.perf_counter(), time.process_time()
        draw(row)
        costs.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return 1000 * np.array(costs)


def report(name, costs):
    wall, cpu = np.median(costs, axis=0)
    print(f"{name:32} median {wall:7.1f} ms, 99 % {np.percentile(costs[:, 0], 99):7.1f} ms, CPU {cpu:7.1f} ms")
    return wall, cpu


def window(frames, look, canvas=""):
    """From a new frame to the screen, in the real widget."""
    os.environ["VTLIVE_CANVAS"] = canvas
    widget = SceneWidget(look)
    widget.resize(*SIZE)
    widget.show()
    QTest.qWaitForWindowExposed(widget)

    def draw(row):
        widget.show_frames(frames[row : row + 1])
        application().processEvents()

    costs = timed(draw, range(WARM_UP + 200))[WARM_UP:]
    widget.close()
    return costs


def polygons(frames):
    """Only the filled shapes that move are set again; there are no lines and no text."""
    canvas = scene.SceneCanvas(size=SIZE, show=True, app="pyside6")
    view = canvas.central_widget.add_view(camera=scene.PanZoomCamera((-132, -116, 192, 208), aspect=1))

    def filled(row):
        head = Head(Posture.last_of(frames[row : row + 1]))
        signs = [shape for group in Cues(head.pose, head).signs(0) for shape in group.items]
        return head, [shape for shape in head.shapes() + signs if shape.fill]

    def add(shape):
        return scene.Polygon(shape.points, color=PALETTES["light"][shape.fill], parent=view.scene)

    for shape in backdrop(filled(0)[0].wall):
        if shape.fill:
            add(shape)
    moving, failures = [], []

    def draw(row):
        for number, shape in enumerate(filled(row)[1]):
            try:
                if number < len(moving):
                    moving[number].pos = shape.points
                else:
                    moving.append(add(shape))
            except Exception as error:  # VisPy's triangulation gives up on some outlines, which only saves it time
                failures.append(error)
        canvas.set_current()
        canvas.events.draw()
        gloo.finish()

    costs = timed(draw, np.linspace(20, len(frames) - 20, 7).astype(int))[2:]
    canvas.close()
    if failures:
        print(f"VisPy could not triangulate {len(failures)} shapes")
    return costs


def kilobytes_a_second(frames, look):
    """At 55 display lists a second: still groups once, points as steps of 1/16 mm or pixel, and one deflate stream."""
    composer, sent, stream, total = Composer(look), set(), zlib.compressobj(), 0

    def unsent(item):
        if not isinstance(item, Group):
            return item
        known = item.still and item.still in sent
        sent.add(item.still)
        return msgspec.structs.replace(item, items=[] if known else [unsent(each) for each in item.items])

    def steps(points):
        return np.diff(np.rint(16 * points), axis=0, prepend=0).astype("<i2").T.tobytes()

    for row in range(len(frames)):
        composer.show(frames[row : row + 1])
        packed = msgspec.msgpack.encode([unsent(item) for item in composer.compose(*SIZE).items], enc_hook=steps)
        total += len(stream.compress(packed) + stream.flush(zlib.Z_SYNC_FLUSH))
    return 55 * total / len(frames) / 1000


def main():
    application(windows=True)
    clip = Clip.of_speech(speak(TEXT))
    frames = Frames.join(list(clip.runs()))
    ours = report("anatomy", window(frames, Look()))
    report("anatomy with labels and traces", window(frames, Look(labels=True, traces=True)))
    report("contours", window(frames, Look(style="contours")))
    report("anatomy, VTLIVE_CANVAS=vispy", window(frames, Look(), "vispy"))
    theirs = report("the same shapes as Polygons", polygons(frames))
    print(f"faster than Polygons by {theirs[0] / ours[0]:.0f} times (CPU: {theirs[1] / ours[1]:.0f})")
    for name, look in (("anatomy", Look()), ("with labels and traces", Look(labels=True, traces=True))):
        print(f"display lists, {name}: {kilobytes_a_second(frames, look):.0f} kB/s")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("out.mp4", "out.webm", "out.gif"):
            options = VideoOptions(SIZE, look=Look(transparent=name == "out.webm"))
            wall, cpu = timed(lambda path, options=options: render_video([clip], path, options), [Path(folder, name)])[
                0
            ]
            print(f"{name} at 720p, 30 fps: {1000 * clip.duration_s / wall:.2f} times real time", end=" ")
            print(f"(on one core's CPU time: {1000 * clip.duration_s / cpu:.2f})")


if __name__ == "__main__":
    main()
