"""The options of a tool. `Tool` and `@tool` both take them from here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(kw_only=True, eq=False, repr=False)
class ToolOptions:
    """The choices that say how a tool is offered and run.

    Options:
        return_direct: The result is the answer, and the model is not asked again.
        result_converter: A function that changes the return value before it becomes text.
        read_only: You promise that the tool changes nothing. Async reads then run side by side.
        thread_safe: You promise that threads can share it. With read_only, blocking calls then
            run side by side too.
        needs_approval: A call waits for a decision, and is declined if nobody can give one.
            To call the tool from your own code, use its `function`.
        timeout: The seconds to wait. An async tool is then cancelled. A blocking one goes on in
            its thread, and its conversation starts no other call until it ends.
        strict: The schema is sent in OpenAI's strict form.
    """

    return_direct: bool = False
    result_converter: Callable[[Any], object] | None = None
    read_only: bool = False
    thread_safe: bool = False
    needs_approval: bool = False
    timeout: float | None = None
    strict: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """The value of each option, by its name."""
        return {name: getattr(self, name) for name in OPTIONS}


OPTIONS = inspect.signature(ToolOptions).parameters


def check_names(options: dict[str, Any]) -> None:
    """Raise a TypeError for a name that is no option, such as a misspelt one."""
    if unknown := sorted(options.keys() - OPTIONS):
        raise TypeError(f"A tool has no option {unknown[0]}. It has: {', '.join(OPTIONS)}.")


def takes_tool_options(public: Function) -> Function:
    """Put each option in the place of `**options`, where Jupyter's help and Tab will find it."""
    function: Any = vars(public)["__init__"] if isinstance(public, type) else public
    signature = inspect.signature(function)
    parameters = [*list(signature.parameters.values())[:-1], *OPTIONS.values()]
    function.__signature__ = signature.replace(parameters=parameters)
    explanations = (inspect.getdoc(ToolOptions) or "").partition("\n\n")[2]
    public.__doc__ = f"{inspect.getdoc(public)}\n\n{explanations}"
    return public
