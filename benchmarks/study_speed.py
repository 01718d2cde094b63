"""Time submit-and-next-pair in the store at two sizes, and a report on 100,000 votes."""

import csv
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from simulation import open_simulated_study, simulate_votes

from planwrite.store.database import Database
from planwrite.study.rating import Visit, visit
from planwrite.votes import BASIC_FIELDS


def submit_latency(folder: Path, titles: int) -> dict[str, float]:
    """Fill a whole study, 20 pairs a rater, and time every submission."""
    database = Database(folder / f"{titles}.db")
    _, link = open_simulated_study(database, titles, pairs_per_rater=20)
    times = []
    while True:
        rater = secrets.token_hex(12)
        screen = visit(database, Visit("consent", link, rater))
        if screen["screen"] != "pair":
            break
        while screen["screen"] == "pair":
            request = Visit("submit", link, rater, ticket=screen["ticket"], answers=("a",) * 4)
            start = time.perf_counter()
            screen = visit(database, request)
            times.append(1000 * (time.perf_counter() - start))
    median, p95 = np.percentile(times, [50, 95]).round(1)
    return {"judgments": len(times), "median_ms": median, "p95_ms": p95}


def report_cost(folder: Path) -> dict[str, float]:
    """The whole command, from reading the file to printing JSON."""
    random = np.random.default_rng(1)
    votes = [
        vote
        for systems in combinations("vwxyz", 2)
        for aspect in ("fidelity", "coherence", "interestingness", "overall")
        for vote in simulate_votes(
            np.random.default_rng([*map(ord, systems)]), 500, 300, 5,
            advantage=random.normal(0, 0.3), systems=systems, aspect=aspect,
        )
    ]  # fmt: skip
    with (folder / "votes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([BASIC_FIELDS, *(vote[: len(BASIC_FIELDS)] for vote in votes)])
    command = [sys.executable, "-m", "planwrite", "study", "report", "--json", "--votes", file.name]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The report failed.")
    seconds = round(time.perf_counter() - start, 1)
    return {"votes": len(votes), "seconds": seconds, "peak_mb": usage.ru_maxrss // 1024}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(report_cost(Path(name))), flush=True)
        for size in (300, 3000):
            print(json.dumps(submit_latency(Path(name), size)), flush=True)
