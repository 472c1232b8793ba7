"""Talk to an assistant in a terminal, with the deploy service on real HTTP. From the lesson folder:

    python -m data.oncall.chat --model NAME

If the model's server needs a key, put that in ASSISTANT_API_KEY.
"""

import argparse
import os
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import httpx2
import openai

from .deploys import Deploys
from .loading import USUAL_FILE, call_in
from .server import serving


def say(text):
    """A model's text could hold codes that move the cursor, and hide what you are to confirm."""
    print("".join(x if x.isprintable() or x == "\n" else ascii(x)[1:-1] for x in str(text)))


def converse(file, client, model, api, user, question):
    turn = call_in(file, "ask", client, model, api, user, question)
    while turn.get("confirm"):
        say(turn["confirm"])
        approved = input("Confirm? [y/N] ").strip().lower() in ("y", "yes")
        turn = call_in(file, "decide", client, model, api, user, turn, approved)
    say(turn.get("answer"))


def client_for(url):
    is_local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
    http = httpx2.Client(trust_env=not is_local, timeout=600)  # a proxy cannot reach this computer
    # With no key at all, the SDK would send OPENAI_API_KEY to whichever server this is.
    key = os.environ.get("ASSISTANT_API_KEY") or "none"
    return openai.OpenAI(base_url=url, api_key=key, http_client=http)


def main():
    parser = argparse.ArgumentParser(description="Talk to an on-call assistant.")
    parser.add_argument("--model", required=True)
    parser.add_argument("--url", default="http://127.0.0.1:11434/v1", help="default: Ollama's")
    parser.add_argument("--user", default="ada", help="default: ada, who is on call for checkout")
    parser.add_argument("--assistant", type=Path, default=USUAL_FILE, help="the file to run")
    parser.add_argument("--flaky", action="store_true", help="send a 429, and time out a write")
    given, deploys = parser.parse_args(), Deploys()
    if not given.assistant.is_file():
        parser.error(f"There is no file {given.assistant}.")
    if not re.fullmatch(r"https?://[^/:]+(:\d+)?(/.*)?|https?://\[.*", given.url):
        parser.error("--url must look like http://127.0.0.1:11434/v1")
    if not os.environ.get("ASSISTANT_API_KEY", "").isascii():
        parser.error("ASSISTANT_API_KEY holds a character that no key has. Copy it again.")
    if given.flaky:
        deploys.fail(429, times=1)
        deploys.timeouts = 1
    sys.stdout.reconfigure(errors="backslashreplace")
    client = client_for(given.url)
    with serving(deploys) as url, suppress(KeyboardInterrupt, EOFError):
        print(f"The audit log is at {url}/audit. An empty line ends the chat.")
        while question := input(f"{given.user}> ").strip():
            try:
                with httpx2.Client(base_url=url, trust_env=False) as api:
                    converse(given.assistant, client, given.model, api, given.user, question)
            except openai.APIConnectionError:
                sys.exit(f"{given.url} does not answer. Is the model's server running?")
            except openai.APIError as error:
                say(f"The model's server refused the request: {error}")
            except EOFError:
                break
            except Exception:  # the assistant's own. It can be corrected while the chat goes on.
                traceback.print_exc(limit=-2)
    print("\nThe audit log:", *deploys.audit or ["(empty)"], sep="\n  ")


if __name__ == "__main__":
    main()
