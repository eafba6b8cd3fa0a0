"""A hash of the code that a method's results depend on, which tells when they are stale."""

import ast
import hashlib
import io
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from crowdbench.core.interfaces import Plugin
from crowdbench.plugins import registry

_KIT = Path(__file__).parents[1] / "kit"
_PROVENANCE = ("bibtex", "developed_on")
"""No run holds these, so correcting them makes none stale."""
_CLASS_TOKEN = re.compile(rb"\x8c [0-9a-f]{32}")
"""cloudpickle gives each class that it copies a random name."""


class _Pickler(cloudpickle.Pickler):
    """Notes the plugin classes that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.classes: set[type] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, Plugin):
            self.classes.add(value)
        return super().reducer_override(value)


def code_version(plugin: Any, registered: bool = True) -> str:
    """Covers a class or instance: its options, its module, and what that imports from beside it.

    An object that a script passes in is not what its file says: it may have been redefined, and
    it takes its globals and other plugins with it. So its pickle counts too. A class with no
    source file, as in a notebook, gets a new version each time.
    """
    own = plugin if isinstance(plugin, type) else type(plugin)
    pickled = io.BytesIO()
    pickler = _Pickler(pickled)
    if not registered:
        pickler.dump(plugin)
    sources: dict[Path, str] = {}
    for cls in {base for each in (own, *pickler.classes) for base in each.__mro__}:
        package = cls.__module__.partition(".")[0]
        if package == "crowdbench" or package in sys.stdlib_module_names:
            continue
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if not file or not Path(file).is_file() or "<locals>" in cls.__qualname__:
            return uuid.uuid4().hex[:12]
        depth = cls.__module__.count(".") + (Path(file).stem == "__init__")
        _collect(Path(file), Path(file).parents[depth], package if depth else None, sources)
    with np.printoptions(threshold=sys.maxsize):
        state = repr((own.__qualname__, [] if plugin is own else sorted(vars(plugin).items())))
    parts = state, _CLASS_TOKEN.sub(b"", pickled.getvalue()), sorted(sources.values())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def version_of_registered(kind_and_name: str) -> str:
    """Of an entry of `registry.looked_up`; empty if there is no such plugin now."""
    kind, _, name = kind_and_name.partition(":")
    entry = registry.current().usable(kind).get(name)
    return code_version(entry.plugin) if entry else ""


def _collect(file: Path, root: Path, package: str | None, sources: dict[Path, str]) -> None:
    """Add a file and its imports under `root`; of a package's, only those within it."""
    if file in sources:
        return
    # A method's process gets a loose file's text as it was loaded, and the rest from disk.
    loose = [each.text for each in registry.current().files if each.path == str(file)]
    content = loose[-1].encode() if loose else file.read_bytes()
    nodes = list(ast.walk(ast.parse(content))) if file.suffix == ".py" else []
    sources[file] = hashlib.sha256(_without_provenance(content, nodes)).hexdigest()
    for base, parts in _imports(nodes, file, root):
        if parts[:2] == ["crowdbench", "kit"] and _KIT / "__init__.py" not in sources:
            sources |= {p: hashlib.sha256(p.read_bytes()).hexdigest() for p in _KIT.glob("*.py")}
        in_scope = package is None or base != root or parts[0] == package
        # A lone module may be installed beside whole libraries, which are not its own code.
        if not in_scope or (package is None and root.name in ("site-packages", "dist-packages")):
            continue
        for length in range(len(parts), -1 if base != root else 0, -1):
            stem = base.joinpath(*parts[:length])
            found = [p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()]
            if found and parts[0] != "crowdbench":
                _collect(found[0], root, package, sources)
                break


def _without_provenance(source: bytes, nodes: list[ast.AST]) -> bytes:
    """Without the lines of a class that do nothing but set one of `_PROVENANCE`."""
    lines = source.splitlines(keepends=True)
    for node in (each for cls in nodes if isinstance(cls, ast.ClassDef) for each in cls.body):
        if not isinstance(node, ast.Assign) or ast.unparse(node.targets[-1]) not in _PROVENANCE:
            continue
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        beside = lines[first][: node.col_offset] + lines[last][node.end_col_offset :]
        if len(node.targets) == 1 and not beside.partition(b"#")[0].strip():
            lines[first : last + 1] = [b""] * (last + 1 - first)
    return b"".join(lines)


def _imports(nodes: list[ast.AST], file: Path, root: Path) -> Iterator[tuple[Path, list[str]]]:
    """The folder that each import starts from, and its dotted name."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((root, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1] if node.level else root
            module = node.module.split(".") if node.module else []
            yield from ((base, [*module, alias.name]) for alias in node.names)
