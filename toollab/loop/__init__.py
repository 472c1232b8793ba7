"""The call loop, one message a step. Start reading at loop.py."""

from toollab.loop.chat import Chat
from toollab.loop.conversation import Conversation
from toollab.loop.history import Step
from toollab.loop.loop import Loop

__all__ = ["Chat", "Conversation", "Loop", "Step"]
