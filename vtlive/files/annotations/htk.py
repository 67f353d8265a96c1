"""A start, an end and a label on each line: HTK, HTS, TIMIT and Audacity."""

import re
from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import NUMBER, Declared, Entry, time_value
from vtlive.files.text import read_lines

_IN_CONTEXT = re.compile(r"[^-+]+-([^-+]+)\+.+|[^-+]+-([^-+]+)|([^-+]+)\+[^-+]+")  # l-phone+r, l-phone, phone+r
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|NAME\?|NUM!|REF!|VALUE!)")
_STATE = re.compile(r"\[(\d+)\]$")


def _fields(line: str) -> list[str]:
    """Audacity parts its fields with tabs, so a label may have spaces. What follows HTK's label is not part of it."""
    fields, cells = line.split(), [cell.strip() for cell in line.split("\t", 3)]
    spaced = len(fields) > 3 and cells[:2] == fields[:2] and cells[2] and not NUMBER.fullmatch(fields[3])
    return cells if spaced else fields


def read_htk(path: Path) -> Iterator[Entry | Declared]:
    yield Declared(usual_alphabet="arpabet" if path.suffix.lower() == ".phn" else None)
    tier = ""
    held: Entry | None = None  # until it is known that the next line is not a later state of the same phone
    for number, line in enumerate(read_lines(path), 1):
        fields = _fields(line)
        if fields and _SPREADSHEET_ERROR.fullmatch(fields[0]):  # which is no comment
            raise VtliveError(f"line {number}: {fields[0]!r} is not a time")
        if not fields or fields[0].startswith(("#", ";", "\\")):  # Audacity's lines of frequencies have a backslash
            continue
        if len(fields) == 1 and fields[0].startswith(('"', ".")) and not NUMBER.fullmatch(fields[0]):
            tier = fields[0].strip('"')  # a master label file names each utterance, and ends it with a full stop
            continue
        if len(fields) < 2 or not NUMBER.fullmatch(fields[0]):
            raise VtliveError(
                f"line {number}: expected a start, an end and a label. Text with no times needs its sound: "
                "give the audio file, with --transcript"
            )
        start, end, label = time_value(fields[0], number), time_value(fields[1], number), "".join(fields[2:3])
        state = _STATE.search(label)
        if held and state and int(state[1]) > 2:  # HTS numbers a phone's states from 2
            held = held._replace(end=end)
            continue
        if held:
            yield held
        label = _STATE.sub("", label)
        context = None if label.lower() == "ax-h" or "_" in label.split("/")[0][:3] else _IN_CONTEXT.fullmatch(label)
        held = Entry(tier, context[context.lastindex or 0] if context else label, start, end, number)
    if held:
        yield held
