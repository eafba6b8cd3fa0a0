"""A paper's figures, drawn at the size at which they are printed."""

import io
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from crowdbench.benchmark.page.boards import Board
from crowdbench.benchmark.paper.text import drawable
from crowdbench.plugins import specs
from crowdbench.scoring import mean_ranks
from crowdbench.scoring.ranking import by_dataset
from crowdbench.scoring.statistics import UNITS_NEEDED

_WIDTH = 5.5
_GREY = "#999999"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^v<>PX"
_SIGHTS = ("answers", "answers+features", "answers+gold", "answers+features+gold")
_STYLE = {
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "crowdbench",
    "text.parse_math": False,  # A name with dollar signs is not a formula.
    "font.size": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
Names = Mapping[str, str]


class NoData(Exception):
    """Says why the results cannot give a figure."""


class Drawing(NamedTuple):
    figure: Figure
    caption: str


def saved(format: str, draw: Callable[..., Drawing], *data: Any) -> tuple[bytes, str]:
    """As `pdf` or `svg`, with the caption. The same data gives the same bytes, in any style."""
    undated = {"CreationDate" if format == "pdf" else "Date": None}
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        (figure, caption), file = draw(*data), io.BytesIO()
        figure.savefig(file, format=format, bbox_inches="tight", pad_inches=0.03, metadata=undated)
    return file.getvalue(), caption


def _ranked(board: Board, least: int = 1) -> pd.DataFrame:
    table = board.ranking.table.dropna(subset="mean").reset_index(drop=True)
    if len(table) < least:
        raise NoData(f"it needs {least} ranked methods")
    return table


def _by_sight(axes: Any, table: pd.DataFrame, x: pd.Series, y: pd.Series) -> list[str]:
    """Marks each method by what it sees, and returns each one's colour."""
    style = {sees: _SIGHTS.index(sees) if sees in _SIGHTS else 4 for sees in table["sees"]}
    for sees, k in style.items():
        own = table["sees"] == sees
        label = f"sees {drawable(sees)}"
        axes.plot(x[own], y[own], _MARKERS[k], color=_COLOURS[k], markersize=3.5, label=label)
    return [_COLOURS[style[sees]] for sees in table["sees"]]


def differences(board: Board, short: Names) -> Drawing:
    table, ranking = _ranked(board, least=2), board.ranking
    figure = Figure((_WIDTH - 0.8, 0.5 + 0.17 * len(table)))
    axes, rows = figure.subplots(), table.index.to_series()
    axes.axvline(0, color=_GREY, linewidth=0.6)
    colours = _by_sight(axes, table, table["difference"], rows)
    axes.hlines(rows, table["low"], table["high"], colours, linewidth=1)
    axes.set_yticks(rows, table["aggregator"].map(short))
    axes.set(ylim=(len(table) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_xlabel(f"{drawable(ranking.metric)} minus that of {short[ranking.reference]}")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, handletextpad=0.1)
    lines = "with 95% intervals, corrected for the number of methods"
    if table["low"].isna().all():
        lines = "with no intervals, since there is too little evidence to set any"
    return Drawing(figure, f"Suite {ranking.name}: the mean paired differences, {lines}.")


def critical_difference(board: Board, short: Names) -> Drawing:
    table = _ranked(board, least=2).sort_values("mean_rank", kind="stable", ignore_index=True)
    if (families := board.ranking.families) < UNITS_NEEDED:
        raise NoData(f"it needs {UNITS_NEEDED} families of datasets")
    ranks, count = table["mean_rank"].tolist(), len(table)
    gap = mean_ranks.critical_difference(count, families)
    groups = mean_ranks.groups(ranks, families)
    half, top, margin = math.ceil(count / 2), 1.2 + 0.45 * len(groups), 0.02 * count
    figure = Figure((_WIDTH - 2, 0.19 * (top + half + 3)))
    axes = figure.subplots()
    colours = _by_sight(axes, table, table["mean_rank"], 0 * table["mean_rank"])
    for place, (name, rank) in enumerate(zip(table["aggregator"], ranks, strict=True)):
        left = place < half
        depth = top + (place if left else count - 1 - place)
        end = 1 - margin if left else count + margin
        axes.plot([rank, rank, end], [0, depth, depth], color=colours[place], linewidth=0.6)
        label = f"{short[name]} ({rank:.1f}) " if left else f" ({rank:.1f}) {short[name]}"
        axes.text(end, depth, label, ha="right" if left else "left", va="center")
    for number, (first, last) in enumerate(groups):
        axes.plot([ranks[first], ranks[last]], [0.7 + 0.45 * number] * 2, "k", linewidth=2)
    axes.plot([1, 1 + gap], [-2, -2], "k|-", linewidth=0.8)
    axes.text(1, -2.4, f"critical difference {gap:.2f}")
    axes.set(xlim=(1 - margin, count + margin), ylim=(top + half - 0.5, -3), yticks=[])
    axes.set_xticks(range(1, count + 1, math.ceil(count / 13)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, position=("data", 0), bounds=(1, count))
    if table["sees"].nunique() > 1:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, handletextpad=0.1)
    p_value = mean_ranks.friedman(ranks, families)
    return Drawing(
        figure,
        f"Suite {board.ranking.name}: mean ranks by {board.ranking.metric} over {families} "
        "families, the best at the left. A bar joins methods that Nemenyi's test does not tell "
        f"apart at the 5% level, or all if Friedman's test does not (p = {p_value:.2g}).",
    )


def _panels(names: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Any]]:
    """A square for each method, with ticks only along the left and the bottom."""
    columns = min(len(names), 5)
    rows, side = math.ceil(len(names) / columns), _WIDTH / 5
    figure = Figure((width := side * columns + 0.5, height := (side + 0.1) * rows + 0.45))
    figure.subplots_adjust(0.5 / width, 0.45 / height, 1, 1, wspace=0.2, hspace=0.35)
    panels = []
    for place, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, place + 1, xlim=(-0.04, 1.04), box_aspect=1)
        axes.set_title(textwrap.fill(name, 20), fontsize=6.5, pad=2, y=1)
        axes.set_xticks([0, 0.5, 1] if place + columns >= len(names) else [])
        axes.set_yticks([] if place % columns else [-1, -0.5, 0, 0.5, 1])
        axes.tick_params(labelsize=6.5)
        panels.append(axes)
    figure.supxlabel(x_label, y=0.05 / height, fontsize=7.5)
    figure.supylabel(y_label, x=0, fontsize=7.5)
    return figure, panels


