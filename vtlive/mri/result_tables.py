"""An evaluation's results as tables of text, for the terminal and the report."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vtlive.mri.measures import VARIABLES

_SIGNIFICANT = 0.05


class ResultTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = [self.header, ["-" * width for width in widths], *self.rows]
        cells = ([cell.ljust(width) for cell, width in zip(line, widths, strict=True)] for line in lines)
        return "\n".join([self.title, "", *(f"| {' | '.join(line)} |" for line in cells)])


def _cell(results: dict, method: str, measure: str, item: str, statistic: str = "mean") -> str:
    found = results["methods"][method].get(measure, {}).get(item)
    if found is None or statistic != "mean":
        return "" if found is None else f"{found[statistic]:.3f}"
    methods = list(results["methods"])
    tests = results["p_values"].get(f"{method} against {methods[methods.index(method) - 1]}", {})
    p = tests.get(measure, {}).get(item)
    spread = "" if found["sd"] is None else f" ± {found['sd']:.3f}"
    return f"{found['mean']:.3f}{spread}" + (" †" if p is not None and p < _SIGNIFICANT else "")


def _by_method(results: dict, items: Sequence[str], columns: Sequence[tuple[str, str]]) -> list[list[str]]:
    rows = []
    for item in items:
        for number, method in enumerate(results["methods"]):
            cells = [_cell(results, method, measure, item, statistic) for measure, statistic in columns]
            if any(cells):
                rows.append(["" if number else item, method, *cells])
    return rows


def _all_tables(results: dict) -> Iterator[ResultTable]:
    columns = [("p2cp_mm", "mean"), ("r_x", "mean"), ("r_y", "mean")]
    rows = _by_method(results, [*results["articulators"], "mean"], columns)
    yield ResultTable("Contours", ("Articulator", "Method", "P2CP (mm)", "r of x", "r of y"), rows)
    rows = _by_method(results, VARIABLES, [("r", "mean"), ("r", "least"), ("r", "greatest")])
    yield ResultTable(
        "Tract variables: correlation within a sentence", ("Variable", "Method", "Mean", "Least", "Greatest"), rows
    )
    rows = _by_method(results, VARIABLES, [("vowel_error_mm", "mean"), ("consonant_error_mm", "mean")])
    yield ResultTable("Tract variables: absolute error (mm)", ("Variable", "Method", "Vowels", "Consonants"), rows)
    if places := results["speaker_closed"]:
        rows = [["as tracked", *(f"{own['mean']:.3f}" for own in places.values())]]
        rows += [[name, *(_cell(results, name, "closed", place) for place in places)] for name in results["methods"]]
        header = ("Method", *(f"{place} (of {own['stops']})" for place, own in places.items()))
        yield ResultTable("Share of stops and nasals that reach their closure", header, rows)
    if curve := results["lookahead"]:
        variables = list(next(iter(curve.values())).get("r", {}))
        rows = [
            [ms, f"{own['p2cp_mm']['mean']['mean']:.3f}", *(f"{own['r'][name]['mean']:.3f}" for name in variables)]
            for ms, own in curve.items()
        ]
        yield ResultTable(
            "Ours against lookahead", ("ms", "Mean P2CP (mm)", *(f"r {name}" for name in variables)), rows
        )
    rows = []
    for method, folds in results["training"].items():
        for number, checks in enumerate(folds, 1):
            best = min(checks, key=lambda check: check["error"])
            rows.append(
                [method, str(number), f"{best['error']:.3f}", f"{best['cpu_s']:.0f}", f"{checks[-1]['cpu_s']:.0f}"]
            )
    yield ResultTable("Training", ("Method", "Fold", "Best validation error (mm)", "CPU s to it", "CPU s in all"), rows)


def tables(results: dict) -> list[ResultTable]:
    """Those that the corpus has something for."""
    return [table for table in _all_tables(results) if table.rows]
