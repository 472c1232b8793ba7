"""Finding the parts of a JSON Schema, and following its references."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from toollab.text import Json

# The keywords under which a schema holds other schemas: by name, in a list, or one alone.
NAMED_CHILDREN = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
LISTED_CHILDREN = ("anyOf", "oneOf", "allOf", "prefixItems")
ONE_CHILD = ("items", "additionalProperties", "propertyNames", "not", "if", "then", "else")


def map_children(schema: Json, change: Callable[[Json, str], Json]) -> Json:
    """Apply `change(child, name)` to each schema directly inside this one."""

    def changed(child: Any, name: str = "") -> Any:
        return change(child, name) if isinstance(child, dict) else child

    result = dict(schema)
    for keyword, value in schema.items():
        if keyword in NAMED_CHILDREN and isinstance(value, dict):
            result[keyword] = {name: changed(child, name) for name, child in value.items()}
        elif keyword in LISTED_CHILDREN and isinstance(value, list):
            result[keyword] = [changed(child) for child in value]
        elif keyword in ONE_CHILD:
            result[keyword] = changed(value)
    return result


def children(schema: Json) -> Iterator[tuple[str, str, Json]]:
    """Yield each schema directly inside this one, after its keyword and any name that it has."""
    for keyword, value in schema.items():
        named: list[tuple[str, Any]] = []
        if keyword in NAMED_CHILDREN and isinstance(value, dict):
            named = list(value.items())
        elif keyword in LISTED_CHILDREN and isinstance(value, list):
            named = [("", child) for child in value]
        elif keyword in ONE_CHILD:
            named = [("", value)]
        yield from ((keyword, name, child) for name, child in named if isinstance(child, dict))


def each_part(schema: Json) -> Iterator[Json]:
    """Yield this schema, and every schema anywhere inside it."""
    yield schema
    for _, _, child in children(schema):
        yield from each_part(child)


def own_types(schema: Json) -> list[str]:
    """Return the JSON types under a schema's `type`."""
    named = schema.get("type", [])
    return named if isinstance(named, list) else [named]


def types_of(schema: Any) -> list[str]:
    """Return the JSON types that a schema names, with those of its alternatives."""
    if not isinstance(schema, dict):
        return []
    others = [kind for option in schema.get("anyOf", []) for kind in types_of(option)]
    return own_types(schema) + others


def item_schema(schema: Json, index: int) -> Any:
    """Return the schema of the item at this place in a list, or None if it has none."""
    places = schema.get("prefixItems", ())
    return places[index] if index < len(places) else schema.get("items")


class Outline:
    """A whole schema, in which references can be followed."""

    def __init__(self, root: Json) -> None:
        self.root = root

    def target(self, reference: str) -> Any:
        """Return what a `$ref` points at in this schema, or None."""
        if reference != "#" and not reference.startswith("#/"):  # it is a name, and not a path
            label = ("$anchor", reference[1:]) if reference.startswith("#") else ("$id", reference)
            return next((part for part in each_part(self.root) if label in part.items()), None)
        found: Any = self.root
        for escaped in unquote(reference).split("/")[1:]:
            key = escaped.replace("~1", "/").replace("~0", "~")
            if isinstance(found, list):
                found = {str(index): item for index, item in enumerate(found)}
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def resolved(self, schema: Any) -> Json:
        """Return a part of the schema, or what it points at if it is a `$ref`."""
        followed = set()
        while isinstance(schema, dict):
            match schema:
                case {"$ref": str(reference)} if reference not in followed:
                    followed.add(reference)
                    schema = self.target(reference)
                case {"allOf": [only]} if "type" not in schema:  # an older way to describe a $ref
                    schema = only
                case _:
                    return schema
        return {}

    def options(self, schema: Any) -> list[Json]:
        """Return a part of the schema, and each of its `anyOf` alternatives."""
        schema = self.resolved(schema)
        return [schema, *map(self.resolved, schema.get("anyOf", []))]

    def with_defaults(self, value: Any, schema: Any) -> Any:
        """Return a value with the schema's default for each key that it omits, at any depth."""
        if isinstance(value, list):
            return [self.with_defaults(x, self.child(schema, n)) for n, x in enumerate(value)]
        if not isinstance(value, dict):
            return value
        objects = [one["properties"] for one in self.options(schema) if one.get("properties")]
        fields = objects[0] if len(objects) == 1 else {}  # of several, any might be meant
        defaults = {key: x.get("default") for key, x in fields.items() if isinstance(x, dict)}
        given = {key: self.with_defaults(x, self.child(schema, key)) for key, x in value.items()}
        return defaults | given

    def child(self, schema: Any, key: str | int) -> Json | None:
        """Return the schema of the value under this key, or at this place in a list."""
        for option in self.options(schema):
            if isinstance(key, str):
                found = option.get("properties", {}).get(key, option.get("additionalProperties"))
            else:
                found = item_schema(option, key)
            if isinstance(found, dict):
                return found
        return None
