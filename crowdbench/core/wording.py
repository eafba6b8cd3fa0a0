"""Counts and lists as messages write them."""

import re
from collections.abc import Collection
from itertools import islice
from typing import Any


def counted(number: int, noun: str) -> str:
    if number != 1:
        noun = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun}"


def listed(values: Collection[Any], most: int = 5) -> str:
    """The first few values, quoted and cut short."""
    texts = [str(value) for value in islice(values, most)]
    shown = ", ".join(repr(text if len(text) <= 60 else f"{text[:57]}...") for text in texts)
    return f"{shown} and {len(values) - most:,} more" if len(values) > most else shown or "none"
