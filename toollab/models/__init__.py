"""This part gets replies, and repairs each provider's quirks so that the loop never sees one."""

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
