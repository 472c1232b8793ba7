"""The call loop, one message a step."""

from toollab.loop.chat import Chat
from toollab.loop.conversation import Conversation
from toollab.loop.step import Step

__all__ = ["Chat", "Conversation", "Step"]
