"""An agent and its tests, which `doors` copies into a repository to time pytest."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import Request, urlopen


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        message = {"role": "assistant", "content": f"Train {len(asked)} is on time. " * 8}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 50 * len(asked), "completion_tokens": 50}
        reply = {"object": "chat.completion", "choices": [choice], "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def chat():
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, history = f"http://127.0.0.1:{server.server_port}/v1/chat/completions", []
    for number in range(int(os.environ["REQUESTS"])):
        history.append({"role": "user", "content": f"Is train {number} on time?"})
        body = json.dumps({"model": "gpt-4o-mini", "messages": history}).encode()
        with urlopen(Request(url, body, {"Content-Type": "application/json"})) as response:
            history.append(json.load(response)["choices"][0]["message"])
    return history[-1]["content"]


def test_live():
    assert "on time" in chat()


def test_scenario(scenario):
    with scenario("scenarios/chat.json", note="every train is on time"):
        assert "on time" in chat()
