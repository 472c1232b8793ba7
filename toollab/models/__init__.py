"""Where replies come from. Provider quirks are repaired here, so that the loop never sees one."""

from toollab.models.model import Model, Template, Watcher
from toollab.models.replay import recording
from toollab.models.reply import Reply, ToolCall, repaired
from toollab.models.scripted import call, scripted

__all__ = [
    "Model",
    "Reply",
    "Template",
    "ToolCall",
    "Watcher",
    "call",
    "recording",
    "repaired",
    "scripted",
]
