"""Views of conversations and tools. They hold no state but a cursor."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toollab.widgets.failures import Failures
    from toollab.widgets.inspector import Inspector
    from toollab.widgets.live_model import LiveModel
    from toollab.widgets.stepper import Stepper, go_on
    from toollab.widgets.tokens import Tokens

__all__ = ["Failures", "Inspector", "LiveModel", "Stepper", "Tokens", "go_on"]
_MODULES = {
    "Failures": "failures",
    "Inspector": "inspector",
    "LiveModel": "live_model",
    "Stepper": "stepper",
    "Tokens": "tokens",
    "go_on": "stepper",
}


def __getattr__(name: str) -> object:
    # Loaded on demand: plain display and `toollab doctor` must work without ipywidgets.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
