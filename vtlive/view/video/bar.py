"""A progress bar over the frames of one video."""

from vtlive.batch.progress import progress_bar as frame_bar

__all__ = ["frame_bar"]
