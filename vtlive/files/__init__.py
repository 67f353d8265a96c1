"""What users keep on disk: annotations and transcripts in, exports and recordings in and out."""

from vtlive.files.annotations.annotation import read_phones

__all__ = ["read_phones"]
