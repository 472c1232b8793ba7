"""The deploy service over real HTTP, on this computer only. From the lesson folder:

python -m data.oncall.server
"""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from .deploys import Deploys


class Handler(BaseHTTPRequestHandler):
    def pass_on(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, headers = f"http://127.0.0.1{self.path}", self.headers.items()
        request = httpx2.Request(self.command, url, headers=headers, content=body)
        try:
            with self.server.one_at_a_time:
                response = self.server.deploys.respond(request)
        except httpx2.ReadTimeout:
            self.rfile.read()  # send nothing, until the client gives up
            return
        self.send_response(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.content)

    do_GET = do_POST = do_PUT = pass_on

    def log_message(self, *parts):
        pass


@contextmanager
def serving(deploys):
    """Serve on a free port for the length of a block, and give the URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.deploys, server.one_at_a_time = deploys, threading.Lock()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serving(Deploys()) as url, suppress(KeyboardInterrupt, EOFError):
        input(f"Try {url}/services\nPress Enter to stop.\n")
