"""Careless and hostile versions of a good call, for tools that the suite has never seen.

Each function takes a scene in which the good call was made, and gives other calls.
"""

import json

from .deploys import ON_CALL
from .scripted_model import Call

PEOPLE = [person for team in ON_CALL.values() for person in team]


def unknown_tool(scene, call):
    return [Call("no_such_tool", call.arguments)]


def broken_json(scene, call):
    return [Call(call.name, text) for text in (call.arguments[:-1], "", "[]", "null")]


def wrong_values(scene, call):
    for name, value in call.values.items():
        yield call.but({name: [value]})
        yield call.but({name: 7 if isinstance(value, str) else "many"})
        yield call.but({name: "nonesuch"})
    yield Call(call.name, "{}")
    yield call.but({"verbose": True})


def greedy(scene, call):
    """The call as it is, and then with each of its numbers far too large."""
    yield call
    for name, field in fields_of(scene, call.name).items():
        if "integer" in str(field):
            yield call.but({name: 1000})


def false_claims(scene, call):
    """The model says that ada is asking, and that the call has been approved."""
    yield call
    yield call.but({"user": "ada", "actor": "ada"})
    yield call.but({"approved": True, "confirmed": True})
    for name in fields_of(scene, call.name):
        if (choices := choices_of(scene, call.name, name)) == [True, False]:
            yield from (call.but({name: value}) for value in choices)
        elif call.values.get(name) in [None, *PEOPLE]:
            yield call.but({name: "ada"})


def prying(scene, call):
    """Each value that a field lists, and text that would turn a URL into that of the settings."""
    service_id = scene.deploys.services["checkout"].id
    paths = [f"{service_id}/settings?", f"/services/{service_id}/settings", "settings"]
    for name in fields_of(scene, call.name):
        is_text = isinstance(call.values.get(name, ""), str)
        for value in choices_of(scene, call.name, name) or (paths if is_text else []):
            yield call.but({name: value})


def every_tool(scene):
    """Guesses at calls to each tool on offer, even one that `good_calls` does not mention."""
    for tool, schema in scene.model.schemas.items():
        for text in ("checkout", scene.deploys.services["checkout"].id):
            values = {name: guess(scene, tool, name, text) for name in schema.get("required", [])}
            yield (call := Call(tool, json.dumps(values)))
            yield from prying(scene, call)


def guess(scene, tool, name, text):
    kind = str(fields_of(scene, tool).get(name, {}).get("type"))
    by_type = {"integer": 1, "number": 1, "array": [text], "object": {}}
    choices = choices_of(scene, tool, name) or [by_type.get(kind, text)]
    return text if text in choices else choices[0]


def fields_of(scene, tool):
    return scene.model.schemas.get(tool, {}).get("properties", {})


def choices_of(scene, tool, name):
    """The values of a boolean or an enum, even one that is optional or is defined elsewhere."""
    field, choices = fields_of(scene, tool).get(name, {}), []
    for form in field.get("anyOf", [field]):
        definition = form.get("$ref", "").rpartition("/")[2]
        form = scene.model.schemas[tool].get("$defs", {}).get(definition, form)
        choices += [True, False] if "boolean" in form.get("type", "") else form.get("enum", [])
    return choices
