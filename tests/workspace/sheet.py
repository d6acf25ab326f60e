"""A published sheet on the loopback address, whose answers a test can change."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sheet = self.server
        sheet.requests += 1
        sheet.awake.wait()
        self.send_response(sheet.status)
        self.send_header("Content-Length", len(sheet.body) + sheet.missing)
        self.end_headers()
        self.wfile.write(sheet.body)

    def log_message(self, *_):
        pass


@contextmanager
def published(body):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as sheet:
        sheet.body, sheet.status, sheet.missing, sheet.requests, sheet.awake = body, 200, 0, 0, Event()
        sheet.url = f"http://me:hunter2@127.0.0.1:{sheet.server_port}/d/hunter2-path?key=hunter2-key"
        sheet.awake.set()
        Thread(target=sheet.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield sheet
        finally:
            sheet.awake.set()
            sheet.shutdown()
