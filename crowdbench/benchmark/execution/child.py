"""The process that loads plugins and libraries, and serves requests: `python -m` this.

In an `isolated` evaluation it forks for each, so every run starts from the same state and leaves
nothing to the next; where forking is impossible or unsafe, it serves one request and ends.
Otherwise it serves them all itself.
"""

import ctypes
import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import IO

import numpy as np
import psutil

from crowdbench.benchmark.execution import messages, serving
from crowdbench.benchmark.execution.messages import Ended, Request
from crowdbench.core.signals import kill_descendants
from crowdbench.plugins import registry

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def _end(*_: object) -> None:
    kill_descendants()
    os._exit(1)


def _end_with_parent() -> None:
    """However the parent ends, nothing that a method started outlives it."""
    signal.signal(signal.SIGTERM, _end)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # A run's orphans become ours.
        return

    def watch(parent: psutil.Process) -> None:
        parent.wait()
        _end()

    threading.Thread(target=watch, args=[psutil.Process(os.getppid())], daemon=True).start()


def _preload(modules: Iterable[str]) -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in modules:
            with suppress(Exception):
                import_module(name)


def _reply(request: Request, replies: IO[bytes]) -> None:
    outcome = serving.serve(request, lambda started: messages.send(replies, started))
    with suppress(Exception):
        sys.stdout.flush()
    messages.send(replies, outcome)


def _reply_from_a_fork(request: Request, replies: IO[bytes]) -> int:
    gc.freeze()  # Or each fork's collector would touch, and so copy, every object.
    with warnings.catch_warnings(action="ignore"):  # Of libraries' idle native threads.
        pid = os.fork()
    if not pid:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            np.random.seed()  # A method that uses the global state must not look reproducible.
            _reply(request, replies)
        finally:
            os._exit(0)
    status = os.waitpid(pid, 0)[1]
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)  # Raises unless the run left processes behind.
        while True:
            kill_descendants()
            os.wait()
    return os.waitstatus_to_exitcode(status)


def main() -> None:
    # The pipes move aside, so that a method can print or read without touching them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _end_with_parent()
    own_threads, setup = threading.active_count(), messages.receive(requests)
    sys.path.extend(path for path in setup.import_paths if path not in sys.path)
    serving.library_versions()
    with registry.using(setup.plugin_files):
        while (message := messages.receive(requests)) is not None:
            modules, request = message
            _preload(modules)
            if setup.isolated and hasattr(os, "fork") and threading.active_count() <= own_threads:
                messages.send(replies, Ended(_reply_from_a_fork(request, replies)))
            else:
                _reply(request, replies)
                registry.looked_up.clear()
                messages.send(replies, Ended(0, reusable=not setup.isolated))


if __name__ == "__main__":
    main()
