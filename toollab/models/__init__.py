"""Where replies come from. Provider quirks are mended here, so that the loop never sees one."""

from toollab.models.connect import connect
from toollab.models.model import Model, Template, Watcher
from toollab.models.reply import Reply, ToolCall, repaired
from toollab.models.scripted import call, scripted

__all__ = [
    "Model",
    "Reply",
    "Template",
    "ToolCall",
    "Watcher",
    "call",
    "connect",
    "repaired",
    "scripted",
]
