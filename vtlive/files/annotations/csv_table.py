"""CSV and other delimited text, under a header."""

from collections.abc import Iterator
from pathlib import Path

from vtlive.files.annotations.columns import HEADINGS, IGNORED, is_complete, no_columns, table_entries
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.table import find_header, read_rows


def has_header(path: Path) -> bool:
    return find_header(read_rows(path), HEADINGS, is_complete, IGNORED)[0] is not None


def read_csv(path: Path) -> Iterator[Entry | Declared]:
    header, rows = find_header(read_rows(path), HEADINGS, is_complete, IGNORED)
    if header is None:
        raise no_columns(
            [find_header(rows, HEADINGS, lambda header: header.at.keys() & {"word", "letter"}, IGNORED)[0]]
        )
    return table_entries(header, rows, Declared())
