"""A real PlanWrite server in its own process."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, model, launcher="planwrite", **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = folder / "home"
        self.log = folder / "server.log"
        self._folder = folder
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLANWRITE_")}
        own = {"PLANWRITE_HOME": str(self.home), "PLANWRITE_MODEL": model, "OMP_NUM_THREADS": "1"}
        own["PLANWRITE_CACHE"] = os.environ.get("PLANWRITE_CACHE", "")
        self.environment = inherited | own | settings
        self._command = {
            "planwrite": ["planwrite", "app", "--no-browser", f"--port={self.port}"],
            "streamlit": [
                *("streamlit", "run", str(ROOT / "streamlit_app.py")),
                f"--server.port={self.port}",
            ],
        }[launcher]

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *self._command],
                env=self.environment,
                cwd=self._folder,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 90
        while not (found := re.search(r"http\S+key=(\S+)\n", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.link, self.key = found[0].strip(), found[1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