def _pooled(board: Board, key: str) -> dict[str, Any]:
    found = {name: board.pooled.get(name, {}).get(key) for name in _ranked(board)["aggregator"]}
    return {name: np.array(values) for name, values in found.items() if values}


def calibration(board: Board, short: Names) -> Drawing:
    if not (bins := _pooled(board, "bins")):
        raise NoData("these results do not keep the methods' confidence on just these crowds")
    figure, panels = _panels([short[name] for name in bins], "confidence", "accuracy")
    for axes, own in zip(panels, bins.values(), strict=True):
        share, claimed, earned = own[:, own[0] > 1e-3]
        axes.plot([0, 1], [0, 1], color=_GREY, linewidth=0.6)
        axes.scatter(claimed / share, earned / share, 2 + 50 * share, _COLOURS[0], lw=0, zorder=2)
        axes.set_ylim(-0.04, 1.04)
    return Drawing(
        figure,
        f"Suite {board.ranking.name}: calibration in ten bins, pooled over crowds. A larger dot "
        "holds more of the items, and one below the diagonal is overconfident.",
    )


def weights(board: Board, short: Names) -> Drawing:
    if not (points := _pooled(board, "points")):
        raise NoData("it needs simulated workers, whose skill is known, and a method's weights")
    figure, panels = _panels([short[name] for name in points], "true accuracy", "weight")
    floor = min(own[:, 1].min(initial=0) for own in points.values())
    for axes, own in zip(panels, points.values(), strict=True):
        axes.scatter(*own.T, 4, _COLOURS[0], alpha=0.6, lw=0)
        axes.set_ylim(floor - 0.04, 1.04)
    return Drawing(
        figure,
        f"Suite {board.ranking.name}: the weight that a method gives a worker, as a share of the "
        "largest in that crowd, against the worker's true accuracy, for a sample of the workers.",
    )


class Series(NamedTuple):
    """Runs on the same items that differ in how many answers they have."""

    title: str
    axis: str
    runs: dict[int, pd.DataFrame]
    board: Board


def series(boards: Sequence[Board]) -> list[Series]:
    """Of one suite's tables: from `thinned` protocols, and from numbers of simulated workers."""
    found: dict[str, Series] = {}
    for board in boards:
        name, options = specs.parse(board.ranking.protocol)
        if name == "thinned" and options.get("answers", "").isdecimal():
            items = f", at most {options['items']} items" if "items" in options else ""
            title = board.ranking.suite + items
            own = found.setdefault(title, Series(title, "answers an item, at most", {}, board))
            own.runs[int(options["answers"])] = board.runs
        else:
            simulated = board.runs[board.runs["simulator"] != "real"]
            # Only simulators that were run at every size, or the curve would mix them.
            sizes = simulated.groupby("simulator")["workers"].transform("nunique")
            whole = simulated[sizes == simulated["workers"].nunique()]
            title, by_size = board.ranking.name, dict(iter(whole.groupby("workers")))
            found[f"workers of {title}"] = Series(title, "simulated workers", by_size, board)
    return [each for each in found.values() if len(each.runs) > 1]


def _line_style(number: int) -> dict[str, str]:
    turn, colour = divmod(number, len(_COLOURS))
    marker, dashes = _MARKERS[number % len(_MARKERS)], ("-", "--", ":", "-.")[turn % 4]
    return {"color": _COLOURS[colour], "marker": marker, "linestyle": dashes}


def answers(of: Series, short: Names) -> Drawing:
    metric, reference = of.board.ranking.metric, of.board.ranking.reference
    methods = list(_ranked(of.board)["aggregator"])
    each = {size: by_dataset(runs, metric) for size, runs in sorted(of.runs.items())}
    shared = pd.concat(each, axis=1, join="inner").dropna(how="all")
    lines = shared.dropna(axis=1).groupby("family").mean().mean().unstack()
    lines = lines.reindex(index=list(each), columns=methods).dropna(axis=1)
    if shared.empty or lines.empty:
        raise NoData("no method has a score on the same datasets at each size")
    figure = Figure((_WIDTH, 2.3), layout="constrained")
    shown = {drawable(metric): lines}
    if reference in lines and lines.shape[1] > 1:
        shown[f"minus {short[reference]}"] = lines.sub(lines[reference], axis=0)
    for axes, label in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        drawn = [
            axes.plot(line, **_line_style(k), markersize=3, linewidth=0.8)[0]
            for k, (_, line) in enumerate(shown[label].items())
        ]
        axes.set(xlabel=of.axis, ylabel=label, xticks=lines.index)
    labels = [f" {short[name]}" for name in lines]  # matplotlib hides one that starts with _.
    figure.legend(drawn, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3)
    return Drawing(
        figure, f"Suite {of.title}: {metric} against {of.axis}, as the mean over families."
    )
