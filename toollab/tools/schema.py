"""Rewriting JSON Schema: into the plain form that every server reads, and into strict mode."""

from collections.abc import Callable
from typing import Any

from toollab.errors import DefinitionError
from toollab.jsontext import Json

NULL = {"type": "null"}


def map_children(schema: Json, change: Callable[[Json, str], Json]) -> Json:
    """Apply `change(child, label)` to each schema directly inside this one."""

    def changed(child: Any, label: str = "") -> Any:
        return change(child, label) if isinstance(child, dict) else child

    result = dict(schema)
    for keyword, value in schema.items():
        if keyword in ("properties", "patternProperties", "$defs"):
            result[keyword] = {name: changed(child, name) for name, child in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            result[keyword] = [changed(child) for child in value]
        elif keyword in ("items", "additionalProperties", "propertyNames"):
            result[keyword] = changed(value)
    return result


def tidy(schema: Json) -> Json:
    """Simplify pydantic's schema. Ollama drops `$ref` and `const`, and titles only cost tokens."""
    definitions = schema.pop("$defs", {})
    recursive: list[str] = []

    def visit(node: Json, inside: tuple[str, ...]) -> Json:
        name = node.get("$ref", "").rpartition("/")[2]
        if name in inside:
            recursive.extend({name} - set(recursive))
        elif name:
            siblings = {key: value for key, value in node.items() if key != "$ref"}
            return visit(definitions[name] | siblings, (*inside, name))
        node = map_children(node, lambda child, _: visit(child, inside))
        node = {k: v for k, v in node.items() if k not in ("title", "discriminator")}
        if node.get("default", ...) is None:
            del node["default"]
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        match node.get("anyOf"):
            case [{"type": str(kind)} as only, {"type": "null"}] if "enum" not in only:
                del node["anyOf"]
                node = only | node | {"type": [kind, "null"]}
        return {key: node[key] for key in ("type", "description") if key in node} | node

    result = visit(schema, ())
    for name in recursive:  # grows while we walk it
        result.setdefault("$defs", {})[name] = visit(definitions[name], (name,))
    return result


def types_of(schema: Any) -> list[str]:
    """The JSON types that a schema names, its alternatives included."""
    if not isinstance(schema, dict):
        return []
    own = schema.get("type", [])
    others = [kind for option in schema.get("anyOf", []) for kind in types_of(option)]
    return ([own] if isinstance(own, str) else own) + others


def make_strict(schema: Json, path: str, depth: int = 1) -> Json:
    """OpenAI's strict mode: objects are closed, all is required, and optional means nullable."""
    is_object = "object" in types_of({"type": schema.get("type", [])})
    cause = next((f"uses {k}" for k in ("allOf", "oneOf", "not", "if") if k in schema), "")
    if is_object and (
        schema.get("additionalProperties", depth > 1 and "properties" not in schema)
        not in (False, None)
        or "patternProperties" in schema
    ):
        cause = "is a dict with open keys"
    elif not schema.keys() & {"type", "anyOf", "enum", "$ref"}:
        cause = cause or "has no type"
    elif (is_object and depth > 10) or len(schema.get("properties", ())) > 5000:
        cause = "is past the limit of 10 levels and 5,000 properties"
    if cause:
        raise DefinitionError(
            f"{path} {cause}, which strict mode cannot express. "
            "Use a type with fixed fields, or leave strict off."
        )
    result = map_children(
        {key: value for key, value in schema.items() if key != "default"},
        lambda child, name: make_strict(child, f"{path}.{name}".rstrip("."), depth + is_object),
    )
    if is_object:
        properties = result.setdefault("properties", {})
        for name, child in properties.items():
            if name not in schema.get("required", ()) and "null" not in types_of(child):
                note = {key: child.pop(key) for key in ["description"] if key in child}
                properties[name] = {"anyOf": [*child.get("anyOf", [child]), NULL], **note}
        result |= {"required": list(properties), "additionalProperties": False}
    return result
