"""Videos and stills of the scene. They need no display."""

from vtlive.view.video.clip import Clip
from vtlive.view.video.options import VideoOptions
from vtlive.view.video.render import render_video

__all__ = ["Clip", "VideoOptions", "render_video"]
