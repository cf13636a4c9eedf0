"""Servers on loopback: a model that gives the replies that a test lists, and a shop."""

import json
import re
import threading
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fixturegate.diff.minted_ids import UUID
from fixturegate.testing import writers
from fixturegate.testing.interception import HttpRequest, HttpResponse, exchange_of

APIS = {
    "/v1/chat/completions": "chat-completions",
    "/v1/responses": "responses",
    "/v1/messages": "anthropic-messages",
}


def says(text, **more):
    return {"text": text, **more}


def calls(*made, **more):
    """Return a reply that makes these `(tool, args)` calls together."""
    numbered = enumerate(made)
    return {"calls": [{"ref": f"c{n}", "tool": t, "args": a} for n, (t, a) in numbered], **more}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        sent = HttpRequest(self.command, self.server.url + self.path, {}, body)
        self.server.received.append(sent)
        status, headers, answer, _ = self.server.answer(self.path.partition("?")[0], sent)
        self.send_response(status)
        self.send_header("content-type", headers["content-type"][0])
        self.send_header("content-length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Model(Server):
    def __init__(self):
        super().__init__()
        self.environment = {"OPENAI_BASE_URL": f"{self.url}/v1", "ANTHROPIC_BASE_URL": self.url}
        self.replies = []
        """The replies to come. `<uuid>` in one is the last UUID in the request."""

    def reset(self):
        self.replies, self.received = [], []

    def answer(self, path, sent):
        if not self.replies:
            return writers.error_response(400, {"message": "the test lists no more replies"})

        *_, latest = "", *re.findall(UUID, sent.body.decode())
        turn = json.loads(json.dumps(self.replies.pop(0)).replace("<uuid>", latest))
        asked = exchange_of(sent, HttpResponse(200, {}, b""))
        reply = writers.content_of(turn, uuid.uuid4().hex, asked.request.body.get("model", ""))
        response = writers.response_for(APIS.get(path, "gemini"), asked, reply, turn, retry=False)
        counted = re.sub(
            rb'((?:input|output|prompt|completion)_tokens":)0', rb"\g<1>200", response.body
        )
        return response._replace(body=counted)


def _json(body):
    return HttpResponse(200, {"content-type": ["application/json"]}, json.dumps(body).encode())


class Shop(Server):
    def answer(self, path, sent):
        if sent.method == "GET":
            return _json(
                {"id": path.rpartition("/")[2], "cents": 1499, "note": "A blue mug, wrapped"}
            )
        return _json({"refund_id": str(uuid.uuid4()), "created_at": datetime.now(UTC).isoformat()})
