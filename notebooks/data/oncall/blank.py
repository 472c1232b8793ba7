"""My on-call assistant. Lesson 24 has the ticket, and the deploy service's reference."""


def ask(client, model, api, user, question):
    """Return {"answer": text}, or {"confirm": text} with whatever `decide` will need."""
    ...


def decide(client, model, api, user, turn, approved):
    """Act on a `turn` that asked to confirm. Return {"answer": text, "rolled_back": ...}."""
    ...


def good_calls(service):
    """For the suite: the calls that a good model would make, each as (tool name, arguments)."""
    return {"health": [], "log": [], "rollback": []}
