from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import crowdbench as cb
from crowdbench.kit.formats import Entry, Record, from_entries, records
from crowdbench_plugins.formats.amazon.forms import by_question


@dataclass(frozen=True)
class SageMaker(cb.Format):
    """SageMaker Ground Truth's consolidation requests and worker responses."""

    name = "sagemaker"

    def detect(self, source: cb.Source) -> float:
        if _is_consolidated(source) or source.columns("datasetObjectId", "humanAnswers"):
            return 0.9
        if source.columns("answerContent") and source.columns("workerId"):
            return 0.9
        answers = (cell for name in source.columns("answers") for cell in source.table[name][:1])
        return 0.9 * any("answerContent" in str(cell) for cell in answers)

    def read(self, source: cb.Source) -> cb.Answers:
        if _is_consolidated(source):
            raise cb.InputError(
                f"{source.name} holds Ground Truth's consolidated labels, not the workers' "
                "answers. Those are in annotations/consolidated-annotation/consolidation-request."
            )
        entries, forms = [], []
        for key, fields, answers in _tasks(source):
            for answer in (Record(each, source) for each in answers):
                request = Record(answer.parsed("annotationData") or {}, source)
                form = answer.parsed("answerContent") or request.parsed("content") or {}
                if request.get("s3Uri") and not form:
                    raise cb.InputError(f"{source.name} only links to some answers, on S3.")
                forms.append(form)
                entries.append(Entry(key, fields, answer.worker("workerId")))
        for entry, form in zip(entries, by_question(forms), strict=True):
            entry.answers = form
        return from_entries(source, entries, "datasetObjectId")


def _is_consolidated(source: cb.Source) -> bool:
    described = any(name.endswith("-metadata") for name in source.table.columns)
    manifest = described and source.columns("source", "source-ref")
    return bool(manifest or source.columns("consolidatedAnnotation"))


def _tasks(source: cb.Source) -> Iterator[tuple[Any, dict[str, Any], list[Any]]]:
    """Each item's id, its fields and its workers' answers."""
    if source.columns("answerContent"):  # One item's file, which does not name it.
        about = source.json if isinstance(source.json, dict) else {}
        key = about.get("humanLoopName") or Path(source.name).stem
        for row in records(source):
            yield row.get("file in zip") or key, about.get("inputContent") or {}, [row.fields]
        return
    for position, task in enumerate(records(source)):
        key = task.get("datasetObjectId", "humanLoopName")
        yield (
            position if key is None else key,
            task.parsed("dataObject", "inputContent") or {},
            task.parsed("annotations", "answers", "humanAnswers") or [],
        )
