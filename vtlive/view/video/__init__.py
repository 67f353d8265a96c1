"""Videos and stills of the scene. They need no display."""

from vtlive.view.video.clip import Clip
from vtlive.view.video.compose import VideoOptions, render_video

__all__ = ["Clip", "VideoOptions", "render_video"]
