"""The two ways in which work is refused."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The command line prints the message and exits with 2."""


class Unsupported(Exception):
    """Raised by an aggregator or a protocol for a crowd outside its scope, which is no failure."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest ones."""
    names = sorted(valid)
    nearest = get_close_matches(name.lower(), names, n=3, cutoff=0.5)
    if nearest:
        hint = f"Nearest: {', '.join(nearest)}."
    else:
        hint = f"Valid: {', '.join(names)}." if names else "It takes none."
    return InputError(f"Unknown {what} {name!r}. {hint}")


def describe(error: BaseException) -> str:
    """An exception as one short line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:500]
