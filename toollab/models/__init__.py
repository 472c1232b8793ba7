"""Where replies come from. Provider quirks are repaired here, so that the loop never sees one."""

from toollab.models.connect import connect
from toollab.models.model import Model
from toollab.models.own_recording import recording
from toollab.models.reply import Reply, ToolCall, repaired
from toollab.models.scripted import call, scripted
from toollab.models.sending import Watcher
from toollab.models.template import Template

__all__ = [
    "Model",
    "Reply",
    "Template",
    "ToolCall",
    "Watcher",
    "call",
    "connect",
    "recording",
    "repaired",
    "scripted",
]
