"""A loopback server that speaks Ollama's and OpenAI's protocols, with scripted replies."""

import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LLMServer(ThreadingHTTPServer):
    """`reply` is the model's text, or a function of the prompt. `raw` is a status and body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.reply = "Porto"
        self.raw = None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["Authorization"]
        self.server.requests.append({**request, "path": self.path, "authorization": key})
        status, body = self.server.raw or (200, json.dumps(self.respond(request)))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def respond(self, request):
        if self.path == "/v1/embeddings":
            rows = [{"index": i, "embedding": embed(t)} for i, t in enumerate(request["input"])]
            return {"data": rows[::-1]}  # only the index promises an order
        reply = self.server.reply
        text = reply(request["messages"][-1]["content"]) if callable(reply) else reply
        message = {"message": {"role": "assistant", "content": text}}
        return {"/api/chat": message, "/v1/chat/completions": {"choices": [message]}}[self.path]

    def log_message(self, *_):
        pass


def embed(text):
    buckets = [zlib.crc32(word.encode()) % 32 for word in text.lower().split()]
    return [buckets.count(bucket) + 0.5 for bucket in range(32)]


@contextmanager
def serving():
    with LLMServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
