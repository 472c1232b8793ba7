"""Refusing the keys that a schema does not name.

JSON Schema lets an object have any other key. Here an object is closed unless it sets
`additionalProperties` or `unevaluatedProperties`, or is a nested dict that names no key at all.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from toollab.outline import Outline, each_part, item_schema, map_children
from toollab.text import Json
from toollab.tools.wording import Place

FOR_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")
CHOICES = ("anyOf", "oneOf")
CONDITIONS = {"if", "not", "dependentSchemas"}
ONLY_A_TYPE = {"type", "title", "description"}
OPEN = {"additionalProperties": True}


def closed(schema: Json, is_hand_written: bool) -> Json:
    """Return the schema with `additionalProperties: false` wherever it is meant.

    This suits only a schema that is not pieced together.
    """

    def visit(node: Json) -> Json:
        node = map_children(node, lambda child, _: visit(child))
        # A pydantic model with no fields is no free-form dict.
        is_model = "properties" in node and not is_hand_written
        return _shut(node) if _names_keys(node) or is_model else node

    return _shut(visit(schema))


def _shut(node: Json) -> Json:
    return node if node.keys() & FOR_OTHER_KEYS else node | {"additionalProperties": False}


def _names_keys(node: Json) -> bool:
    return bool(node.get("properties") or node.get("patternProperties"))


def _is_free_form(node: Any) -> bool:
    return isinstance(node, dict) and node.get("type") == "object" and node.keys() <= ONLY_A_TYPE


def may_take_more_keys(schema: Json) -> bool:
    """Return whether its top level might take a key that its `properties` do not list."""
    keywords = ("additionalProperties", "patternProperties", "allOf", *CHOICES, "$ref")
    return "properties" not in schema or any(schema.get(x, False) is not False for x in keywords)


def is_pieced_together(schema: Json) -> bool:
    """Return whether several parts describe one object, so that no one part can be closed."""
    return any(map(_has_pieces, each_part({"properties": {}} | schema)))


def _has_pieces(node: Json) -> bool:
    speaks_of_keys = bool(node.keys() & {"properties", "patternProperties", *FOR_OTHER_KEYS})
    others = len(node.keys() & {*CHOICES, "$ref"}) + len(node.get("allOf", ()))
    requires_more = set(node.get("required", ())) - set(node.get("properties", ()))
    return speaks_of_keys + others > 1 or bool(requires_more or node.keys() & CONDITIONS)


class UnknownKeys:
    """Finds the keys that no piece of a schema names, by following a value through the schema."""

    def __init__(self, outline: Outline, fits: Callable[[Any, Any], bool]) -> None:
        self._outline, self._fits = outline, fits

    def find(
        self, value: Any, schemas: list[Any], place: Place = ()
    ) -> Iterator[tuple[Place, list[str], list[str]]]:
        """Yield the place of each object that has any, with those keys and the allowed ones."""
        if not isinstance(value, list | dict):
            return
        pieces = [piece for schema in schemas for piece in self._pieces(schema, value)]
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.find(item, [item_schema(x, index) for x in pieces], (*place, index))
            return
        by_key = {key: [x for one in pieces for x in self._about(key, one)] for key in value}
        unknown = [key for key, about_it in by_key.items() if not about_it]
        if unknown and (not place or any(map(_names_keys, pieces))):
            allowed = (key for one in pieces for key in one.get("properties", ()))
            yield place, unknown, list(dict.fromkeys(allowed))
        for key, about_it in by_key.items():
            yield from self.find(value[key], about_it, (*place, key))

    def _pieces(self, schema: Any, value: Any) -> Iterator[Json]:
        """Yield the schema, and each of its parts that applies to this same value."""
        if not isinstance(schema, dict):
            return
        yield schema
        parts = list(schema.get("allOf", ()))
        if "$ref" in schema:
            parts.append(self._outline.target(schema["$ref"]))
        for choices in (schema.get(keyword, ()) for keyword in CHOICES):
            # If none fits, the validator says so, and none of their keys is unknown.
            fitting = [one for one in choices if self._fits(value, one)] or choices
            parts += [OPEN if _is_free_form(one) else one for one in fitting]
        if "if" in schema:
            parts.append(schema.get("then" if self._fits(value, schema["if"]) else "else"))
        parts += [one for key, one in schema.get("dependentSchemas", {}).items() if key in value]
        for part in parts:
            yield from self._pieces(part, value)

    def _about(self, key: str, piece: Json) -> list[Any]:
        """Return the schemas that this piece gives to the value of this key."""
        patterns = piece.get("patternProperties", {}).items()
        found = [one for pattern, one in patterns if self._fits(key, {"pattern": pattern})]
        if key in piece.get("properties", ()):
            found.append(piece["properties"][key])
        found = found or [piece[keyword] for keyword in FOR_OTHER_KEYS if keyword in piece]
        return found or ([{}] if key in piece.get("required", ()) else [])


def extra_for(schema: Json) -> Literal["forbid"] | None:
    """Return the `extra` setting for pydantic, which drops unknown keys unless it is "forbid".

    The closed schema usually stops such keys first. It cannot where a union holds both a model and
    a dict, or where a model is inside JSON text.
    """
    for part in each_part(schema):
        options = part.get("anyOf", ())
        is_beside = all(
            any(x.get(k) for x in options) for k in ("properties", "additionalProperties")
        )
        if is_beside or "contentSchema" in part:
            is_any_open = any(
                x.get("properties") and x.get("additionalProperties") for x in each_part(schema)
            )
            return None if is_any_open else "forbid"
    return None
