"""What the interview assistant can do."""

from typing import Annotated, Literal

from toollab import tool
from toollab.course import BANKS, get_current_time


@tool(read_only=True, return_direct=True)
def get_question(topic: Annotated[Literal["python", "sql"], "The topic, such as python"]) -> str:
    """Get an interview question. Use when the user wants to practise python or sql."""
    return BANKS[topic][0].text  # the text alone, and never the answer key


TOOLS = [get_question, get_current_time]
