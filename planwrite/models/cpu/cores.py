"""Use no more threads than there are free cores.

A pass is hundreds of short kernels, and each waits for its slowest thread. One thread that shares
its core with another program therefore costs far more than it gives.
"""

import time

import psutil

_SECONDS_BETWEEN_LOOKS = 0.5
_SHARE_OF_A_CORE_FORGIVEN = 0.35


class FreeCores:
    def __init__(self, most: int) -> None:
        self._most = self._count = most
        self._looked_at, self._spare = time.monotonic(), _spare_seconds()

    def count(self) -> int:
        if (elapsed := time.monotonic() - self._looked_at) >= _SECONDS_BETWEEN_LOOKS:
            self._looked_at, before, self._spare = time.monotonic(), self._spare, _spare_seconds()
            free = (self._spare - before) / elapsed + _SHARE_OF_A_CORE_FORGIVEN
            self._count = max(1, min(self._most, int(free)))
        return self._count


def _spare_seconds() -> float:
    """The time so far that this process's cores gave to it, or to nothing that would not yield."""
    cores, process = psutil.cpu_times(percpu=True), psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none.
        cores = [cores[n] for n in process.cpu_affinity() or [] if n < len(cores)]
    kinds = ("idle", "iowait", "nice", "steal")
    spare: float = sum(getattr(core, kind, 0.0) for core in cores for kind in kinds)
    return time.process_time() + spare
