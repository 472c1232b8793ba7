"""A ToolDefinition is all that a model is told about a tool."""

import json
from copy import deepcopy
from dataclasses import dataclass

from toollab.errors import DefinitionError
from toollab.text import TOOL_NAME, Json
from toollab.tools.schema import for_providers, make_strict


@dataclass(frozen=True, kw_only=True)
class ToolDefinition:
    """A name, a description and a blank form for the arguments. Nothing here runs.

    Args:
        name: What the model calls it: up to 64 ASCII letters, digits, _ and -.
        description: What it does, and when to use it. The model chooses by this.
        input_schema: A JSON Schema of type "object", with a property for each argument.
    """

    name: str
    description: str
    input_schema: Json

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not TOOL_NAME.fullmatch(self.name):
            raise DefinitionError(
                f"{self.name!r} cannot be a tool's name. Give it a name= of up to 64 ASCII "
                "letters, digits, _ and -, that starts with a letter or _."
            )
        if not isinstance(self.description, str):
            raise DefinitionError(f"The description of {self.name} must be text.")
        if not isinstance(self.input_schema, dict) or self.input_schema.get("type") != "object":
            raise DefinitionError(
                f"The input_schema of {self.name} must be a dict like "
                '{"type": "object", "properties": {...}}.'
            )
        try:
            as_sent = json.loads(json.dumps(self.input_schema, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise DefinitionError(
                f'The input_schema of {self.name} is not JSON ({error}). Write "string", not str.'
            ) from None
        if as_sent != self.input_schema:  # a tuple is sent as a list, so it must be checked as one
            object.__setattr__(self, "input_schema", as_sent)

    def to_openai(self, strict: bool = False) -> Json:
        """Return the entry for the `tools` list of a Chat Completions request."""
        function: Json = {"name": self.name, "description": self.description}
        schema = for_providers(self.input_schema)
        if strict:
            function |= {"parameters": make_strict(schema, self.name), "strict": True}
        else:
            function["parameters"] = schema
        return {"type": "function", "function": deepcopy(function)}
