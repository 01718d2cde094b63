"""A real llama-server, and a scripted server for the ways in which others misbehave."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

from support.server import free_port


@contextmanager
def llama_server(model_file, key):
    port = free_port()
    options = ["--model", model_file, "--host", "127.0.0.1", "--port", port, "--api-key", key]
    command = ["llama-server", *map(str, options), "--ctx-size", "4096", "--threads", "1"]
    command += ["--predict", "48"]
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


class ScriptedServer(ThreadingHTTPServer):
    """`answer(body)` gives the reply's text, or a status and an error message."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.owner, self.finishes = "somebody", True
        self.finish_reason = "stop"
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


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, json.dumps({"data": [{"id": "big", "owned_by": self.server.owner}]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((str(self.headers), body))
        answer = self.server.answer(body)
        if isinstance(answer, tuple):
            return self._send(answer[0], json.dumps({"error": {"message": answer[1]}}))
        choices = [{"delta": {"content": answer[at : at + 4]}} for at in range(0, len(answer), 4)]
        choices += [
            {"delta": {}, "finish_reason": self.server.finish_reason}
        ] * self.server.finishes
        events = (f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
        return self._send(200, "".join(events), "text/event-stream")

    def _send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
