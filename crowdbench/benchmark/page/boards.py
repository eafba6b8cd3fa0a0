"""One suite under one protocol, with all that its findings and its part of the page need."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from crowdbench.benchmark import cards
from crowdbench.benchmark.storage.about import About, Card
from crowdbench.benchmark.storage.score_table import Scores
from crowdbench.benchmark.suites import PLAIN
from crowdbench.plugins import registry
from crowdbench.scoring.ranking import Ranking, by_dataset, comparable, complete, rank, table_name

KINDS = {
    "people": "people",
    "language-models": "language models",
    "classifiers": "classifiers",
    "rules": "rules",
    "simulated": "simulated workers",
}
"""Who answers, in words."""


@dataclass(frozen=True, eq=False)
class Board:
    runs: pd.DataFrame
    metric: str
    higher_is_better: bool
    asked_reference: str
    """The ranking has another if this one cannot be ranked."""
    pooled: dict[str, dict[str, Any]]
    """By method: calibration bins and (skill, weight) points."""
    about: About

    @cached_property
    def ranking(self) -> Ranking:
        found = rank(
            self.runs, self.metric, self.asked_reference, self.items, self.higher_is_better
        )
        return replace(found, notes=[*found.notes, *self._flattered()])

    @cached_property
    def items(self) -> pd.DataFrame | None:
        """Items x methods, for a table of one crowd whose runs all kept each item's accuracy."""
        methods = self.runs.loc[self.runs["status"] == "ok", "aggregator"].unique()
        items = {name: self.pooled.get(name, {}).get("items") for name in methods}
        if not items or None in items.values() or len(self.datasets) > 1:
            return None
        return pd.DataFrame({name: pd.Series(each, dtype=float) for name, each in items.items()})

    def card(self, kind: str, name: str) -> Card:
        return cards.look_up(self.about, kind, name)

    @cached_property
    def datasets(self) -> pd.DataFrame:
        """Each one's family and kind."""
        return self.runs.groupby("dataset")[["family", "kind"]].first()

    @cached_property
    def sees(self) -> pd.Series:
        return self.ranking.table.set_index("aggregator")["sees"]

    @cached_property
    def complete(self) -> pd.DataFrame:
        return complete(self.runs)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """(Family, dataset) x ranked methods, by the chosen metric."""
        shared = comparable(self.complete, self.metric).shared
        return by_dataset(shared, self.metric) if len(shared) else pd.DataFrame()

    @property
    def over_items(self) -> bool:
        return self.items is not None and self.metric == "accuracy"

    def units(self, datasets: Collection[str]) -> pd.DataFrame:
        """The units of evidence that these datasets give x ranked methods."""
        if self.items is not None and self.over_items:
            return self.items[self.scores.columns].dropna()
        chosen = self.scores.index.get_level_values("dataset").isin(datasets)
        return self.scores[chosen].groupby("family").mean()

    def developed_on(self, method: str) -> list[str]:
        """The families here that share items with a dataset that the method was developed on."""
        family_of = self.datasets["family"].to_dict()
        names = self.card("aggregator", method).developed_on
        families = {family_of.get(name) or _declared_family(name) for name in names}
        return sorted(families.intersection(family_of.values()))

    def _flattered(self) -> Iterator[str]:
        """The page's script says the same of each view."""
        for method in self.scores:
            families = self.scores.index.unique("family")
            if count := families.isin(self.developed_on(method)).sum():
                these = f"{count} of these {len(families)} families"
                these = "all of this data" if count == len(families) else these
                yield f"{method} was developed on {these}, which may flatter it."


def boards_of(scores: Scores, metric: str, higher_is_better: bool, reference: str) -> list[Board]:
    """One for each suite and protocol: plain ones first, then by the most datasets."""
    runs, plots = scores.table(), scores.plots()
    runs = runs if metric in runs else runs.assign(**{metric: float("nan")})
    tables = sorted(
        runs.groupby(["suite", "protocol"]),
        key=lambda pair: (pair[0][1] not in PLAIN, -pair[1]["dataset"].nunique()),
    )
    return [
        Board(
            own, metric, higher_is_better, reference, plots.get(table_name(*of), {}), scores.about
        )
        for of, own in tables
    ]


def _declared_family(dataset: str) -> str:
    entry = registry.current().usable("dataset").get(dataset)
    return (entry and entry.plugin.family) or dataset
