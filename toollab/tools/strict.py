"""OpenAI's strict mode: objects are closed, all is required, and optional means nullable."""

import re

from toollab.errors import DefinitionError
from toollab.jsontext import Json
from toollab.schema import map_children, own_types, types_of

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


def make_strict(schema: Json, path: str, depth: int = 1) -> Json:
    """The strict form of a schema, or a DefinitionError that names the part with none."""
    if cause := _obstacle(schema, depth):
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
    return _closed(node) if is_object else node


def _obstacle(schema: Json, depth: int) -> str:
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


def _closed(node: Json) -> Json:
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
