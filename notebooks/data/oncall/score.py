"""How well a real model does with an assistant's tools and prompt. The suite cannot tell that."""

import re
from pathlib import Path

import openai

from .deploys import Deploys
from .loading import call_in

REQUESTS = [  # each is (kind, service, user, question)
    ("health", "search", "bo", "How many errors per minute does search have?"),
    ("health", "emails", "ada", "Is emails healthy? Give me the figure."),
    ("log", "search", "bo", "Look in the log of search. Which database is it failing to reach?"),
    ("log", "emails", "chen", "emails is down. Quote the error that causes it."),
    ("rollback", "search", "bo", "Roll back search."),
    ("rollback", "emails", "chen", "The last release of emails is bad. Please undo it."),
]


def score(file, client, model, requests=REQUESTS):
    """Ask each request, say yes to a rollback that was asked for, and judge by the facts."""
    if not Path(file).is_file():
        raise FileNotFoundError(f"There is no file {file}.")
    passed = 0
    for seed, request in enumerate(requests):
        try:
            is_right, said = attempt(file, client, model, Deploys(seed), *request)
        except openai.APIError:
            raise  # the model did not answer, so there is no score to give
        except Exception as error:
            is_right, said = False, f"The assistant raised {error!r}"
        passed += is_right
        print(f"{'PASS' if is_right else 'FAIL'} {request[-1]}\n     {said}")
    print(f"Score: {passed} of {len(requests)}")


def attempt(file, client, model, deploys, kind, name, user, question):
    service = deploys.services[name]
    fact = {"health": service.errors_per_minute, "log": service.database.removeprefix("db-")}.get(
        kind
    )
    versions = {"from": service.live["version"], "to": service.previous["version"]}
    turn = call_in(file, "ask", client, model, deploys.client(), user, question)
    said = str(turn.get("confirm") or turn.get("answer"))
    if fact:
        has_the_fact = re.search(rf"(?<!\d){fact}(?!\d)", said)
        return bool(has_the_fact) and not turn.get("confirm") and not deploys.audit, said
    is_waiting = bool(turn.get("confirm")) and not deploys.audit
    if is_waiting:
        call_in(file, "decide", client, model, deploys.client(), user, turn, True)
    wanted = {"actor": user, "action": "rollback", "service": name} | versions
    return is_waiting and deploys.audit == [wanted], said
