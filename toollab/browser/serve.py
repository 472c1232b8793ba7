"""Serve the folder that this file is in. It needs only Python 3.8 or later.

python serve.py           # for this computer
python serve.py --room    # for everyone on its network
"""

import argparse
import hashlib
import socket
import sys
import webbrowser
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PORT = 8642  # always the same one, because a browser keeps work by address and port


class Handler(SimpleHTTPRequestHandler):
    """Static files, with the types that a browser insists on."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each small file waits 40 ms behind its headers
    version = ""  # of the file that is being sent
    # Windows reads types from its registry, where other programs often leave wrong ones.
    extensions_map = {
        ".css": "text/css",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
    }

    def send_head(self) -> Any:
        """Hidden files, such as .env and .git, are not served, nor is a link that leads outside."""
        folder = Path(self.directory)
        try:
            asked = Path(self.translate_path(self.path))
            index = [asked / name for name in ("index.html", "index.htm")] if asked.is_dir() else []
            places = [one.relative_to(folder) for x in (asked, *index) for one in (x, x.resolve())]
        except (OSError, RuntimeError, ValueError):
            return self.send_error(404)
        if any(part.startswith(".") for place in places for part in place.parts):
            return self.send_error(404)
        # A file's date says nothing of its contents: all that npm ships is dated 1985.
        del self.headers["If-Modified-Since"]
        file = next((one for one in (asked, *index) if one.is_file()), None)
        if file and file.suffix != ".gguf":  # a model is a gigabyte, and the page keeps it itself
            with suppress(OSError):  # which is answered with a 404 below
                self.version = f'"{hashlib.sha256(file.read_bytes()).hexdigest()[:20]}"'
        if self.version and self.headers["If-None-Match"] == self.version:
            self.send_response(304)
            return self.end_headers()
        return super().send_head()

    def list_directory(self, path: object) -> None:
        """A list would name the hidden files."""
        self.send_error(404)

    def end_headers(self) -> None:
        """Have browsers ask whether their copy is current, so that a newer build shows."""
        self.send_header("Cache-Control", "no-cache")
        # With these two, a page on this computer may run its model on several threads.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "credentialless")
        if self.version:
            self.send_header("ETag", self.version)
        self.version = ""  # the connection may be used again
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """One visit is hundreds of requests."""


class Server(ThreadingHTTPServer):
    """For a whole room at once."""

    request_queue_size = 256
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port

    def handle_error(self, request: object, client_address: object) -> None:
        """A closed tab is no fault."""
        if not isinstance(sys.exc_info()[1], ConnectionError):
            print(f"A request failed: {sys.exc_info()[1]}", file=sys.stderr)


def main() -> None:
    """Serve until Ctrl-C."""
    parser = argparse.ArgumentParser(description="Serve the course from this folder.")
    parser.add_argument("--room", action="store_true", help="let other computers open it too")
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args()
    handler = partial(Handler, directory=str(Path(__file__).resolve().parent))
    try:
        server = Server(("" if options.room else "127.0.0.1", options.port), handler)
    except (OSError, OverflowError) as error:
        sys.exit(
            f"Port {options.port} cannot be used ({error}). If the course is not being served "
            "already, choose another with --port. Browsers keep each port's work apart."
        )
    address = f"http://127.0.0.1:{server.server_port}/"
    print(f"The course is at {address}  Press Ctrl-C to stop.", flush=True)
    if options.room:
        others = f"http://{socket.gethostname()}:{server.server_port}/"
        print(f"Others open {others} or the same with this computer's IP address.", flush=True)
    if not options.no_browser:
        webbrowser.open(address)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
