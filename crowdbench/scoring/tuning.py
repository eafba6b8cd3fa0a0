"""Tuned rows: each family gets the runs of the setting that was best on the other families.

They are derived from the settings' runs whenever results are ranked, so no shard has a say of its
own. In a setting's runs, the column `tuning` is JSON: each of its grids' tuned row, and that grid's
number of settings. In a tuned row's runs, it is the setting that was chosen.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable

import pandas as pd

from crowdbench.scoring.ranking import CROWD, by_dataset, table_name

MARK = " (tuned)"
NEEDS_FAMILIES = (
    "Tuning scores each family of datasets with the setting that was best on the others, so it "
    "needs at least two"
)


def is_tuned(runs: pd.DataFrame) -> pd.Series:
    return runs["aggregator"].str.endswith(MARK) & (runs["tuning"] != "")


def with_grids_pooled(runs: pd.DataFrame) -> pd.DataFrame:
    """A setting is in a grid if any of its runs in that suite says so."""
    grids: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for suite, name, text in _distinct(runs, "suite", "aggregator"):
        grids[suite, name] |= json.loads(text)
    if not grids:
        return runs
    texts = {key: json.dumps(own, sort_keys=True) for key, own in grids.items()}
    keys = zip(runs["suite"], runs["aggregator"], strict=True)
    return runs.assign(tuning=pd.Series([texts.get(key, "") for key in keys], runs.index, str))


def _distinct(runs: pd.DataFrame, *columns: str) -> list[list[str]]:
    return list(runs.loc[runs["tuning"] != "", [*columns, "tuning"]].drop_duplicates().to_numpy())


def choose(gains: pd.DataFrame) -> dict[str, str]:
    """Each family's setting, from (family, dataset) x settings in which higher is better.

    Of the settings with a score on the most datasets of the other families, it is the one with the
    best mean over those families. A tie goes to the shortest spec.
    """
    gains = gains[sorted(gains, key=lambda name: (len(name), name))]
    chosen = {}
    for family in gains.index.unique("family"):
        others = gains.drop(family, level="family")
        fullest = others.loc[:, others.count() == others.count().max()].dropna()
        chosen[family] = fullest.groupby("family").mean().mean().round(9).fillna(0).idxmax()
    return chosen


def with_tuned_rows(
    runs: pd.DataFrame, metric: str, higher_is_better: bool, note: Callable[[str], None]
) -> pd.DataFrame:
    """The runs, and those of a tuned row for each table and grid that can have one."""
    members: dict[tuple[str, str, str, int], list[str]] = defaultdict(list)
    for suite, protocol, name, text in _distinct(runs, "suite", "protocol", "aggregator"):
        for label, size in json.loads(text).items():
            members[suite, protocol, label, size].append(name)
    tuned = []
    for (suite, protocol, label, size), names in sorted(members.items()):
        in_table = (runs["suite"] == suite) & (runs["protocol"] == protocol)
        own = runs[in_table & runs["aggregator"].isin(names)]
        planned = own.groupby("aggregator")["planned"].max().min()
        own = own[own.groupby(CROWD)["aggregator"].transform("size") >= size]
        if (crowds := len(own.drop_duplicates(CROWD))) < planned:
            lack = (
                f"All its {size} settings have run on {crowds} of {planned} crowds. It appears "
                "once `crowdbench leaderboard` merges the rest"
            )
        elif own["family"].nunique() < 2:
            lack = NEEDS_FAMILIES
        elif metric not in own or own.loc[own["status"] == "ok", metric].isna().all():
            lack = f"None of its settings has a value for {metric}"
        else:
            tuned.append(_tuned_runs(own, label, metric, 1 if higher_is_better else -1))
            continue
        note(f"{table_name(suite, protocol)} has no row {label}. {lack}.")
    return pd.concat([runs, *tuned], ignore_index=True) if tuned else runs


def _tuned_runs(settings: pd.DataFrame, label: str, metric: str, direction: int) -> pd.DataFrame:
    gains = direction * by_dataset(settings, metric)
    chosen = choose(gains.reindex(columns=settings["aggregator"].unique()))
    runs = settings[settings["aggregator"] == settings["family"].map(chosen)]
    counts = sorted(Counter(chosen.values()).items(), key=lambda pair: (-pair[1], pair[0]))
    how = (
        f"Each family is scored with the setting that had the best {metric} on the other families: "
        f"{'; '.join(f'{name} for {count}' for name, count in counts)}. "
    )
    notes = (how + runs["note"]).str.strip()
    return runs.assign(aggregator=label, tuning=runs["aggregator"], note=notes)
