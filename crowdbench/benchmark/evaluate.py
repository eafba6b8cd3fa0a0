"""`evaluate`, which the command of that name is a thin layer over."""

from __future__ import annotations

import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from crowdbench.benchmark import cards, choosing, grading, grids, own_crowd, plan
from crowdbench.benchmark.execution.messages import Setup
from crowdbench.benchmark.progress import Log
from crowdbench.benchmark.results import Results
from crowdbench.benchmark.runner import Runner
from crowdbench.benchmark.storage import merging
from crowdbench.benchmark.storage.run_files import Store
from crowdbench.benchmark.storage.score_table import Scores
from crowdbench.core.errors import InputError, unknown
from crowdbench.core.interfaces import Aggregator, Dataset, Simulator
from crowdbench.core.objectives import Metric, Protocol
from crowdbench.inputs.options import Reading
from crowdbench.plugins import registry
from crowdbench.scoring.ranking import BASELINE

_MAX_DEFAULT_JOBS = 16


def evaluate(
    suite: str | Path | None = None,
    *,
    datasets: Iterable[str | Dataset | type[Dataset]] | None = None,
    aggregators: Iterable[str | Aggregator | type[Aggregator]] | None = None,
    tune: str | Iterable[str] = (),
    simulators: Iterable[str | Simulator | type[Simulator]] | None = None,
    workers: int | Iterable[int] | None = None,
    repeats: int | None = None,
    protocol: str | Protocol | type[Protocol] | Iterable[str | Protocol] | None = None,
    seed: int | None = None,
    loss: Sequence[Sequence[float]] | None = None,
    plugins: Iterable[str | Path] = (),
    against: str | Path | None = None,
    metric: str | Metric | type[Metric] = "accuracy",
    reference: str = BASELINE,
    out: str | Path | None = None,
    jobs: int | None = None,
    timeout: float = 600,
    memory: float = 4,
    retry_failed: bool = False,
    scheduler: str | None = None,
    shard: str | None = None,
    quiet: bool = False,
    answers: Any = None,
    gold: Any = None,
    features: Any = None,
    audit: Any = None,
    **reading: Any,
) -> Results:
    """Run aggregators on a suite, or on your own crowd, and rank them.

    Args:
        suite: A suite's name or TOML file; `quick` by default.
        datasets, aggregators, simulators, workers, repeats, protocol, seed: In place of the
            suite's. A plugin is given as a spec, a class or an instance. Each of several
            protocols gets a table of its own.
        tune: Grids such as `"dawid-skene:smoothing=0.1+1+10"`. Each adds its settings, and a row
            in which each family is scored with the setting that was best on the other families.
        loss: The cost of each mistake, a row for each true class. It gives the metric `risk`.
        plugins: Loose plugin files.
        against: `"published"` or a results folder, whose methods join the ranking without a rerun.
        metric, reference: What to rank by, and the method that the others are tested against.
        out: A folder for the reports and for stored runs, which a later call reuses.
        jobs: Processes to run at once; by default one for each core.
        timeout, memory: One run's limits, in seconds and gigabytes.
        retry_failed: Repeat the stored runs that failed.
        scheduler: The address of a Dask scheduler to run on.
        shard: `"I/N"` runs the I-th of N parts.
        quiet: Print no progress and no notes.
        answers, gold, features, audit, reading: Your own crowd, as `aggregate` takes it, and no
            suite. Methods that learn from true labels are cross-validated.

    Raises:
        InputError: For bad usage or input. A run that fails is a row of the results instead.
    """
    for name in reading.keys() - Reading.__dataclass_fields__.keys():
        raise unknown("option", name, [*signature(evaluate).parameters, *Reading.__annotations__])
    if not (timeout > 0 and memory > 0 and (jobs is None or jobs > 0)):
        raise InputError("jobs, timeout and memory must be above 0.")
    log, part = Log(quiet), plan.parse_shard(shard)
    changes = _given(
        datasets=datasets,
        aggregators=aggregators,
        simulators=simulators,
        workers=workers,
        repeats=repeats,
        protocols=protocol,
        seed=seed,
        loss=loss,
    )
    beside = {"gold": gold, "features": features, "audit": audit}
    if answers is None:
        _refuse("goes with", **beside, **reading)
    else:
        crowds = {"datasets": datasets, "simulators": simulators, "workers": workers}
        _refuse("does not go with", against=against, suite=suite, **crowds)
    with registry.using(plugins) as found:
        for problem in found.problems:
            log.note(f"Warning: {problem}")
        column, metrics = grading.registered(metric)
        earlier = merging.read(against, log.note) if against else None
        if answers is None:
            held = None if earlier is None else earlier.runs["suite"].unique()
            chosen = choosing.suite_for(suite, changes, held)
        else:
            from crowdbench.inputs.loading import load

            annotations = load(answers, **beside, reading=Reading(**reading))
            chosen = own_crowd.suite_for(annotations, log.note).overridden(**changes)
        tuned = [grids.expand(spec) for spec in ([tune] if isinstance(tune, str) else tune)]
        methods = plan.methods_for(chosen.aggregators, log.note, tuned)
        cells = plan.cells_for(chosen, log.left_out)
        for line in (note for dataset in chosen.files.values() for note in dataset.notes):
            log.note(line)
        if tuned:
            plan.check_tunable(cells)
        if simulators is not None or workers is not None:
            plan.check_simulated(cells, log.note)
        earlier = earlier and merging.comparable(earlier, str(against), chosen)
        names = [] if earlier is None else list(earlier.runs["aggregator"].unique())
        names += [method.label for method in methods] + [grid.label for grid in tuned]
        reference = merging.reference_among(names, reference)
        own_cells = plan.shard_of(cells, *part)
        isolated = plan.need_isolation(chosen.aggregators)
        with log.bar(len(own_cells) * len(methods)) as advance:
            runner = Runner(
                chosen,
                sum(map(len, cells)) // len(chosen.protocols),
                None if out is None else Store.create(Path(out), log.note),
                Setup(timeout, memory, found.files, tuple(sys.path), uuid.uuid4().hex, isolated),
                metrics,
                retry_failed,
                log,
                advance,
            )
            runner.run(own_cells, methods, jobs or _cores(), scheduler)
        ran = len(runner.reused) < len(runner.records)
        about = cards.of_evaluation(chosen, methods, runner.sizes, out, ran)
        scores = replace(Scores.from_records(runner.records), about=about)
        log.show(runner.summary())
        ok = log.complete and scores.ok
        if earlier is not None:
            scores = merging.beside(scores, earlier, str(against), log.note)
        scores = scores.with_tuned_rows(column, metrics[column], log.note)
    results = Results(scores, column, metrics, reference, ok, log.notes)
    if out is not None:
        results.save(out)
    return results


def _given(**options: Any) -> dict[str, Any]:
    """Those that are not None, in a form that can be read twice."""
    given = {name: value for name, value in options.items() if value is not None}
    return {name: list(v) if isinstance(v, Iterator) else v for name, v in given.items()}


def _refuse(relation: str, **options: Any) -> None:
    for name in _given(**options):
        raise InputError(f"The option {name} {relation} your own answers (--answers).")


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_DEFAULT_JOBS)
