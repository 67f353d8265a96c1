from vtlive.view.picture.cues import Cues

__all__ = ["Cues"]
