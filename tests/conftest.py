import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support import Finished

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
if (beside := Path(__file__).parents[2] / "shared" / "data").is_dir():
    os.environ.setdefault("CROWDBENCH_DATA", str(beside))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def crowdbench(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in an empty folder."""
    from crowdbench.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["crowdbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Finished(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium or Chrome on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-sandbox"])
