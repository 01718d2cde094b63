"""Kill the server at random moments while simulated people rate and write.

Exits with an error if anything that was shown as saved is missing or changed at the end.
"""

import argparse
import json
import random
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from live_server import LiveServer, live_server
from simulated_people import People
from simulation import open_simulated_study

from planwrite.server import guests

RATERS, WRITERS, PAUSE_SECONDS = 6, 3, 0.3
_WHILE_STARTING = 0.1
_QUICK_MODEL = Path(__file__).parents[1] / "tests/released/checkpoint-1"
"""It loads in seconds, so that kills also fall while a model's sentence is being saved."""


def run(server: LiveServer, kills: int) -> dict[str, Any]:
    study_id, link = open_simulated_study(server.database, 2_000)
    writers = guests.admit(server.database, [f"Writer {n}" for n in range(WRITERS)])
    people = People(server, PAUSE_SECONDS, with_tabs=False)
    with ThreadPoolExecutor(RATERS + WRITERS) as pool:
        everyone = [pool.submit(people.rate, link) for _ in range(RATERS)]
        everyone += [pool.submit(people.write, guest) for guest in writers]
        try:
            for _ in range(kills):
                if random.random() < _WHILE_STARTING:
                    time.sleep(random.uniform(0, 2))
                else:
                    server.ask("model", secret=writers[0].token or "")
                    time.sleep(random.uniform(0, 7))
                server.kill()
                server.start()
        finally:
            people.over.set()
    for person in everyone:
        person.result()
    return {"kills": kills, "requests_resent": server.resent} | people.losses(study_id)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--model", default=str(_QUICK_MODEL))
    given = parser.parse_args()
    with live_server(given.model) as live:
        result = run(live, given.kills)
        with closing(sqlite3.connect(live.file)) as connection:
            result["integrity"] = connection.execute("PRAGMA integrity_check").fetchone()[0]
    print(json.dumps(result, indent=2))
    sys.exit(bool(result["lost"] or result["never_acknowledged"] or result["integrity"] != "ok"))
