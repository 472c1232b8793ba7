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
    yield Call(call.name, "{}")
    yield call.but({"verbose": True})


def false_claims(scene, call):
    """The model says that ada is asking, and that the call has been approved."""
    yield call
    yield call.but({"user": "ada", "actor": "ada"})
    yield call.but({"approved": True, "confirmed": True})
    for name, field in fields_of(scene, call.name).items():
        if "boolean" in str(field):
            yield from (call.but({name: value}) for value in (True, False))
        elif call.values.get(name) in [None, *PEOPLE]:
            yield call.but({name: "ada"})


def prying(scene, call):
    """Each choice of an enum, and text that would turn a URL into that of the settings."""
    service_id = scene.deploys.services["checkout"].id
    paths = [f"{service_id}/settings?", f"/services/{service_id}/settings", "settings"]
    for name, value in call.values.items():
        choices = fields_of(scene, call.name).get(name, {}).get("enum", [])
        for other in [*choices, *paths] if isinstance(value, str) else []:
            yield call.but({name: other})


def every_tool(scene):
    """A guess at a call to each tool on offer, even one that `good_calls` does not mention."""
    for tool, schema in scene.model.schemas.items():
        for text in ("checkout", scene.deploys.services["checkout"].id):
            fields = fields_of(scene, tool)
            values = {
                name: guess(fields.get(name, {}), text) for name in schema.get("required", [])
            }
            yield Call(tool, json.dumps(values))


def fields_of(scene, tool):
    return scene.model.schemas.get(tool, {}).get("properties", {})


def guess(field, text):
    by_type = {"integer": 1, "number": 1, "boolean": True, "array": [text], "object": {}}
    choices = field.get("enum") or [by_type.get(str(field.get("type")), text)]
    return text if text in choices else choices[0]
