"""Rewriting a JSON Schema: for every server to read, and for strict mode.

The SDK's own strict form takes only pydantic's schemas, and cannot name the part that has none.
"""

import re

from toollab.errors import DefinitionError
from toollab.outline import map_children, own_types, types_of
from toollab.text import Json

BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}

MAX_DEPTH, MAX_PROPERTIES = 10, 5000
# Any other keyword or format is left out of what is sent. The arguments are still held to it.
KEYWORDS = {
    *("type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "definitions"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("pattern", "format", "minLength", "maxLength", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
LOOKAROUND = re.compile(r"\(\?<?[=!]")  # which OpenAI refuses in a pattern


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
    """Return a schema without `"default": null`, which costs tokens and tells a model nothing."""
    schema = map_children(schema, lambda child, _: without_null_defaults(child))
    if "default" in schema and schema["default"] is None:
        del schema["default"]
    return schema


def in_current_draft(schema: Json) -> Json:
    """Return the same rules in draft 2020-12. Many MCP servers write drafts 4 and 7."""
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
    """Return the schema to send. OpenAI demands `items` of arrays, and `properties` of objects."""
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


def make_strict(schema: Json, path: str, depth: int = 1) -> Json:
    """Return OpenAI's strict form, in which objects are closed and optional keys are nullable.

    Raises a DefinitionError that names any part with no such form.
    """
    if cause := _why_not_strict(schema, depth):
        raise DefinitionError(
            f"{path} {cause}, which strict mode cannot express. "
            "Use a type with fixed fields, or leave strict off."
        )
    node = {key: value for key, value in schema.items() if key in KEYWORDS}
    if node.get("format") not in FORMATS:
        node.pop("format", None)
    if LOOKAROUND.search(str(node.get("pattern"))):
        del node["pattern"]
    if "$ref" in node:  # which must stand alone
        alone = {"$ref": node["$ref"]}
        return _described({"anyOf": [alone]}, node) if "description" in node else alone
    is_object = "object" in own_types(node)
    inner_depth = depth + 1 if is_object else depth

    def strict_child(child: Json, name: str) -> Json:
        return make_strict(child, f"{path}.{name}" if name else path, inner_depth)

    node = map_children(node, strict_child)
    return _all_required(node) if is_object else node


def _why_not_strict(schema: Json, depth: int) -> str:
    for keyword in ("allOf", "oneOf", "not", "if"):
        if keyword in schema:
            return f"uses {keyword}"
    if not schema.keys() & {"type", "anyOf", "enum", "const", "$ref"}:
        return "has no type"
    if "object" not in own_types(schema):
        return ""
    is_open_by_default = depth > 1 and not schema.get("properties")
    is_open = schema.get("additionalProperties", is_open_by_default) not in (False, None)
    if is_open or "patternProperties" in schema:
        return "is a dict with open keys"
    if depth > MAX_DEPTH or len(schema.get("properties", ())) > MAX_PROPERTIES:
        return f"is past the limit of {MAX_DEPTH} levels and {MAX_PROPERTIES:,} properties"
    return ""


def _all_required(node: Json) -> Json:
    properties = dict(node.get("properties", {}))
    for name, child in properties.items():
        if name not in node.get("required", ()) and "null" not in types_of(child):
            bare = {key: value for key, value in child.items() if key != "description"}
            options = [*bare.get("anyOf", [bare]), {"type": "null"}]
            properties[name] = _described({"anyOf": options}, child)
    closing = {"required": list(properties), "additionalProperties": False}
    return node | {"properties": properties} | closing


def _described(node: Json, like: Json) -> Json:
    return node | {"description": like["description"]} if "description" in like else node
