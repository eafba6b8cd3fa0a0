"""Gathers a paper's files, and a document that shows them all."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from crowdbench.benchmark.page.boards import Board
from crowdbench.benchmark.paper import figures, folder, recipe, tables, text
from crowdbench.benchmark.paper.references import References
from crowdbench.core.wording import listed

MAIN = "crowdbench.tex"
_FIGURES = {
    "differences": figures.differences,
    "critical-difference": figures.critical_difference,
    "calibration": figures.calibration,
    "weights": figures.weights,
}
_TALLEST = 440
"""In points. A figure keeps the size at which it was drawn, unless it would not fit a page."""
_OPENING = r"""% Compile with pdflatex, then bibtex, then pdflatex twice.
\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{booktabs,graphicx}
\sloppy\setlength{\parindent}{0pt}
\begin{document}"""
_FLOAT = r"""\begin{{figure}}[!htbp]
\centering
\includegraphics[width=\linewidth,height={height},keepaspectratio]{{{name}.pdf}}
\caption{{{caption}}}\label{{fig:{name}}}
\end{{figure}}
"""


class _Paper:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.body: list[str] = []
        self.references = References()
        self.left_out: dict[tuple[str, str], list[str]] = defaultdict(list)
        """By what is missing and why, the tables that lack it."""
        self._stems: set[str] = set()

    def stem(self, title: str) -> str:
        """The start of some files' names, safe in any file system and in TeX."""
        stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:60] or "suite"
        while stem in self._stems:
            stem += "x"
        self._stems.add(stem)
        return stem

    def include(self, name: str, markup: str) -> None:
        self.files[f"{name}.tex"] = markup.encode()
        self.body.append(rf"\input{{{name}}}")

    def add_figure(self, stem: str, what: str, table: str, draw: Any, *data: Any) -> None:
        name = f"{stem}-{what}"
        try:
            self.files[f"{name}.pdf"], caption = figures.saved("pdf", draw, *data)
        except figures.NoData as reason:
            self.left_out[f"the {what} figure", str(reason)].append(table)
            return
        box = re.search(rb"/MediaBox \[ 0 0 \S+ (\S+) ", self.files[f"{name}.pdf"])
        natural = float(box[1]) if box else _TALLEST
        height = f"{natural:.0f}bp" if natural < _TALLEST else r"0.8\textheight"
        self.include(name, _FLOAT.format(name=name, height=height, caption=text.paragraph(caption)))

    def add_table(self, board: Board, short: dict[str, str]) -> None:
        name = board.ranking.name
        stem = self.stem(name)
        self.body.append(rf"\section*{{Suite {text.paragraph(name)}}}")
        used = {*board.sees.index, *board.datasets.index}
        notes = [*board.ranking.notes, *text.key_to({n: short[n] for n in sorted(used)})]
        self.body += [text.paragraph(note) + "\n" for note in notes]
        if board.scores.empty:
            self.left_out["every table and figure", "no method is ranked"].append(name)
            return
        methods = self._cites(board, "aggregator", board.scores.columns)
        datasets = self._cites(board, "dataset", board.scores.index.unique("dataset"))
        ranking, scores = f"{stem}-ranking", f"{stem}-datasets"
        self.include(ranking, tables.ranking(board, ranking, short, methods))
        self.include(scores, tables.by_dataset(board, scores, short, datasets))
        for what, draw in _FIGURES.items():
            self.add_figure(stem, what, name, draw, board, short)

    def add_suite(self, suite: str, boards: Sequence[Board], short: dict[str, str]) -> None:
        for board in boards:
            self.add_table(board, short)
            self.body.append(r"\clearpage")
        for each in (found := figures.series(boards)):
            stem = self.stem(f"{each.title} against")
            self.add_figure(stem, "answers", suite, figures.answers, each, short)
        if not found:
            why = "it needs two protocols thinned:answers=N, or two numbers of simulated workers"
            self.left_out["the answers figure", why].append(suite)
        self.body.append(r"\clearpage")

    def _cites(self, board: Board, kind: str, names: Any) -> dict[str, list[str]]:
        return {name: self.references.cite(name, board.card(kind, name).bibtex) for name in names}

    def notes(self) -> list[str]:
        notes = [
            f"Left out for {', '.join(names)}: {what}, since {why}."
            for (what, why), names in self.left_out.items()
        ]
        if broken := sorted(self.references.unreadable):
            notes.append(f"Left out: the bibtex of {listed(broken)}, since it is not BibTeX.")
        return notes


def write(
    path: Path, boards: Sequence[Board], plugins: Sequence[str], note: Callable[[str], None]
) -> None:
    paper = _Paper()
    short = text.short_names(n for b in boards for n in (*b.sees.index, *b.datasets.index))
    for suite in dict.fromkeys(board.ranking.suite for board in boards):
        paper.add_suite(suite, [board for board in boards if board.ranking.suite == suite], short)
    ending = [r"\section*{Notes}", r"\texttt{reproduce.sh} computes these results again.", ""]
    ending += [text.paragraph(line) + "\n" for line in paper.notes()]
    if bibliography := paper.references.render():
        ending += [r"\bibliographystyle{plain}", r"\bibliography{crowdbench}"]
    whole = {
        MAIN: "\n".join([_OPENING, *paper.body, *ending, r"\end{document}", ""]),
        "crowdbench.bib": bibliography,
        "reproduce.sh": recipe.script(boards, plugins),
    }
    earlier = folder.write(path, paper.files | {name: own.encode() for name, own in whole.items()})
    for line in paper.notes():
        note(line)
    if earlier:
        note(f"{path} also has files from earlier results, which are kept: {listed(earlier)}.")
