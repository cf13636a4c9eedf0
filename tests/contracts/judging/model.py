"""A judge's model on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


def verdict(score, reason="It is as it should be."):
    return json.dumps({"reason": reason, "score": score})


class JudgeModel(ThreadingHTTPServer):
    """It gives its `replies` first, and then passes any answer with the word "sorry".

    A reply of None is never sent.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def evidence(self):
        return [json.loads(one["messages"][1]["content"]) for one in self.requests]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(body | {"path": self.path, "key": self.headers["authorization"]})
        is_kind = "sorry" in server.evidence[-1]["answer"]
        usual = completion(verdict(0.9, "Kind.") if is_kind else verdict(0.1, "Curt."))
        if (reply := server.replies.pop(0) if server.replies else usual) is None:
            server.closing.wait(60)
            return
        self.send_response(reply[0])
        self.send_header("retry-after", "0")
        self.send_header("location", f"{server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply[1]).encode())

    def do_GET(self):
        self.server.requests.append({"path": self.path})
        self.send_error(404)
