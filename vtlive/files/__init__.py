"""Annotation readers, exports and recordings."""

from vtlive.files.annotations.annotation import read_phones

__all__ = ["read_phones"]
