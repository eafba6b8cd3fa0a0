from dataclasses import dataclass, replace

import crowdbench as cb
from crowdbench.kit.formats import MARKS, class_key, listed
from crowdbench_plugins.formats.tables.matrices import (
    cells_if_bare,
    has_pandas_index,
    matrix_answers,
)
from crowdbench_plugins.formats.tables.melting import from_columns
from crowdbench_plugins.formats.tables.sampling import (
    grid,
    groups,
    is_outcome,
    item_ids,
    name_words,
)
from crowdbench_plugins.formats.tables.wide import Wide


def _functions(source: cb.Source) -> list[str]:
    """The columns named as labelling functions are, if there are several."""
    names = [n for n in source.table.columns if n.lower().startswith("lf") or "lf" in name_words(n)]
    return names if len(names) > 1 else []


@dataclass(frozen=True)
class Snorkel(cb.Format):
    """Snorkel's label matrix: a row an item, a column a labelling function, and -1 to abstain."""

    name = "snorkel"

    def detect(self, source: cb.Source) -> float:
        functions = {name: grid(source)[name] for name in _functions(source)}
        if len(groups(functions)) < len(functions):
            return 0.48
        if has_pandas_index(source):
            cells = {cell for column in [*grid(source).values()][1:] for cell in column}
        else:
            cells = cells_if_bare(source) or set()
        # Its classes count from 0, so a matrix of -1 and 1 alone is two classes, and so is one
        # that has blanks to abstain with.
        return 0.4 * ({"-1", "0"} <= cells and all(cell.isdigit() for cell in cells - {"-1"}))

    def read(self, source: cb.Source) -> cb.Answers:
        marks = (*MARKS, "-1", "abstain")
        names = source.table.columns if source.rows is None else source.rows.iloc[0]
        headless = all(class_key(name).lstrip("-").isdigit() for name in names)
        if headless or has_pandas_index(source):
            return matrix_answers(source, *marks)
        if not (functions := _functions(source)):
            return replace(Wide().read(source), missing=marks, doubt="")
        # Functions need not all be named lf, but a gold label of -1 means an unlabelled item.
        functions += [
            name
            for name, cells in grid(source).items()
            if cells.count("-1") > len(cells) / 4
            and not (is_outcome(name) or name.lower() in ("label", "y"))
        ]
        workers = {name: name for name in functions}
        items, note = item_ids(source, workers)
        notes = [f"The functions are the columns {listed(workers, 12)}. {note}"]
        rest = source.table.drop(columns=list(workers))
        return from_columns(source.table, items, workers, missing=marks, fields=rest, notes=notes)
