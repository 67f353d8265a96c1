from vtlive.view.picture.traces import SPAN_FRAMES

__all__ = ["SPAN_FRAMES"]
