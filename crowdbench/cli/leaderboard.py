"""`crowdbench leaderboard`"""

from pathlib import Path
from typing import Annotated

import typer

from crowdbench.cli import ranking
from crowdbench.cli.common import Plugins
from crowdbench.files.streams import note


def command(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="DIR", help="Results folders, or `published` (the default)."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the scores, tables and page here.")
    ] = None,
    paper: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write figures, LaTeX tables and references here."),
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="Keep this suite only.")] = None,
    format: ranking.Format = "table",
    metric: ranking.Metric = "accuracy",
    reference: ranking.Reference = "majority-vote",
    plugin: Plugins = None,
) -> None:
    """Merge stored results and rank them."""
    from crowdbench.benchmark.leaderboard import leaderboard

    ranking.check_format(format)
    results = leaderboard(
        *folders or (),
        metric=metric,
        reference=reference,
        suite=suite,
        out=out,
        paper=paper,
        plugins=plugin or (),
    )
    if paper is not None:
        note(f"Wrote {paper / 'crowdbench.tex'}, with its tables, figures and references.")
    ranking.finish(results, format, out)
