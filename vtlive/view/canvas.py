"""The scene on a VisPy canvas."""

from typing import Any

import numpy as np
from vispy import app, gloo

from vtlive.view.painters.qpainter import pixels
from vtlive.view.scene import Scene

_MOST_PIXELS = 2880 * 1800  # a larger canvas is painted at this size, and the graphics card scales it
_VERTEX = """
attribute vec2 corner;
varying vec2 place;
void main() { place = vec2(0.5, -0.5) * corner + 0.5; gl_Position = vec4(corner, 0.0, 1.0); }
"""
_FRAGMENT = """
uniform sampler2D picture;
varying vec2 place;
void main() { gl_FragColor = vec4(texture2D(picture, place).bgr, 1.0); }
"""


class SceneCanvas(app.Canvas):
    """Draws a scene as one texture. VisPy's own polygons are triangulated in Python, and its font has no IPA."""

    def __init__(self, scene: Scene, **options: Any) -> None:
        self.scene = scene
        self._texture = gloo.Texture2D((1, 1, 4))
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._program["corner"] = np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)
        self._program["picture"] = self._texture
        super().__init__(app="pyside6", config={"depth_size": 0}, **options)

    def on_draw(self, _event: object) -> None:
        width, height = (max(side, 1) for side in self.physical_size)
        share = min(1.0, (_MOST_PIXELS / (width * height)) ** 0.5)
        image = self.scene.image(round(share * width), round(share * height))
        self._texture.interpolation = "nearest" if share == 1 else "linear"
        self._texture.set_data(pixels(image))
        gloo.set_viewport(0, 0, width, height)
        self._program.draw("triangles")  # which uploads the texture, while `image` still holds its pixels
