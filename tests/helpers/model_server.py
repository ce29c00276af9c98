"""A model's server on this computer, whose answers and troubles a test chooses."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from agentlib.offline.simulation import Simulation

KEY = "sk-made-up-for-the-tests"


class Handler(BaseHTTPRequestHandler):
    """`pages` answers any path but the API's. `trouble` is "drop" or "silence", and `usage` replaces a reply's."""

    def do_OPTIONS(self):
        """As the API is reported to, it lets in only a page that says what it is doing."""
        asked = self.headers["access-control-request-headers"]
        self.server.preflights.append(asked)
        allowed = "anthropic-dangerous-direct-browser-access" in asked
        self.answer(httpx2.Response(200, headers={"access-control-allow-headers": asked} if allowed else {}))

    def do_GET(self):
        self.answer(self.server.pages.get(self.path.partition("?")[0], httpx2.Response(404, text="not found")))

    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["content-length"])), self.server
        if "/v1/" not in self.path or self.path in server.pages:
            return self.do_GET()
        server.seen.append((str(self.headers), json.loads(body)))
        if server.trouble == "silence":
            server.closing.wait()
        if server.trouble:
            return self.connection.shutdown(socket.SHUT_RDWR)
        as_claude = json.dumps(json.loads(body) | {"model": "claude-haiku-5-5"})
        response = server.simulation.handle(httpx2.Request("POST", f"http://127.0.0.1{self.path}", content=as_claude))
        if server.usage:
            response = httpx2.Response(200, json=response.json() | {"usage": server.usage})
        return self.answer(response)

    def answer(self, response):
        self.send_response(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("access-control-allow-origin", "*")
        self.send_header("access-control-expose-headers", "*")
        self.end_headers()
        self.wfile.write(response.read())

    def log_message(self, *arguments):
        pass


@contextmanager
def model_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.pages, server.trouble, server.usage = [], {}, "", None
        server.simulation, server.closing = Simulation(lambda request: "from the server"), threading.Event()
        server.preflights = []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
