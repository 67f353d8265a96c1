"""An evaluation as one HTML page that needs no other file, with the paper's kinds of figure."""

import base64
import io
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vtlive import FRAME_S
from vtlive.mri.evaluation import Evaluation
from vtlive.mri.measures import CLOSURES, VARIABLES, closure_of, tract_variables
from vtlive.mri.result_tables import ResultTable, tables

_COLOURS = {"baseline": "#999999", "paper": "#e69f00", "ours": "#0072b2"}
_LOOK = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
_OVERLAID = ("p", "t", "k", "m", "l", "s", "i", "ɑ", "a", "u")
_OPENING, _TITLE = '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>', "vtlive evaluation: "
_STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:1050px;margin:2em auto;padding:0 1em}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}img{max-width:100%}
h2{margin-top:1.8em;font-size:1.15em}tr.first td{border-top:1px solid #ddd}
th,td{padding:.15em 1.4em .15em 0;text-align:left}th{border-bottom:2px solid #222}"""


def _panels(rows: int, columns: int, height: float) -> tuple[Figure, np.ndarray]:
    figure = Figure((11, height * rows + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def _legend(figure: Figure, axes: Axes) -> Figure:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=5)
    return figure


def _trajectories(found: Evaluation, shown: Sequence[tuple[int, str]]) -> Figure:
    """One panel for each (test sentence, variable). A circle marks a phone that should close the constriction."""
    figure, panels = _panels(len(shown), 1, 1.7)
    for axes, (number, name) in zip(panels, shown, strict=True):
        sentence, column = found.scorer.sentences[number], VARIABLES.index(name)
        time_s = np.arange(len(sentence)) * FRAME_S
        axes.plot(time_s, found.scorer.measured[number][:, column], "k--", label="tracked")
        for method, predict in found.first_fold.items():
            values = tract_variables(predict(sentence), found.corpus.articulators)[:, column]
            axes.plot(time_s, values, color=_COLOURS[method], label=method)
        for at, (timed, end_ms) in enumerate(zip(sentence.phones, sentence.ends_ms, strict=True)):
            start_s, end_s, segment = (end_ms - timed.duration_ms) / 1000, end_ms / 1000, timed.phone.segments[0]
            if at % 2:
                axes.axvspan(start_s, end_s, color="#f1f1f1", zorder=0)
            critical = CLOSURES[closure][0] == name if (closure := closure_of(segment)) else False
            critical |= name == "VEL" and (segment.manner == "nasal" or segment.nasalised)
            ring = {"boxstyle": "circle,pad=0.15", "fill": False, "linewidth": 0.6} if critical else None
            place = ((start_s + end_s) / 2, 0.92 - 0.11 * (at % 2))
            axes.text(
                *place, timed.phone.symbol, transform=axes.get_xaxis_transform(), ha="center", va="center", bbox=ring
            )
        axes.set(ylabel=f"{name} (mm)", xlim=(0, time_s[-1]), ylim=(0, 1.35 * max(axes.get_ylim()[1], 1)))
        if len({number for number, _ in shown}) > 1 or axes is panels[0]:
            axes.set_title(f"{sentence.name}  {sentence.text[:110]}", loc="left", fontsize=10)
    panels[-1].set_xlabel("Time (s)")
    return _legend(figure, panels[0])


def _distributions(found: Evaluation, names: Sequence[str]) -> Figure:
    figure, panels = _panels(1, len(names), 2.5)
    for axes, name in zip(panels, names, strict=True):
        for method, folds in found.scores.items():
            bins = np.linspace(-1, 1, 31).tolist()
            axes.hist(folds[0]["r", name].values, bins, histtype="step", color=_COLOURS[method], label=method, lw=1.5)
        axes.set_xlabel(f"r of {name}")
    panels[0].set_ylabel("Sentences")
    return _legend(figure, panels[0])


def _vowels_and_consonants(found: Evaluation, names: Sequence[str]) -> Figure:
    figure, panels = _panels(1, 2, 2.6)
    for axes, kind in zip(panels, ("vowel", "consonant"), strict=True):
        for at, (method, folds) in enumerate(found.scores.items()):
            keys = [(f"{kind}_error_mm", name) for name in names]
            means = [np.mean([fold[key].mean if key in fold else np.nan for fold in folds]) for key in keys]
            axes.bar(np.arange(len(names)) + 0.27 * at, means, 0.25, color=_COLOURS[method], label=method)
        axes.set_xticks(np.arange(len(names)) + 0.135 * (len(found.scores) - 1), names)
        axes.set(title=f"{kind.capitalize()}s", ylabel="Absolute error (mm)")
    panels[1].sharey(panels[0])
    return _legend(figure, panels[0])


def _overlays(found: Evaluation) -> Figure:
    """The middle of the first test token of some telling phones, or else of the first phones that there are."""
    tokens: dict[str, tuple[int, int]] = {}
    for number, sentence in enumerate(found.scorer.sentences):
        for at, timed in enumerate(sentence.phones):
            if timed.phone.symbol and len(frames := np.flatnonzero(sentence.phone_numbers == at)):
                tokens.setdefault(timed.phone.symbol, (number, frames[len(frames) // 2]))
    chosen = list(dict.fromkeys([*(symbol for symbol in _OVERLAID if symbol in tokens), *tokens]))[:8]
    figure, panels = _panels(-(-len(chosen) // 4), 4, 2.9)
    for axes, symbol in zip(panels, chosen, strict=False):
        sentence, frame = found.scorer.sentences[tokens[symbol][0]], tokens[symbol][1]
        axes.plot(*sentence.contours[frame].T, "k--", lw=1)[0].set_label("tracked")
        for method, predict in found.first_fold.items():
            axes.plot(*predict(sentence)[frame].T, color=_COLOURS[method], lw=1.2)[0].set_label(method)
        axes.set(aspect=1, title=f"/{symbol}/")
    for axes in panels:
        axes.set_axis_off()
    return _legend(figure, panels[0])


def _lookahead(found: Evaluation, names: Sequence[str]) -> Figure:
    keys = [("p2cp_mm", "mean"), *(("r", name) for name in names)]
    figure, panels = _panels(1, len(keys), 2.5)
    for axes, key in zip(panels, keys, strict=True):
        means = [scores[key].mean for scores in found.curve.values()]
        axes.plot(list(found.curve), means, "o-", color=_COLOURS["ours"], label="ours")
        for method in (method for method in found.scores if method != "ours"):
            axes.axhline(found.scores[method][0][key].mean, color=_COLOURS[method], label=method)
        axes.set(xlabel="Lookahead (ms)", title="Mean P2CP (mm)" if key == keys[0] else f"r of {key[1]}")
    return _legend(figure, panels[0])


def _learning(found: Evaluation) -> Figure:
    figure, (axes,) = _panels(1, 1, 2.8)
    for method, folds in found.checks.items():
        for number, checks in enumerate(folds):
            _, cpu_s, errors = zip(*checks, strict=True)
            axes.plot(cpu_s, errors, ".-", color=_COLOURS[method], label=None if number else method)
    axes.set(xlabel="CPU time (s)", ylabel="Validation error (mm)")
    return _legend(figure, axes)


def _figures(found: Evaluation) -> Iterator[tuple[str, Figure]]:
    method, (scores, *_) = list(found.scores.items())[-1]
    yield "Contours in the middle of a phone", _overlays(found)
    names = [name for name in VARIABLES if all(("r", name) in folds[0] for folds in found.scores.values())]
    if names:
        each = np.array([scores["r", name].values for name in names])
        ranked = [at for at in np.nansum(each, 0).argsort() if not np.isnan(each[:, at]).all()]
        for title, number in (("best", ranked[-1]), ("median", ranked[len(ranked) // 2]), ("worst", ranked[0])):
            yield f"The {title} sentence for {method}", _trajectories(found, [(number, name) for name in names])
        worst = list(zip(np.nanargmin(each, 1), names, strict=True))
        yield f"The lowest correlation of each variable for {method}", _trajectories(found, worst)
        yield "Correlations of the test sentences", _distributions(found, names)
        yield "Vowels against consonants", _vowels_and_consonants(found, names)
    if found.curve:
        yield "Accuracy against lookahead", _lookahead(found, names)
    if found.checks:
        yield "Error against training time", _learning(found)


def _table(table: ResultTable) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        opening = '<tr class="first">' if cells[0] else "<tr>"
        return opening + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    rows = "\n".join([row(table.header, "th"), *(row(cells, "td") for cells in table.rows)])
    return f"<h2>{escape(table.title)}</h2>\n<table>\n{rows}\n</table>"


def is_report(path: Path) -> bool:
    return path.is_file() and path.read_text("utf-8", "replace").startswith(_OPENING + _TITLE)


def report_html(found: Evaluation, results: dict) -> str:
    title = escape(_TITLE + found.corpus.speaker)
    parts = [f"{_OPENING}{title}</title><style>{_STYLE}</style>"]
    parts += [f"<h1>{title}</h1>", *(f"<p>{escape(note)}</p>" for note in (found.corpus.summary(), *results["notes"]))]
    parts += map(_table, tables(results))
    parts.append("<p>The figures show the first fold. A circled phone is one for which the variable is critical.</p>")
    with matplotlib.rc_context(_LOOK):  # type: ignore[arg-type]
        for heading, figure in _figures(found):
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=130)
            source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
            parts.append(f'<h2>{heading}</h2>\n<img alt="{heading}" src="{source}">')
    return "\n".join([*parts, "</html>\n"])
