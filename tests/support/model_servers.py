"""A real llama-server, and a scripted server for the ways in which others misbehave."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

from support.server import free_port


@contextmanager
def llama_server(model_file, key):
    port, rounded = free_port(), model_file.with_stem("Q8_0")
    subprocess.run(["llama-quantize", model_file, rounded, "Q8_0"], check=True, capture_output=True)
    options = ["--model", rounded, "--host", "127.0.0.1", "--port", port, "--api-key", key]
    command = ["llama-server", *map(str, options), "--ctx-size", "4096", "--threads", "1"]
    # With one slot, the four drafts share the reading of their prompt.
    command += ["--predict", "48", "--parallel", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not _is_healthy(port):
                assert process.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _is_healthy(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
        return True
    return False


@dataclass
class Raw:
    """A response with just this body, as HTML if it is a string, and with no Retry-After."""

    status: int
    body: object


class ScriptedServer(ThreadingHTTPServer):
    """`answer(body)` gives a text, a status and a message, a `Raw`, or the chunks to stream."""

    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.owner, self.finishes = "somebody", True
        self.finish_reason = "stop"
        self.listing = None
        self.answer = lambda body: "Nothing happened at all."
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The client hangs up on purpose."""


def chunk(content, finish_reason=None):
    return {"choices": [{"delta": {"content": content}, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        usual = Raw(200, {"data": [{"id": "big", "owned_by": self.server.owner}]})
        self._send(self.server.listing or usual)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((str(self.headers), body))
        match answer := self.server.answer(body):
            case Raw():
                self._send(answer)
            case (int(status), message):
                self._send(Raw(status, {"error": {"message": message}}), {"Retry-After-Ms": "1"})
            case str():
                chunks = [chunk(answer[at : at + 4]) for at in range(0, len(answer), 4)]
                ending = [chunk(None, self.server.finish_reason)] * self.server.finishes
                self._stream(chunks + ending)
            case _:
                self._stream(answer)

    def _send(self, raw, headers=None):
        is_page = isinstance(raw.body, str)
        self._begin(raw.status, "text/html" if is_page else "application/json", headers)
        self.wfile.write((raw.body if is_page else json.dumps(raw.body)).encode())

    def _stream(self, chunks):
        self._begin(200, "text/event-stream")
        for each in chunks:
            self.wfile.write(f"data: {json.dumps(each)}\n\n".encode())

    def _begin(self, status, kind, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
