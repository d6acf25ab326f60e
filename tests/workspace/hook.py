"""An incoming webhook on the loopback address, which keeps what it accepts."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        status, text, headers = hook.answers.pop(0) if hook.answers else hook.usual
        hook.on_request()
        if (status, text) == (200, "ok"):
            hook.bodies.append(body)
        if status is None:  # it hangs up
            return
        self.send_response(status)
        for name, value in {"Content-Length": len(text), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Hook(ThreadingHTTPServer):
    def taken(self):
        """The messages since the last call."""
        bodies, self.bodies = self.bodies, []
        return [json.loads(body) for body in bodies]


@contextmanager
def listening():
    with Hook(("127.0.0.1", 0), Handler) as hook:
        hook.bodies, hook.answers, hook.usual, hook.on_request = [], [], (200, "ok", {}), lambda: None
        hook.url = f"http://127.0.0.1:{hook.server_port}/services/T0/B0/hunter2"
        Thread(target=hook.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hook
        finally:
            hook.shutdown()
