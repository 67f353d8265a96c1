"""Tables as spreadsheets save them: any of the usual separators, padding, empty rows, and a title above the header."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.text import read_lines

_SAMPLE_LINES = 50
_TITLE_ROWS = 30
_MAX_COLUMNS = 1000  # that are searched for names

Row = tuple[int, list[str]]  # its line's number, and its cells


def separator_of(path: Path) -> str | None:
    """The separator that the most lines have, if any line has one."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in islice(read_lines(path), _SAMPLE_LINES)]
    if lines and re.fullmatch(r"sep=.\n", lines[0]):
        return lines[0][4]
    # A comma is last because it loses a tie: it may be a decimal mark.
    counts = Counter({mark: sum(mark in line.strip(" \n") for line in lines) for mark in "\t;,"})
    mark, count = counts.most_common(1)[0]
    return mark if count else None


def read_rows(path: Path, separator: str | None = None) -> Iterator[Row]:
    """Each row that holds anything, with its cells stripped. A header is a row like any other."""
    reader = csv.reader(read_lines(path), delimiter=separator or separator_of(path) or ",", skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith(("sep=", "```")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise VtliveError(f"line {reader.line_num}: {error}") from None


def words_of(heading: str) -> list[str]:
    """The same for `Start (ms)`, `start_ms` and `startMs`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|M?S$)", " ", unicodedata.normalize("NFKC", heading[:80]))
    return re.findall(r"[^\W_]+", spaced.casefold())


@lru_cache(maxsize=4096)  # a batch's files have the same headers
def _rank(name: str, patterns: str) -> int:
    return next((rank for rank, pattern in enumerate(patterns.split(", "), 1) if re.fullmatch(pattern, name)), 0)


class TableHeader:
    """A row taken as the names of columns.

    `headings` gives each field the patterns of its names, best first and parted by commas. They are matched with a
    cell's words, less the `ignored` ones, with or without what it has in brackets.
    """

    def __init__(self, cells: list[str], headings: Mapping[str, str], ignored: Iterable[str] = ()) -> None:
        self.cells, skipped = cells, set(ignored)
        names = [
            (at, " ".join(word for word in words_of(text) if word not in skipped))
            for at, cell in enumerate(cells[:_MAX_COLUMNS])
            for text in {cell, cell.partition("(")[0]}
        ]
        self.at: dict[str, int] = {}  # the column of each field that it has
        for field, patterns in headings.items():
            ranked = [
                (rank, at) for at, name in names if (rank := _rank(name, patterns)) and at not in self.at.values()
            ]
            if ranked:
                self.at[field] = min(ranked)[1]

    def fields(self, cells: list[str]) -> dict[str, str]:
        return {field: cells[at] if at < len(cells) else "" for field, at in self.at.items()}


def find_header(
    rows: Iterable[Row], headings: Mapping[str, str], fits: Callable[[TableHeader], object], ignored: Iterable[str] = ()
) -> tuple[TableHeader | None, Iterator[Row]]:
    """The first row that `fits`, and the rows below it but for its repeats; or no header, and every row."""
    rows = iter(rows)
    top = list(islice(rows, _TITLE_ROWS))
    for below, (_, cells) in enumerate(top, 1):
        if fits(header := TableHeader(cells, headings, ignored)):
            return header, (row for row in chain(top[below:], rows) if row[1] != cells)
    return None, chain(top, rows)
