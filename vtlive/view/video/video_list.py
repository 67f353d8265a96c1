"""A CSV list of videos: a whole course from one command."""

import logging
import re
import unicodedata
from dataclasses import replace
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path, PureWindowsPath

from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.table import TableHeader, find_header, read_rows, words_of
from vtlive.files.text import LOST_LETTERS, lost_letters
from vtlive.view.video.render_jobs import ClipSource, RenderJob

_OF_AN_INPUT = ("input", "say", "ipa", "audio", "title")
COLUMNS = ("output", *_OF_AN_INPUT, *(f"{name}2" for name in _OF_AN_INPUT), "language", "speed", "hold", "at")
_FORMAT = re.compile(r"\.[a-zA-Z][a-zA-Z0-9]{2,3}")  # not the end of "lesson 1.2" or "Dr. Who"
_HEADINGS = {name: name.replace("2", " ?2") for name in COLUMNS}


def read_course(path: Path, defaults: RenderJob) -> list[RenderJob]:
    """A job for each row, writing under `defaults.out`. One bad row refuses the list, before anything is drawn.

    An input in `defaults` gives its title to the rows that have none.
    """
    with naming(path):
        header, rows = find_header(read_rows(path), _HEADINGS, lambda header: "output" in header.at)
        if header is None:
            raise VtliveError("no row names the columns: it needs 'output', and one of 'input', 'say' and 'ipa'")
        _check_unused(header, path)
        jobs, lines = [], dict[str, int]()
        for line, cells in rows:
            try:
                if any(cell and not name for name, cell in zip_longest(header.cells, cells)):
                    raise VtliveError("a cell has no column; put text that holds a comma in quotes")
                job = _job({name: cell for name, cell in header.fields(cells).items() if cell}, path.parent, defaults)
                job.options.check(job.out)
                if (first := lines.setdefault(unicodedata.normalize("NFC", str(job.out)).casefold(), line)) != line:
                    raise VtliveError(f"line {first} already writes {job.out.name}")
            except VtliveError as error:
                raise VtliveError(f"line {line}: {error}") from None
            jobs.append(job)
        if not jobs:
            raise VtliveError("it lists no videos")
        return jobs


def _check_unused(header: TableHeader, path: Path) -> None:
    """Columns of the user's own are left alone, unless they look like a slip."""
    for name in (cell for at, cell in enumerate(header.cells) if cell and at not in header.at.values()):
        if twice := list(TableHeader([name], _HEADINGS).at):
            raise VtliveError(f"the column '{twice[0]}' comes twice")
        if meant := get_close_matches("".join(words_of(name)), set(COLUMNS) - set(header.at), 1, 0.65):
            raise VtliveError(f"there is no column '{name}': rename it, perhaps to '{meant[0]}'")
        logging.getLogger(__name__).warning("%s: the column '%s' is not used", path, name)


def _job(row: dict[str, str], folder: Path, defaults: RenderJob) -> RenderJob:
    name = PureWindowsPath(row.get("output", ""))  # which reads both kinds of slash
    if not name.parts or name.anchor or ".." in name.parts:
        raise VtliveError("'output' must be a name inside the output folder")
    out = defaults.out.joinpath(*name.parts)
    for column in ("ipa", "ipa2", "hold", "say", "say2"):
        if lost_letters(cell := row.get(column, ""), ipa=not column.startswith("say")):
            raise VtliveError(f"the {'?' if '?' in cell else cell[:40]!r} in '{column}' shows that it {LOST_LETTERS}")
    inputs = [_input(row, "", folder)]
    if any(f"{name}2" in row for name in _OF_AN_INPUT):
        inputs.append(_input(row, "2", folder))
    for default in defaults.inputs:
        inputs = [replace(each, title=default.title) if each.title is None else each for each in inputs]
    video = replace(
        defaults.video,
        speed=_number(row, "speed") if "speed" in row else defaults.video.speed,
        at_s=_number(row, "at") if "at" in row else defaults.video.at_s,
        hold=tuple(row["hold"].split()) if "hold" in row else defaults.video.hold,
    )
    reading = replace(defaults.reading, language=row.get("language", defaults.reading.language))
    out = out if _FORMAT.fullmatch(out.suffix) else out.with_name(f"{out.name}.mp4")
    return replace(defaults, inputs=tuple(inputs), out=out.absolute(), video=video, reading=reading)


def _input(row: dict[str, str], number: str, folder: Path) -> ClipSource:
    file, text, ipa, audio, title = (row.get(name + number) for name in _OF_AN_INPUT)
    if [file, text, ipa].count(None) != 2:
        raise VtliveError(f"fill exactly one of input{number}, say{number} and ipa{number}")
    paths = [None if name is None else (folder / name).absolute() for name in (file, audio)]
    for path in paths:
        if path is not None and not path.exists():
            raise VtliveError(f"there is no {path}")
    return ClipSource(paths[0], text, ipa, paths[1], title)


def _number(row: dict[str, str], column: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", row[column]).replace(",", "."))
    except ValueError:
        raise VtliveError(f"'{column}' must be a number, not '{row[column]}'") from None
