"""`crowdbench predict`"""

from pathlib import Path
from typing import Annotated

import typer

from crowdbench.cli import reading
from crowdbench.cli.aggregate import Output
from crowdbench.cli.common import Plugins, note, plugins_loaded


def command(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `aggregate --save-model`.")
    ],
    features: Annotated[
        str, typer.Argument(metavar="FEATURES", help="The new items; - for standard input.")
    ],
    output: Output = None,
    item_column: reading.ItemColumn = None,
    encoding: reading.Encoding = None,
    plugin: Plugins = None,
) -> None:
    """Label new items from their features, with a saved model."""
    from crowdbench.labelling import job, writing
    from crowdbench.tables.options import Reading

    writing.check_targets([output], inputs=[model, features, *(plugin or ())])
    with plugins_loaded(plugin):
        options = Reading(item_column=item_column, encoding=encoding)
        labels, notes = job.predicted(model, features, options)
    for line in notes:
        note(line)
    writing.write_table(labels, output)
