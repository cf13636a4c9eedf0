"""A shop's HTTP API on loopback, with new ids, times and tokens in every response."""

import gzip
import json
import threading
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Shop(ThreadingHTTPServer):
    """`routes` maps a path to a function of the request's body, which gives the response."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.routes = [], {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def usual(self, method, path):
        if method == "POST" and path == "/tickets":
            ticket = f"tkt_{uuid.uuid4().hex}"
            made = {"ticket_id": ticket, "created_at": datetime.now(UTC).isoformat()}
            return 201, {"location": f"{self.url}/tickets/{ticket}"}, made
        return 200, {}, {"state": "closed"}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = urlsplit(self.path).path
        self.server.seen.append(f"{self.command} {path}")
        route = self.server.routes.get(path)
        status, headers, body = route(sent) if route else self.server.usual(self.command, path)
        if not isinstance(body, bytes):
            body = gzip.compress(json.dumps(body).encode())
            headers = {"content-type": "application/json", "content-encoding": "gzip", **headers}
        self.send_response(status)
        usual = {"content-length": len(body), "x-request-id": uuid.uuid4().hex}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = answer
