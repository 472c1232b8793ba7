"""Three small labs for your own tools: evaluate them, review them, and borrow them over MCP."""

from toollab.labs.evaluate import Evaluation, Variant, evaluate
from toollab.labs.mcp import McpConnection, connect_mcp
from toollab.labs.outcome import Outcome
from toollab.labs.questions import Question, read_questions
from toollab.labs.review import Finding, review

__all__ = [
    "Evaluation",
    "Finding",
    "McpConnection",
    "Outcome",
    "Question",
    "Variant",
    "connect_mcp",
    "evaluate",
    "read_questions",
    "review",
]
