import subprocess
import sys

LEAVES_MID_PASS = """
import threading, time, torch
from planwrite.models.batching import Batcher

is_reading = threading.Event()

class Slow:
    capacity, rows = 4096, 1

    def read(self, tokens, paths):
        is_reading.set()
        square, end = torch.ones(200, 200), time.monotonic() + 1.5
        while time.monotonic() < end:
            square @ square

    def logits(self, slots):
        return torch.zeros(len(slots), 3).numpy()

def leave():
    is_reading.wait()
    raise SystemExit

Batcher(Slow()).logits([[1]], [1], leave)
"""


def test_a_program_that_ends_during_a_pass_exits_cleanly():
    assert subprocess.run([sys.executable, "-c", LEAVES_MID_PASS], check=False).returncode == 0
