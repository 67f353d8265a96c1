"""Frames as npz, CSV or Parquet, each carrying what made it."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vtlive.engine.frames import Frames
from vtlive.errors import VtliveError
from vtlive.extras import import_extra
from vtlive.files.frames_file import FORMAT_VERSION, about_own_npz, peek, write_frames
from vtlive.files.output import atomic_output
from vtlive.tract import POINTS

About = Mapping[str, str | float]
_CSV_ABOUT = ("model", "lookahead_ms", "recipe", "format_version")
_CSV_GAPS = ("gaps", "missing_frames", "gap")  # a recording's last columns: two totals, and the frame's own mark
_CSV_POINT = re.compile(r"[a-z-]+_[xy]\d+_mm")
_ROW_GROUP_RUNS = 8


def _as_text(value: str | float) -> str:
    """A cell that a spreadsheet shows and does not run."""
    text = str(value)
    cell = io.StringIO()
    csv.writer(cell).writerow(["'" * text.startswith(tuple("=+-@\t\r")) + text])
    return cell.getvalue().removesuffix("\r\n") if text else ""


def _number_rows(numbers: np.ndarray, decimals: int) -> list[str]:
    """Each row of (T, N) as cells, empty for NaN. The JSON encoder prints numbers several times faster than Python."""
    text = msgspec.json.encode(numbers.astype(np.float64).round(decimals).tolist()).decode()
    return text[2:-2].replace("null", "").split("],[")


def write_csv(
    path: Path, runs: Iterable[Frames], about: About, overwrite: bool = False, variables_only: bool = False
) -> int:
    """A row a frame. The byte-order mark is for Excel, which garbles IPA without it."""
    about = {**about, "format_version": FORMAT_VERSION}
    count = 0
    with (
        atomic_output(path, overwrite, is_export) as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        first, runs = peek(runs)
        shown = () if variables_only else first.articulators
        points = [f"{name}_{axis}{point}_mm" for name in shown for point in range(POINTS) for axis in "xy"]
        channels, gaps = first.variable_names + first.signal_names, () if first.gap is None else _CSV_GAPS
        file.write(",".join(["time_s", "phone", *channels, *_CSV_ABOUT, *points, *gaps]) + "\n")
        totals = ",".join(_as_text(about.get(name, "")) for name in _CSV_GAPS[:2])
        made_by = ",".join(_as_text(about.get(name, "")) for name in _CSV_ABOUT)
        for run in runs:
            cells = {text: _as_text(text) for text in {*run.phones, *(() if run.gap is None else run.gap)}}
            values = _number_rows(np.hstack([run.tract_variables, run.signals]), 4)
            contours = _number_rows(run.contours.reshape(len(run), -1), 3) if points else [""] * len(run)
            ends = [""] * len(run) if run.gap is None else [f",{totals},{cells[mark]}" for mark in run.gap]
            rows = zip(run.time_s.tolist(), run.phones, values, contours, ends, strict=True)
            for time_s, phone, row, contour, end in rows:
                file.write(f"{time_s:.3f},{cells[phone]},{row},{made_by}{',' if points else ''}{contour}{end}\n")
            count += len(run)
    return count


def write_parquet(
    path: Path, runs: Iterable[Frames], about: About, overwrite: bool = False, variables_only: bool = False
) -> int:
    """A row a frame; each articulator is one column of 100 numbers, x and y in turn."""
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    metadata = {"vtlive": json.dumps({**about, "format_version": FORMAT_VERSION})}

    def table(run: Frames) -> Any:
        columns = {"time_s": run.time_s, "phone": arrow.array(run.phones, arrow.string())}
        columns |= {name: run.track(name) for name in run.variable_names + run.signal_names}
        for name in () if variables_only else run.articulators:
            columns[name] = arrow.FixedSizeListArray.from_arrays(run.contour(name).ravel(), 2 * POINTS)
        if run.gap is not None:
            columns["gap"] = run.gap
        return arrow.table(columns, metadata=metadata)

    count = 0
    with atomic_output(path, overwrite, is_export) as partial:
        first, runs = peek(runs)
        tables = map(table, runs)
        with parquet.ParquetWriter(partial, table(first).schema, use_dictionary=["phone"]) as writer:
            while group := list(islice(tables, _ROW_GROUP_RUNS * (16 if variables_only else 1))):
                writer.write_table(arrow.concat_tables(group))
                count += sum(map(len, group))
    return count


WRITERS: dict[str, Callable[[Path, Iterable[Frames], About, bool, bool], int]] = {
    "npz": write_frames,
    "csv": write_csv,
    "parquet": write_parquet,
}


def read_about(path: Path) -> dict[str, Any]:
    """What an output says made it; nothing if it is damaged, or no output of vtlive's."""
    try:
        if path.suffix == ".npz":
            return about_own_npz(path)
        if path.suffix == ".parquet":
            return json.loads(import_extra("pyarrow.parquet", "parquet").read_schema(path).metadata[b"vtlive"])
        with path.open(encoding="utf-8-sig", newline="") as file:
            row = next(csv.DictReader(file.readline(2**16) for _ in range(2)))
        names = list(row)
        added = [name for name in names[names.index("format_version") + 1 :] if name not in _CSV_GAPS]
        if names[:2] != ["time_s", "phone"] or not all(map(_CSV_POINT.fullmatch, added)):
            return {}  # a user has added columns, and made it their own
        return {name: row[name] for name in _CSV_ABOUT}
    except (VtliveError, OSError, ValueError, KeyError, TypeError, StopIteration, csv.Error):
        return {}


def is_export(path: Path) -> bool:
    return "format_version" in read_about(path)
