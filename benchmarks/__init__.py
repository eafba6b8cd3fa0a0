"""Speed and memory, each beside its peer in one run: `python -m benchmarks.NAME`."""

import os

# One core for each side of a comparison. This has to precede NumPy's import.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
