"""A stand-in for the `ollama` program and its server."""

import json
import os
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def install(folder, version, converts=None):
    """Write a program named ollama, and return its path. Real ones convert up to 0.34.0."""
    from pip._vendor.distlib.scripts import ScriptMaker

    if converts is None:
        converts = [int(part) for part in version.split(".")] <= [0, 34, 0]
    folder.mkdir(parents=True, exist_ok=True)
    maker = ScriptMaker(None, str(folder))  # pip's, which makes a real .exe on Windows
    maker.clobber, maker.variants, maker.set_mode = True, {""}, True
    maker.script_template = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!a})\n"
        f"import fake_ollama; fake_ollama.main({version!r}, {converts}, *sys.argv[1:])\n"
    )
    maker.executable = sys.executable if " " not in sys.executable else f'"{sys.executable}"'
    return Path(maker.make("ollama = fake_ollama:main")[0])


class Handler(BaseHTTPRequestHandler):
    contexts = {}  # by model; None where the server's own default holds

    def do_GET(self):
        default = int(os.environ.get("OLLAMA_CONTEXT_LENGTH", 4096))
        models = [{"name": k, "context_length": v or default} for k, v in self.contexts.items()]
        self.send({"version": self.server.version, "models": models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name = body["model"]
        if self.path == "/api/pull" and name == "missing":
            self.send({"error": "file does not exist"})
        elif self.path == "/api/pull":
            self.contexts[name] = None
            self.send({"completed": 1_000_000, "total": 4_000_000}, {"status": "success"})
        elif self.path == "/api/create":
            self.contexts[name] = body["parameters"]["num_ctx"]
            self.send({"status": "success"})
        elif self.path == "/v1/chat/completions":
            self.send({"choices": [{"message": reply_to(body), "finish_reason": "stop"}]})
        else:
            most = 8192 if "smollm2" in name else 262_144
            self.send({"model_info": {"general.architecture": "x", "x.context_length": most}})

    def send(self, *events):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write("\n".join(map(json.dumps, events)).encode())

    def log_message(self, *_):
        pass


def reply_to(body):
    if body["messages"][-1]["role"] == "tool" or not body.get("tools"):
        return {"role": "assistant", "content": "From the stand-in."}
    function = {"name": body["tools"][0]["function"]["name"], "arguments": "{}"}
    return {"role": "assistant", "tool_calls": [{"id": "a", "function": function}]}


def main(version, converts, command, *arguments):
    address = os.environ.get("OLLAMA_HOST", "")
    if command == "--version":
        print(f"Warning: client version is {version}")
    elif command == "serve":
        host, port = address.split(":")
        server = ThreadingHTTPServer((host, int(port)), Handler)
        server.version = version
        server.serve_forever()
    elif arguments == ("--help",):
        print(f"-q, --quantize string   (e.g. {'q4_K_M' if converts else 'nvfp4'})")
    elif not converts or not Path(arguments[-1]).is_file():
        sys.exit("unsupported quantize type")
    else:
        body = json.dumps({"model": arguments[0], "parameters": {"num_ctx": 4096}}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"http://{address}/api/create", body)
