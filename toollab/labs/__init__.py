"""Small labs for your own tools: evaluate them, review them, and borrow them over MCP."""

from toollab.labs.attempt import Attempt, Task
from toollab.labs.evaluate import Evaluation, Variant, evaluate
from toollab.labs.mcp import McpConnection, connect_mcp
from toollab.labs.outcome import Outcome
from toollab.labs.questions import Question, read_questions
from toollab.labs.review import Finding, review
from toollab.labs.statistics import Rate
from toollab.labs.tasks import TaskEvaluation, evaluate_tasks

__all__ = [
    "Attempt",
    "Evaluation",
    "Finding",
    "McpConnection",
    "Outcome",
    "Question",
    "Rate",
    "Task",
    "TaskEvaluation",
    "Variant",
    "connect_mcp",
    "evaluate",
    "evaluate_tasks",
    "read_questions",
    "review",
]
