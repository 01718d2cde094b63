"""Run `planwrite` commands side by side."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

# Otherwise glibc hands each large tensor back to the system, and faults it in again.
_KEEP_MEMORY = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(2**31 - 1))


def run_all(commands: Iterable[Sequence[object]], at_once: int) -> None:
    """Small networks gain less from a second thread than from a second process."""
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // at_once))}

    def run(arguments: Sequence[object]) -> None:
        command = [sys.executable, "-m", "planwrite", *map(str, arguments)]
        environment = os.environ | threads | _KEEP_MEMORY
        subprocess.run(command, check=True, stdout=sys.stderr, env=environment)

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, commands))
