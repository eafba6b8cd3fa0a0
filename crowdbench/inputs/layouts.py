"""Picks the format that reads a file of answers, and holds it to the user's flags."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from crowdbench.core.errors import InputError, describe
from crowdbench.core.formats import ROLES, Answers, Format, Source
from crowdbench.core.spelling import column_key
from crowdbench.core.wording import listed
from crowdbench.files.documents import of_records
from crowdbench.files.sheet import Sheet
from crowdbench.inputs.options import Reading
from crowdbench.plugins import registry

Found = tuple[str, str, Answers, list[str]]
"""A source's name, its format's, its answers and notes."""

_FLAGS = ("item_column", "worker_column", "label_column", "question")
_RECORD_KEYS = {key for role in ("item", "id", "label", "value") for key in ROLES[role]}
_RECORD_KEYS |= {"annotations", "annotators", "ratings", "responses", "votes"}


def _watched(flag: str) -> Any:
    def get(source: "_Watched") -> Any:
        source.heeded.add(flag)
        return vars(source)[flag]

    return property(get, lambda source, value: vars(source).update({flag: value}))


class _Watched(Source):
    """Remembers which flags a format has looked at."""

    heeded: set[str]
    item_column, worker_column, label_column, question = map(_watched, _FLAGS)


def find_answers(sheet: Sheet, reading: Reading, used_elsewhere: Collection[str]) -> Found:
    """`used_elsewhere` are the flags that may be meant for the gold or the features."""
    try:
        layout, found = _read(sheet, reading, used_elsewhere)
    except InputError as error:  # What was lost on opening may be the cause.
        if lost := [note for note in sheet.notes if note.startswith("Warning")]:
            raise InputError(" ".join([str(error), *lost])) from error
        raise
    return sheet.name, layout, found, [*sheet.notes, *sheet.title_notes(), *found.notes]


def unkeyed(sheet: Sheet) -> Sheet:
    """JSON of the form {id: record}, or {id: [answers]}, as a table with its keys for a column."""
    if not isinstance(sheet.json, dict) or not sheet.json or not sheet.table.empty:
        return sheet
    records = list(sheet.json.values())
    if all(isinstance(answers, list) for answers in records):
        if len(set(map(len, records))) == 1 and len(records[0]) >= len(records):
            return sheet  # It may as well be {worker: [answers]}.
        records = [{"answers": answers} for answers in records]
    if not all(isinstance(record, dict) for record in records):
        return sheet
    if _RECORD_KEYS.isdisjoint(map(column_key, set(records[0]).intersection(*records))):
        return sheet
    table = of_records(records, sheet.name)
    keys = pd.Series(list(sheet.json), dtype=object)
    table.insert(0, "Unnamed: 0" if "id" in table else "id", keys)
    return Sheet(sheet.name, table, json=sheet.json, notes=sheet.notes)


def _read(sheet: Sheet, reading: Reading, used_elsewhere: Collection[str]) -> tuple[str, Answers]:
    flags = {flag: getattr(reading, flag) for flag in _FLAGS}
    source = _Watched(sheet, **flags, multi_label=reading.multi_label)
    source.heeded = set()
    if reading.input_format is not None:
        reader: Format = registry.current().create("format", reading.input_format)
    else:
        reader = _detected(source, sheet.notes)
    source.heeded = set(used_elsewhere)
    try:
        found = reader.read(source)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # An export that departs from its format, or a plugin's fault.
        raise InputError(
            f"{source.name} cannot be read as {reader.name} ({describe(error)}). "
            "If it is in another format, name that with --input-format."
        ) from error
    if not isinstance(found, Answers):
        raise InputError(f"The format {reader.name} must return a cb.Answers.")
    # Naming the column that would be taken anyway asks for nothing.
    met = [flags[flag] for flag in source.heeded]
    met += source.columns(role="item")[:1] + source.columns(role="worker")[:1]
    for flag, value in flags.items():
        if value and value not in met:
            raise InputError(
                f"{source.name} is read as {reader.name}, which cannot honour "
                f"--{flag.replace('_', '-')} {value!r}. Drop that flag, or name another format "
                "with --input-format."
            )
    if found.doubt and reading.input_format is None:
        raise InputError(found.doubt)
    return reader.name, found


def _detected(source: Source, notes: list[str]) -> Format:
    plugins = registry.current()
    best, surest = None, 0.0
    for name in plugins.usable("format"):
        try:
            reader = plugins.create("format", name)
            sure = float(reader.detect(source))
        except Exception as error:  # One broken plugin must not stop the others.
            notes.append(f"The format {name} could not look at {source.name}: {describe(error)}")
            continue
        if sure > surest:
            best, surest = reader, sure
    if best is not None:
        return best
    if source.table.empty and not source.json:
        raise InputError(f"{source.name} holds no answers.")
    keys = list(source.json if isinstance(source.json, dict) else source.table)
    raise InputError(
        f"Cannot tell the format of {source.name}, which has {listed(keys, 12)}. A long table "
        "needs the columns item, worker and label; see also `crowdbench list formats`."
    )
