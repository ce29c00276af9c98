"""A static host on loopback, like GitHub Pages: it compresses, answers "not modified", and sends no special header."""

import functools
import gzip
import mimetypes
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

# With these, Chromium can reach nothing but loopback.
NO_OTHER_HOST = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
TYPES = mimetypes.MimeTypes()
TYPES.add_type("application/wasm", ".wasm")
compressed = functools.cache(lambda data: gzip.compress(data, 6))


@contextmanager
def static_host(folder, under="/class/site/"):
    """The host has an `address`, the `folder` that it serves, and in `sent` the path, status and bytes of each reply."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            asked = unquote(urlsplit(self.path).path)
            path = host.folder / asked.removeprefix(under).lstrip("/")
            path = path / "index.html" if asked.endswith("/") else path
            if asked.startswith(under) and path.is_dir():
                return self.reply(301, Location=self.path.replace(asked, asked + "/", 1))
            if not (asked.startswith(under) and path.is_file()):
                return self.reply(404)
            data = path.read_bytes()
            tag = f'"{zlib.crc32(data)}"'
            if self.headers["If-None-Match"] == tag:
                return self.reply(304, ETag=tag)
            kind = TYPES.guess_type(path)[0] or "application/octet-stream"
            self.reply(200, compressed(data), ETag=tag, Content_Type=kind, Content_Encoding="gzip")

        def reply(self, status, body=b"", **headers):
            host.sent.append((self.path, status, len(body)))
            self.send_response(status)
            for name, value in (headers | {"Content_Length": len(body)}).items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.address, host.sent = f"http://127.0.0.1:{host.server_port}{under}", []
        host.folder = folder
        host.handle_error = lambda *request: None  # A page that is left closes its connections.
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
