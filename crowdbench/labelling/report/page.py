"""The report on a user's crowd: one HTML page that needs no network, and CSV files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Template

from crowdbench.core.crowd import Array
from crowdbench.core.wording import counted
from crowdbench.files import pages, writing
from crowdbench.labelling import collection
from crowdbench.labelling.job import Job
from crowdbench.labelling.report import folder, items
from crowdbench.labelling.report.agreement import agreement
from crowdbench.labelling.report.records import records
from crowdbench.labelling.report.spammers import MIN_COMPARED
from crowdbench.labelling.report.workers import WorkerTables, named_confusion

FIRST = 5
"""How many workers, and items, the page opens with."""
MIX_UPS = 10


def _template() -> Template:
    templates = pages.templates("crowdbench.labelling.report")
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"cell": writing.cell_text, "thousands": "{:,}".format, "counted": counted}
    templates.tests["missing"] = pd.isna
    return templates.get_template("report.html")


def _worker_order(workers: pd.DataFrame) -> Array:
    """The flagged, from the busiest down; then the rest, from the most surely inaccurate up."""
    flagged = workers["flag"] != ""
    return np.lexsort((workers["accuracy_high"], -workers["n_answers"] * flagged))


def write(path: Path, job: Job, tables: WorkerTables, notes: Sequence[str]) -> Path:
    data, workers, labels = job.data, tables.workers, job.labels()
    priority, marked = collection.priorities(job), items.marks(job, labels)
    relabel = items.to_relabel(labels, marked)
    relabel["priority"] = priority[relabel.index]
    order, worker_order = collection.by_need(job, priority), _worker_order(workers)
    order = order[np.argsort(~marked["ask again"].to_numpy()[order], kind="stable")]
    flags = workers["flag"][workers["flag"] != ""]
    audit = None if data.audit is None else job.assessment
    page = _template().render(
        data=data,
        crowd=data.crowds[0],
        notes=notes,
        agreement=agreement(data.crowds),
        estimates=audit.estimates.to_dict("records") if audit else [],
        has_target=job.accepted is not None,
        judged=int((workers["n_compared"] >= MIN_COMPARED).sum()),
        flags=flags.str.split("|").explode().value_counts(),
        flagged=len(flags),
        first_workers=workers.iloc[worker_order[: min(FIRST, len(flags))]].to_dict("records"),
        marked=marked.sum().to_dict(),
        first_items=relabel.loc[order[: min(FIRST, len(relabel))]].to_dict("records"),
        outlook=list(collection.outlook(job, np.flatnonzero(~job.settled))),
        mix_ups=items.mix_ups(data, job.codes, MIX_UPS).to_numpy().tolist(),
        held=records(data, labels, marked, order, tables, worker_order),
        sure=items.SURE,
        min_compared=MIN_COMPARED,
    )
    return folder.write(path, page, (workers, named_confusion(data, tables.confusion), relabel))
