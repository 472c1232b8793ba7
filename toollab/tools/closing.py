"""Closing a schema's objects, so that a misspelt key is refused at any depth, and not dropped."""

from typing import Literal

from toollab.jsontext import Json
from toollab.schema import MAY_ALLOW_MORE_KEYS, each_part, map_children

CONDITIONS = {"if", "not", "dependentSchemas", "unevaluatedProperties"}
DEFINITIONS = ("$defs", "definitions")


def closed(schema: Json, is_hand_written: bool) -> Json:
    """The schema to check against. An object stays open only if it says, or may say, that it is."""

    def visit(node: Json) -> Json:
        if _is_pieced_together(node):
            return (
                node | {"properties": only_described_here(node)} if "properties" in node else node
            )
        node = map_children(node, lambda child, _: visit(child))
        # By hand, an object that lists no keys is how a free-form dict is written.
        lists_its_keys = node.get("properties") or ("properties" in node and not is_hand_written)
        return _shut(node) if lists_its_keys else node

    def only_described_here(node: Json) -> Json:
        """Its properties, each closed unless another piece may have more to say of it."""
        rest = {key: one for key, one in node.items() if key not in ("properties", *DEFINITIONS)}
        others = list(each_part(rest))
        if any("$ref" in part for part in others):
            return dict(node["properties"])
        shared = {key for part in others for key in part.get("properties", ())}
        return {
            key: one if key in shared or not isinstance(one, dict) else visit(one)
            for key, one in node["properties"].items()
        }

    pieced = [part for part in each_part(schema) if _is_pieced_together(part)]
    is_borrowing = any("$ref" in piece for part in pieced for piece in each_part(part))
    left_open = {key: schema[key] for key in DEFINITIONS if key in schema and is_borrowing}
    return _shut(visit(schema) | left_open)


def extra_for(schema: Json) -> Literal["forbid"] | None:
    """What to tell pydantic where a closed schema is not enough, and a model would drop a key.

    That is where a dict beside the model lets any key pass, or the model is inside JSON text.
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


def _shut(node: Json) -> Json:
    return node if node.keys() & MAY_ALLOW_MORE_KEYS else node | {"additionalProperties": False}


def _is_pieced_together(node: Json) -> bool:
    """Then no one piece knows all of the object's keys."""
    pieces = len(node.keys() & {"properties", "anyOf", "oneOf", "$ref"})
    return bool(node.keys() & CONDITIONS) or pieces + len(node.get("allOf", ())) > 1
