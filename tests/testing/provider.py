"""A model on loopback that speaks four APIs, with new ids, times and chunks on every request."""

import gzip
import json
import random
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def fresh(prefix):
    return prefix + uuid.uuid4().hex


def chunks(text):
    cut = random.randrange(1, len(text))
    return [text[:cut], text[cut:]]


def chat(text, call, streamed):
    head = {"id": fresh("chatcmpl-"), "created": time.time_ns(), "model": "small-1"}
    reason = "tool_calls" if call else "stop"
    made = call and {"id": fresh("call_"), "type": "function"}
    if not streamed:
        message = {"role": "assistant", "content": text}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            message["tool_calls"] = [{**made, "function": function}]
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {**head, "object": "chat.completion", "choices": [choice]}
    deltas = [{"role": "assistant"}]
    if call:
        functions = [{"arguments": piece} for piece in chunks(json.dumps(call[1]))]
        deltas.append({"tool_calls": [{"index": 0, **made, "function": {"name": call[0]}}]})
        deltas += [{"tool_calls": [{"index": 0, "function": function}]} for function in functions]
    else:
        deltas += [{"content": piece} for piece in chunks(text)]
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": reason}]
    head["object"] = "chat.completion.chunk"
    return [{**head, "choices": [{"index": 0, **choice}]} for choice in choices]


def responses(text, call, streamed):
    if call:
        item = {"type": "function_call", "id": fresh("fc_"), "call_id": fresh("call_")}
        item |= {"name": call[0], "arguments": json.dumps(call[1])}
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        item = {"type": "message", "id": fresh("msg_"), "role": "assistant", "content": content}
    response = {"id": fresh("resp_"), "object": "response", "created_at": time.time()}
    response |= {"status": "completed", "output": [{**item, "status": "completed"}]}
    if not streamed:
        return response
    return [
        {"type": "response.created", "response": {**response, "output": []}},
        {"type": "response.completed", "response": response},
    ]


def messages(text, call, streamed):
    block = {"type": "text", "text": text}
    if call:
        block = {"type": "tool_use", "id": fresh("toolu_"), "name": call[0], "input": call[1]}
    usage = {"input_tokens": random.randrange(99), "output_tokens": random.randrange(99)}
    message = {"id": fresh("msg_"), "type": "message", "role": "assistant", "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    if not streamed:
        return {**message, "content": [block], **stop}
    if call:
        empty = {**block, "input": {}}
        pieces = chunks(json.dumps(call[1]))
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    else:
        empty = {**block, "text": ""}
        deltas = [{"type": "text_delta", "text": piece} for piece in chunks(text)]
    return [
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini(text, call, streamed):
    if call:
        function = {"name": call[0], "args": call[1]}
        parts = [{"functionCall": function, "thoughtSignature": fresh("")}]
    else:
        parts = [{"text": piece} for piece in (chunks(text) if streamed else [text])]
    candidates = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    candidates[-1]["finishReason"] = "STOP"
    events = [{"candidates": [candidate], "responseId": fresh("")} for candidate in candidates]
    return events if streamed else events[0]


APIS = {"completions": chat, "responses": responses, "messages": messages, "ontent": gemini}


class Provider(ThreadingHTTPServer):
    """It opens a ticket, closes the ticket that the tool made, and says so."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.paths = []
        self.reason = "damaged"
        self.failures = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def decide(self, history):
        ticket = re.search(r"tkt_\w+", history)
        if ticket is None:
            email = re.search(r"[\w.]+@[\w.]+\w", history)
            return None, ("open_ticket", {"reason": self.reason, "email": email and email[0]})
        if "closed" not in history:
            return None, ("close_ticket", {"ticket_id": ticket[0]})
        return f"Ticket {ticket[0]} is done – café voucher sent.", None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        self.send(200, {"stock": random.random()})

    def do_POST(self):
        self.server.paths.append(self.path)
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.server.failures:
            return self.send(*self.server.failures.pop(0))
        path = self.path.partition("?")[0]
        write = next(api for end, api in APIS.items() if path.endswith(end))
        streamed = json.loads(text).get("stream") or ":stream" in path
        return self.send(200, write(*self.server.decide(text), streamed))

    def send(self, status, body):
        kind, text = "application/json", json.dumps(body)
        if isinstance(body, list):
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in body]
            lines = [f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, body, strict=True)]
            kind, text = "text/event-stream", "".join(lines)
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-encoding", "gzip")
        self.send_header("x-request-id", fresh("req_"))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(gzip.compress(text.encode()))
