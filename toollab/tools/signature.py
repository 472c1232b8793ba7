"""Reading a function's parameters as a JSON Schema, and converting arguments to their types."""

import inspect
import sys
import types
import typing
from collections.abc import Callable, Container
from typing import Annotated, Any, NoReturn

import typing_extensions
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from toollab.errors import DefinitionError
from toollab.text import Json
from toollab.tools.docstring import read_docstring
from toollab.tools.schema import for_providers, simplified, without_null_defaults
from toollab.tools.wrapping import bound_keywords, layers, signature_of, without_partials


class Signature:
    """The parameters of a function that a model may fill in, as a pydantic model and a schema."""

    def __init__(self, function: Callable[..., Any], skip_first: bool = False) -> None:
        inner, hidden = without_partials(function), bound_keywords(function)
        self.name: str = getattr(inner, "__name__", type(inner).__name__)
        module = sys.modules.get(getattr(inner, "__module__", ""))
        *_, innermost = layers(function)
        self._globals: Any = getattr(innermost, "__globals__", module and vars(module))
        by_name = signature_of(function).parameters
        self.description, self._descriptions = read_docstring(inspect.getdoc(inner) or "", by_name)
        parameters = list(by_name.values())[1:] if skip_first else by_name.values()
        self.parameters = [parameter for parameter in parameters if parameter.name not in hidden]
        try:
            self.types, self.schema_with_null_defaults = self._build(self.parameters)
        except Exception:
            for parameter in self.parameters:
                self._check_alone(parameter)
            raise
        self.schema = without_null_defaults(self.schema_with_null_defaults)

    def bind(self, filled: BaseModel, sent: Container[str]) -> tuple[list[Any], Json]:
        """Return the positional and keyword arguments, given the names that the model sent."""
        positional, keywords = [], {}
        for parameter, (_, value) in zip(self.parameters, filled, strict=True):
            default = parameter.default
            has_own_default = default is not parameter.empty and type(default) is not FieldInfo
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            elif parameter.name in sent or not has_own_default:
                keywords[parameter.name] = value
        return positional, keywords

    def _build(self, parameters: list[inspect.Parameter]) -> tuple[TypeAdapter[Any], Json]:
        # Fields are numbered and aliased, since pydantic reserves names such as `json` and `_x`.
        fields: Json = {f"p{number}": self._field(one) for number, one in enumerate(parameters)}
        model = create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
        schema = for_providers(simplified(model.model_json_schema(schema_generator=_DataOnly)))
        schema["additionalProperties"] = schema.pop("additionalProperties")  # it goes last
        return TypeAdapter(model), schema

    def _field(self, parameter: inspect.Parameter) -> Any:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise DefinitionError("has no fixed name. Name each value, or take a list or a dict")
        if parameter.annotation is parameter.empty:
            raise DefinitionError(f"has no type. Annotate it, as in `{parameter.name}: str`")
        holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
        kind = _for_pydantic(typing.get_type_hints(holder, self._globals, None, True)["it"])
        given = parameter.default
        if not isinstance(given, FieldInfo):
            given = Field() if given is parameter.empty else Field(given)
        alias = Field(alias=parameter.name, validation_alias=parameter.name)
        merged = FieldInfo.from_annotated_attribute(kind, given)
        described = Field(description=merged.description or self._descriptions.get(parameter.name))
        return Annotated[kind, given, described, alias]

    def _check_alone(self, parameter: inspect.Parameter) -> None:
        """Raise a DefinitionError that names this parameter, if no schema can be made for it."""
        try:
            self._build([parameter])
        except Exception as error:
            cause = (
                "has a type that a model cannot write as JSON. Use str, int, float, bool, a list, "
                "a dict, an Enum or a model, or bind the value yourself with functools.partial"
            )
            if isinstance(error, NameError):
                cause = f"names an unknown type, {error.name}. Import or define it at the top level"
            elif isinstance(error, DefinitionError):
                cause = str(error)
            raise DefinitionError(
                f"Parameter {parameter.name!r} of {self.name} {cause}."
            ) from error


def _for_pydantic(kind: Any) -> Any:
    """Turn plain text in Annotated into a description, and replace 3.11's TypedDict."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        notes = [Field(description=note) if isinstance(note, str) else note for note in parts[1:]]
        return Annotated[_for_pydantic(parts[0]), *notes]
    if sys.version_info < (3, 12) and typing.is_typeddict(kind):  # pydantic refuses this one
        hints = typing.get_type_hints(kind, include_extras=True)
        fields = {
            name: hint if name in kind.__required_keys__ else typing.NotRequired[hint]
            for name, hint in zip(hints, map(_for_pydantic, hints.values()), strict=True)
        }
        return typing_extensions.TypedDict(kind.__name__, fields)  # type: ignore[operator]
    changed = tuple(map(_for_pydantic, parts))
    if origin is None or changed == parts:
        return kind
    generic: Any = typing.Union if origin is types.UnionType else origin
    return generic[changed if len(changed) > 1 else changed[0]]


class _DataOnly(GenerateJsonSchema):
    """A schema generator that rejects iterators and classes, which a model cannot send."""

    ignored_warning_kinds = {"non-serializable-default"}

    def generator_schema(self, schema: Any) -> NoReturn:
        raise TypeError("not data")

    is_subclass_schema = callable_schema = is_instance_schema = generator_schema
