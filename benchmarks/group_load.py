"""Drive 30 simulated raters and 3 simulated writers through the real server, with the real model.

One rater is Chromium. The others hold a websocket and make the pages' requests.
Exits with an error if anything was lost.
"""

import argparse
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil
from live_server import LiveServer, live_server
from playwright.sync_api import sync_playwright
from simulated_people import People
from simulation import open_simulated_study

from planwrite.server import guests

RATERS, WRITERS, PAUSE_SECONDS = 30, 3, 6.0
_SAMPLE_SECONDS = 2
# From the click to the frame after the next pair is in the page.
_TIME_SUBMIT = """async (button) => {
  const start = performance.now();
  button.click();
  while (button.isConnected) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def rate_in_browser(people: People, link: str) -> list[float]:
    waits = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{people.server.url}/rate?s={link}")
        page.get_by_role("button", name="I agree").click()
        submit = page.get_by_role("button", name="Submit")
        while not people.rest():
            submit.wait_for()
            for radio in page.locator("input[value=a]").all():
                radio.evaluate("radio => radio.click()")
            with page.expect_request("**/api/rating") as sent:
                waits.append(submit.evaluate(_TIME_SUBMIT))
            vote = json.loads(sent.value.post_data or "")
            people.judgments[vote["ticket"]] = vote["answers"]
    return waits


def watch(server: LiveServer, seconds: float) -> list[tuple[float, bool]]:
    """The server's megabytes, and whether the model has work, every few seconds."""
    samples, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(_SAMPLE_SECONDS)
        with server.database.transaction(reading=True) as transaction:
            is_busy = transaction.jobs.someone_waits()
        samples.append((psutil.Process(server.process.pid).memory_info().rss / 1e6, is_busy))
    return samples


def run(server: LiveServer, minutes: float) -> dict[str, Any]:
    study_id, link = open_simulated_study(server.database, 2_000)
    writers = guests.admit(server.database, [f"Writer {n}" for n in range(WRITERS)])
    people = People(server, PAUSE_SECONDS, with_tabs=True)
    server.wait_for_model()
    with ThreadPoolExecutor(RATERS + WRITERS) as pool:
        browser = pool.submit(rate_in_browser, people, link)
        others = [pool.submit(people.rate, link) for _ in range(RATERS - 1)]
        others += [pool.submit(people.write, guest) for guest in writers]
        try:
            memory, busy = np.array(watch(server, 60 * minutes)).T
        finally:
            people.over.set()
    for person in others:
        person.result()
    waits = {"light_clients": people.waits, "browser": browser.result()}
    return people.losses(study_id) | {
        "share_of_time_generating": round(busy.mean(), 3),
        "next_pair_seconds_median_p95_most": {
            name: np.quantile(own, [0.5, 0.95, 1]).round(3).tolist() for name, own in waits.items()
        },
        "browser_judgments": len(waits["browser"]),
        "megabytes_by_tenth": [round(part.mean()) for part in np.array_split(memory, 10)],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--model", default="")
    given = parser.parse_args()
    with live_server(given.model) as live:
        result = run(live, given.minutes)
    print(json.dumps(result, indent=2))
    sys.exit(bool(result["lost"] or result["never_acknowledged"]))
