"""A table's columns as lists."""

from typing import Any


def column_cells(column: Any) -> list[Any]:
    """A column's cells, with None for the empty ones."""
    values = column.to_numpy(dtype=object, na_value=None).tolist()
    return [(cell.strip() or None) if isinstance(cell, str) else cell for cell in values]


def determines(first: list[Any], second: list[Any]) -> bool:
    """Whether rows that agree in the first column always agree in the second."""
    seen: dict[str, str] = {}
    pairs = zip(map(str, first), map(str, second), strict=True)
    return all(seen.setdefault(a, b) == b for a, b in pairs)
