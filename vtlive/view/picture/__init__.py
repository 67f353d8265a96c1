"""Frames and a `Look` in, a display list out. Nothing here loads Qt."""
