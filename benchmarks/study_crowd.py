"""Run the first paper's study through a real server, with simulated raters and a kill partway.

300 titles, three comparisons, five judgments; 233 raters, 50 at a time, one in ten leaving midway.
Exits with an error if any judgment is missing, doubled or changed.
"""

import json
import random
import secrets
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from live_server import LiveServer
from simulation import open_simulated_study

from planwrite.study.records import read_records
from planwrite.votes import CHOICES

TITLES, RATERS, AT_ONCE, CAP = 300, 233, 50, 22
_PATIENCE_SECONDS = 600


class Crowd:
    def __init__(self, server: LiveServer, link: str) -> None:
        self.server, self.link = server, link
        self.acknowledged: dict[str, list[str]] = {}
        self.deadline = time.monotonic() + _PATIENCE_SECONDS

    def rate(self, rater: str, leaves_after: int | None, action: str = "consent") -> None:
        screen, done = self._send(rater, action), 0
        while screen["screen"] == "pair" and done != leaves_after:
            ticket, answers = screen["ticket"], random.choices(CHOICES, k=4)
            for _ in range(1 + (random.random() < 0.05)):  # Now and then, a double click.
                screen = self._send(rater, "submit", ticket=ticket, answers=answers)
            self.acknowledged[ticket], done = list(answers), done + 1

    def _send(self, rater: str, action: str, **details: object) -> dict[str, Any]:
        visit = {"study": self.link, "rater": rater, "action": action, **details}
        return self.server.ask("rating", visit)


def run(home: str) -> dict[str, Any]:
    server = LiveServer(home)
    database = server.database
    study_id, link = open_simulated_study(database, TITLES, pairs_per_rater=CAP, lease_minutes=1)
    crowd = Crowd(server, link)
    server.start()
    raters = {secrets.token_hex(12): None if n % 10 else n % 7 for n in range(RATERS)}
    stayers = [rater for rater, leaves in raters.items() if leaves is None]
    try:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            running = pool.map(crowd.rate, raters, raters.values())
            while len(crowd.acknowledged) < 2000 and time.monotonic() < crowd.deadline:
                time.sleep(0.01)
            server.kill()
            server.start()
            list(running)
            time.sleep(61)  # The leavers' places lapse, and the others look again.
            list(pool.map(lambda rater: crowd.rate(rater, None, "consent"), stayers))
            list(pool.map(lambda rater: crowd.rate(rater, None, "resume"), stayers))
    finally:
        server.kill()
    judgments = read_records(database, study_id).judgments
    stored = {j.ticket: list((j.answers or {}).values()) for j in judgments}
    counted = Counter(j.number for j in judgments if j.counted)
    flipped = Counter(j.number for j in judgments if j.counted and j.flipped)
    return {
        "pairs_with_five": sum(count == 5 for count in counted.values()),
        "pairs_with_balanced_sides": sum(flipped[pair] in (2, 3) for pair in counted),
        "acknowledged": len(crowd.acknowledged),
        "stored": len(judgments),
        "all_stored_as_sent": stored == crowd.acknowledged,
        "raters": len({j.rater_id for j in judgments}),
        "requests_resent": server.resent,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        result = run(folder)
    print(json.dumps(result, indent=2))
    sys.exit(result["pairs_with_five"] != 3 * TITLES or not result["all_stored_as_sent"])
