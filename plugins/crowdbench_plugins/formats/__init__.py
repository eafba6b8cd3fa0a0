"""The built-in formats, one file each. Every process imports them, so they import pandas late."""

from crowdbench_plugins.formats.argilla import Argilla
from crowdbench_plugins.formats.ceka import Ceka
from crowdbench_plugins.formats.label_studio import LabelStudio
from crowdbench_plugins.formats.label_studio_flat import LabelStudioFlat
from crowdbench_plugins.formats.long import Long
from crowdbench_plugins.formats.mace import Mace
from crowdbench_plugins.formats.mturk import MTurk
from crowdbench_plugins.formats.peerannot import Peerannot
from crowdbench_plugins.formats.prodigy import Prodigy
from crowdbench_plugins.formats.snorkel import Snorkel
from crowdbench_plugins.formats.toloka import Toloka
from crowdbench_plugins.formats.wide import Wide
from crowdbench_plugins.formats.zooniverse import Zooniverse

FORMATS: list[type] = [
    Argilla,
    Ceka,
    LabelStudio,
    LabelStudioFlat,
    Long,
    Mace,
    MTurk,
    Peerannot,
    Prodigy,
    Snorkel,
    Toloka,
    Wide,
    Zooniverse,
]
