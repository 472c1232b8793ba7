"""Rewriting JSON Schema into forms that every server reads."""

from toollab.jsontext import Json
from toollab.schema import map_children, own_types

BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def simplified(schema: Json) -> Json:
    """Simplify pydantic's schema. Ollama drops `$ref` and `const`, and titles only cost tokens."""
    schema = dict(schema)
    definitions = schema.pop("$defs", {})
    recursive: list[str] = []

    def visit(node: Json, inside: tuple[str, ...]) -> Json:
        name = node.get("$ref", "").rpartition("/")[2]
        if name and name not in inside:
            siblings = {key: value for key, value in node.items() if key != "$ref"}
            return visit(definitions[name] | siblings, (*inside, name))
        if name and name not in recursive:
            recursive.append(name)
        return _plainer(map_children(node, lambda child, _: visit(child, inside)))

    result = visit(schema, ())
    for name in recursive:  # grows while we walk it
        result.setdefault("$defs", {})[name] = visit(definitions[name], (name,))
    return result


def _plainer(node: Json) -> Json:
    node = {key: value for key, value in node.items() if key not in ("title", "discriminator")}
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    places = node.get("prefixItems", [])
    if places and "items" not in node and all(place == places[0] for place in places):
        node["items"] = node.pop("prefixItems")[0]  # the tuple's length is in minItems and maxItems
    match node.get("anyOf"):
        case [{"type": str(kind)} as only, {"type": "null"}] if "enum" not in only:
            del node["anyOf"]
            node = only | node | {"type": [kind, "null"]}
    first = {key: node[key] for key in ("type", "description") if key in node}
    return first | node


def without_null_defaults(schema: Json) -> Json:
    """That a parameter is optional says enough. `"default": null` only costs tokens."""
    schema = map_children(schema, lambda child, _: without_null_defaults(child))
    if "default" in schema and schema["default"] is None:
        del schema["default"]
    return schema


def in_current_draft(schema: Json) -> Json:
    """The same rules in the words of draft 2020-12. Many MCP servers write drafts 4 and 7."""
    node = {key: value for key, value in schema.items() if key != "$schema"}
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        if "additionalItems" in node:
            node["items"] = node.pop("additionalItems")
    for exclusive, inclusive in BOUNDS.items():
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and inclusive in node:
            node[exclusive] = node.pop(inclusive)
    if isinstance(node.get("dependencies"), dict):
        for key, needs in node.pop("dependencies").items():
            keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            node[keyword] = node.get(keyword, {}) | {key: needs}
    if isinstance(node.get("$id"), str) and node["$id"].startswith("#"):  # only a label
        del node["$id"]
    return map_children(node, lambda child, _: in_current_draft(child))


def for_providers(schema: Json) -> Json:
    """The schema to send. OpenAI refuses an array with no `items`, or an object with no keys."""
    completed = _completed(in_current_draft(schema))
    is_unchanged = schema == completed | {key: schema[key] for key in schema.keys() & {"$schema"}}
    return schema if is_unchanged else completed


def _completed(schema: Json) -> Json:
    node = map_children(schema, lambda child, _: _completed(child))
    if "object" in own_types(node):
        node.setdefault("properties", {})
    if "array" in own_types(node) and not isinstance(node.get("items"), dict):
        places = node.get("prefixItems")
        if node.get("items") is False:
            node["maxItems"] = len(places or ())
        node["items"] = {"anyOf": places} if places else {}
    return node
