"""This part holds conversations, and the call loop that moves them. Start with loop.py."""

from toollab.loop.chat import Chat
from toollab.loop.conversation import Conversation
from toollab.loop.history import Step
from toollab.loop.loop import Loop

__all__ = ["Chat", "Conversation", "Loop", "Step"]
