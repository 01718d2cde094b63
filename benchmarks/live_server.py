"""A real server in its own process, and light clients that resend as the pages do."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from planwrite.server.services import OwnerKey
from planwrite.store.database import Database

_PATIENCE_SECONDS = 300
KEY = "benchmark"


class LiveServer:
    def __init__(self, home: str, model: str = "") -> None:
        self.file = Path(home) / "planwrite.db"
        self.database = Database(self.file)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.resent = f"http://127.0.0.1:{self.port}", 0
        own = {
            "HOME": home,
            "MODEL": model,
            "OWNER_KEY": KEY,
            "DATABASE_URL": "",
            "PUBLIC_URL": "",
        }
        self._environment = os.environ | {f"PLANWRITE_{name}": own[name] for name in own}

    def start(self) -> None:
        command = [sys.executable, "-m", "planwrite", "app", "--no-browser", f"--port={self.port}"]
        self.process = subprocess.Popen(command, env=self._environment, stdout=subprocess.DEVNULL)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def ask(self, path: str, body: object = None, secret: str = "") -> dict[str, Any]:
        """Sends until the server answers, and raises if it refuses."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
                    method, content = ("POST", json.dumps(body)) if body else ("GET", None)
                    connection.request(method, f"/api/{path}", content, _cookie(secret))
                    response = connection.getresponse()
                    answer = dict(json.load(response))
            except (OSError, HTTPException, ValueError):
                self.resent += 1
                time.sleep(0.3)
                continue
            if response.status != 200:
                raise RuntimeError(f"{path} was refused: {answer}")
            return answer
        raise TimeoutError("The server did not come back.")

    def wait_for_model(self) -> None:
        self.ask("model", secret=KEY)
        with self.page_open("", "", KEY):
            while (stage := self.ask("model", secret=KEY)["stage"]) != "ready":
                if stage == "failed":
                    sys.exit("The model did not load.")
                time.sleep(1)

    @contextmanager
    def page_open(self, name: str, query: str, secret: str = "") -> Iterator[None]:
        """Runs a page over Streamlit's websocket, and holds its session as a tab would."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = name, query
        stream = f"ws://127.0.0.1:{self.port}/_stcore/stream"
        with connect(stream, additional_headers=_cookie(secret), proxy=None, max_queue=None) as tab:
            tab.send(request.SerializeToString())
            while not ForwardMsg.FromString(tab.recv(120, False)).HasField("script_finished"):
                pass
            yield


@contextmanager
def live_server(model: str = "") -> Iterator[LiveServer]:
    """With a data folder of its own, which is then deleted."""
    with tempfile.TemporaryDirectory() as home:
        server = LiveServer(home, model)
        server.start()
        try:
            yield server
        finally:
            server.kill()


def _cookie(secret: str) -> dict[str, str]:
    """For a guest's token, or for the owner's `KEY`."""
    key = OwnerKey(KEY)
    if secret == KEY:
        return {"Cookie": f"{key.cookie_name}={key.cookie_value}"}
    return {"Cookie": f"{key.guest_cookie_name}={secret}"} if secret else {}
